from pathlib import Path

import hsgcheck
from hsgcheck.checking.registry import instance_document
from hsgcheck.recheck.certificate import MODELS

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"


def case(name):
    return hsgcheck.load(CASES / f"{name}.json")


def brute(instance):
    """The certificate checker's model, which shares no code with the solvers."""
    document = instance_document(instance)
    return MODELS[document["kind"]](document)


def checked(claim, effort="quick", seed=0, **settings):
    done = hsgcheck.verify(claim, effort=effort, seed=seed, settings=settings, workers=1)
    return done[claim if isinstance(claim, str) else claim.id]
