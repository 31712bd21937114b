"""Writing a certificate: the comparisons that a statement made on its witness."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

import numpy as np

from hsgcheck.checking.claim import Claim
from hsgcheck.checking.domains import Domain, ValuedDomain
from hsgcheck.checking.effort import EFFORTS
from hsgcheck.checking.evaluation import Evaluator, StatementError
from hsgcheck.checking.registry import Document, instance_document
from hsgcheck.errors import InputError
from hsgcheck.exact import written
from hsgcheck.options import choice
from hsgcheck.recheck.certificate import FORMAT, MAX_FACTS
from hsgcheck.recheck.numbers import Invalid
from hsgcheck.symbolic.conditions import Condition, Fact
from hsgcheck.symbolic.functions import shown
from hsgcheck.symbolic.probe import Undecided
from hsgcheck.symbolic.quantities import Quantity
from hsgcheck.symbolic.terms import Unwritable, term_text

# Of a statement that branched a great deal, only the last comparisons are worth a reader's time.
MAX_BRANCHES = 12


def certify(claim: Claim, witness: object, effort: str) -> tuple[Document, dict[str, object]]:
    """The certificate, and the items that the statement's quantifiers singled out."""
    instance, numbers = claim.domain.witness(witness)
    explained = Evaluator(claim, claim.domain).explain(witness, holds=False)
    branches = explained.probe.branches if explained else []
    condition = explained.condition if explained else Condition(False, opaque=True)
    reasons = [*branches[-MAX_BRANCHES:], condition]
    opaque = len(branches) > MAX_BRANCHES or any(reason.opaque for reason in reasons)
    facts: list[Document] = []
    for fact in (f for reason in reasons for f in reason.facts if not claim.domain.has_own_rules):
        try:
            if len(facts) == MAX_FACTS:
                raise Unwritable
            if (document := _fact_document(fact)) not in facts:
                facts.append(document)
        except Unwritable:
            opaque = True
    return {
        "kind": "certificate",
        "format": FORMAT,
        "claim": claim.id,
        "changed": dict(claim.changed),
        "search": {"effort": effort, **claim.given},
        "instance": None if instance is None else instance_document(instance),
        "where": plain_names({**claim.constants, **numbers, **condition.where}),
        "facts": facts,
        "premises": list(claim.premises),
        "opaque": opaque or not facts,
    }, {name: _unwrapped(item) for name, item in condition.where.items()}


def _fact_document(fact: Fact) -> Document:
    return {
        "left": term_text(fact.left),
        "relation": fact.relation,
        "right": term_text(fact.right),
        "values": [shown(fact.left), shown(fact.right)],
    }


def plain_names(names: Mapping[str, object]) -> Document:
    """Named values as JSON. A named tuple, such as a move, is spread into its fields."""
    plain: Document = {}
    for name, value in names.items():
        spread = value._asdict() if hasattr(value, "_asdict") else {name: value}
        plain |= {key: _plain(item) for key, item in spread.items()}
    return plain


def _unwrapped(value: object) -> object:
    with suppress(TypeError):
        return value.exact if isinstance(value, Quantity) else value
    return value


def _plain(value: object) -> object:
    value = _unwrapped(value)
    if isinstance(value, bool | str | None):
        return value
    if isinstance(value, int | np.integer | Fraction):
        return written(Fraction(int(value) if isinstance(value, np.integer) else value))
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, Mapping):
        return [[_plain(key), _plain(item)] for key, item in value.items()]
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return getattr(value, "name", None) or type(value).__name__


def replay(claims: Mapping[str, Claim], certificate: Document) -> bool | None:
    """Whether the claim's plain run fails on the certificate's witness. None for another claim."""
    if certificate["claim"] not in claims:
        return None
    settings = certificate["search"] | certificate["changed"]
    effort = choice("effort", settings.pop("effort"), EFFORTS)
    claim = claims[certificate["claim"]].configured(effort, settings)
    if not claim.domain.EXACT:
        return False  # no witness settles a claim about probabilities
    if claim.changed != certificate["changed"] or list(claim.premises) != certificate["premises"]:
        return False
    try:
        witness = _witness_in(claim.domain, certificate)
        return witness is not None and not Evaluator(claim, claim.domain).check(witness).holds
    except (StatementError, Undecided):
        return False
    except InputError as error:
        raise Invalid(f"instance: {error}") from None


def _witness_in(domain: Domain, certificate: Document) -> object:
    """The member of the domain that the certificate names, if there is one."""
    stored, where = certificate["instance"], certificate["where"]
    instance = None if stored is None else domain.read(stored)
    if isinstance(domain, ValuedDomain):
        return instance if domain.contains(instance) else None
    domain = domain.seeded(int(where.get("seed", 0)))
    for member in (member for size in domain.sizes() for member in size.members):
        own, numbers = domain.witness(member)
        if own == instance and plain_names(numbers).items() <= where.items():
            return member
    return None
