"""Whether the body of a loop gives each item the same result, in whatever order they come.

Only a small vocabulary passes. Failing costs time and nothing else: all orders are then tried.
"""

import builtins
import dis
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from types import CodeType, FunctionType
from typing import NamedTuple

AGGREGATES = {"sum", "all", "any", "max", "min", "largest", "smallest"}
_FUNCTIONS = AGGREGATES | {"len", "abs", "bool", "range", "Fraction", "forall", "exists"}
_FUNCTIONS |= {"all_of", "any_of", "implies", "optimum", "pure_equilibria", "nash_gap"}
_ATTRIBUTES = {"agents", "tasks", "skills", "value", "coalitions", "partitions", "outcomes"}
_ATTRIBUTES |= {
    "profiles",
    "welfare",
    "gap",
    "max_utility",
    "least_pure_gap",
    "is_stable",
    "has_stable",
}
# Each of these can raise or give a float, and either makes the order of a sum or a search matter.
_RISKY_OPERATORS = {"/", "//", "%", "**", "[]"}
_STORES = ("STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "DELETE_")
_MUTATORS = {"append", "add", "extend", "update", "insert", "remove", "pop", "setdefault", "next"}
MAX_DEPTH = 4


class _Reading(NamedTuple):
    """`names` are the outer variables that the code uses."""

    has_effects: bool
    is_simple: bool
    names: frozenset[str]


@lru_cache(1024)
def _read(code: CodeType) -> _Reading:
    effects, simple, names = False, True, set(code.co_freevars)
    for step in dis.get_instructions(code):
        operation, argument = step.opname, step.argval
        if isinstance(argument, CodeType):
            inner = _read(argument)
            effects, simple = effects or inner.has_effects, simple and inner.is_simple
            names |= inner.names - set(code.co_cellvars)
        elif operation == "LOAD_GLOBAL":
            names.add(argument)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD"):
            simple &= argument in _ATTRIBUTES
        elif operation == "BINARY_OP":
            simple &= step.argrepr not in _RISKY_OPERATORS and not step.argrepr.endswith("=")
        elif operation.startswith(("BINARY_SUBSCR", "RAISE", "IMPORT")):
            simple = False
        simple &= not isinstance(argument, float)
        effects |= operation.startswith(_STORES)
        effects |= operation == "STORE_DEREF" and argument in code.co_freevars
    effects |= not _MUTATORS.isdisjoint(code.co_names)
    return _Reading(effects, simple and not effects, frozenset(names))


def has_effects(function: object) -> bool:
    """Whether it plainly leaves something behind, as by appending to a list."""
    return isinstance(function, FunctionType) and _read(function.__code__).has_effects


def is_pure(code: CodeType, *scopes: Mapping[str, object], depth: int = 0) -> bool:
    """`scopes` give the values of its outer variables, innermost first."""
    reading = _read(code)
    return reading.is_simple and all(
        is_harmless(look_up(name, *scopes), depth + 1) for name in reading.names
    )


def look_up(name: str, *scopes: Mapping[str, object]) -> object:
    found = (scope[name] for scope in (*scopes, vars(builtins)) if name in scope)
    return next(found, Ellipsis)


def is_known(value: object, names: set[str]) -> bool:
    """Whether it is Python's or hsgcheck's own function of one of these names."""
    package = str(getattr(value, "__module__", "")).partition(".")[0]
    is_ours = callable(value) and package in ("builtins", "fractions", "hsgcheck")
    return is_ours and getattr(value, "__name__", "") in names


def is_harmless(value: object, depth: int = 0) -> bool:
    """Whether using it within the vocabulary changes nothing, and gives no float."""
    kind = type(value)
    if value is None or kind in (bool, int, str, Fraction, range):
        return True
    if depth > MAX_DEPTH:
        return False
    if isinstance(value, tuple | list | set | frozenset) and kind.__module__ == "builtins":
        return all(is_harmless(item, depth + 1) for item in value)
    if isinstance(value, FunctionType) and not is_known(value, _FUNCTIONS):
        cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
        try:
            closed = {name: cell.cell_contents for name, cell in cells}
        except ValueError:  # a variable that has no value yet
            return False
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        is_plain = is_harmless(defaults, depth)
        return is_plain and is_pure(value.__code__, closed, value.__globals__, depth=depth)
    if callable(value):
        return is_known(value, _FUNCTIONS)
    # A game, a task, a quantity and the like.
    return kind.__module__.startswith("hsgcheck.")
