"""The built-in claims: one package per paper, one short module per result."""

from collections.abc import Iterable
from importlib import import_module

from hsgcheck import Claim

PAPERS = ("hsg", "swp")


def built_in_claims() -> list[Claim]:
    """In the order of each paper's MODULES, and of the definitions in each."""
    modules = [
        import_module(f"{__name__}.{paper}.{module}")
        for paper in PAPERS
        for module in import_module(f"{__name__}.{paper}").MODULES
    ]
    return claims_among(value for module in modules for value in vars(module).values())


def claims_among(values: Iterable[object]) -> list[Claim]:
    return list({id(value): value for value in values if isinstance(value, Claim)}.values())
