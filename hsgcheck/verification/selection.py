"""The claims to check: those of a user's file, and those that are asked for by id."""

from collections.abc import Iterable
from pathlib import Path

from hsgcheck.checking.claim import Claim
from hsgcheck.errors import InputError, located, unknown
from hsgcheck.formats.python_files import run_file
from hsgcheck.papers import claims_among
from hsgcheck.recheck.published import RESERVED_PREFIXES


def claims_in_file(path: str | Path) -> list[Claim]:
    """The claims that a user's Python file defines at its top level."""
    names = run_file(path)
    with located(path):
        found = claims_among(names.values())
        if not found:
            raise InputError("it defines no claim; decorate a function with @hsgcheck.claim(...)")
        for claim in found:
            if claim.id.lower().startswith(RESERVED_PREFIXES):
                raise InputError(f"the id {claim.id!r} starts like a built-in claim's; rename it")
    return found


def select(claims: list[Claim], wanted: Iterable[str]) -> list[Claim]:
    """The claims whose id starts with any of `wanted`, or all if nothing is wanted."""
    ids: set[str] = set()
    for claim in claims:
        if claim.id.casefold() in ids:
            raise InputError(f"two claims have the id {claim.id!r}")
        ids.add(claim.id.casefold())
    prefixes = tuple(name.strip().casefold() for name in wanted)
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in ids):
            raise unknown("claim", prefix, ids)
    return [claim for claim in claims if not prefixes or claim.id.casefold().startswith(prefixes)]
