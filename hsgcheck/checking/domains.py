"""What a claim ranges over."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import singledispatch
from itertools import product
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from hsgcheck.checking.effort import at_effort
from hsgcheck.checking.probe import Constraint
from hsgcheck.checking.quantities import quantity
from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_fraction

Filter = Callable[[Any], Any]


@singledispatch
def traced(instance: Any) -> Any:
    """The form in which a statement gets this instance. Each model registers its own."""
    return instance


@traced.register
def _(instance: int | Fraction) -> Any:
    return instance if isinstance(instance, bool) else quantity(instance)


class Size(NamedTuple):
    """The instances or families of one size."""

    name: str
    members: Iterable[Any]


@dataclass(frozen=True)
class Domain:
    """A finite set of instances, smallest first. Its fields can be changed with `--set`."""

    # Fields that only bound the search, so that changing them leaves the claim as it was.
    BOUNDS: ClassVar[frozenset[str]] = frozenset()
    UNIT: ClassVar[str] = "case"

    def settings(self, effort: str) -> dict[str, Any]:
        values = {f.name: at_effort(getattr(self, f.name), effort) for f in fields(self)}
        functions = ("where", "sharing")
        return {n: v for n, v in values.items() if not (callable(v) or n in functions)}

    def configured(self, settings: Mapping[str, Any]) -> Self:
        """A copy with these settings, or an InputError if they make no sense."""
        return replace(self, **settings)

    def seeded(self, seed: int) -> Self:
        return self

    @property
    def has_own_rules(self) -> bool:
        """Whether it changes the definitions, so that the certificate checker's do not apply."""
        return False

    def adopted(self, instance: Any) -> Any:
        """An instance from a file, under this domain's rules."""
        return instance

    def describe(self) -> str:
        raise NotImplementedError

    def sizes(self) -> Iterator[Size]:
        raise NotImplementedError

    def contains(self, instance: Any) -> bool:
        """Whether the instance is in the domain, if the filter admits it."""
        return any(instance in size.members for size in self.sizes())

    def arguments(self, instance: Any) -> tuple[Any, ...]:
        """What the statement is called with."""
        return (traced(instance),)

    def admits(self, *arguments: Any) -> Any:
        return True

    def witness(self, instance: Any) -> tuple[Any, dict[str, Any]]:
        """The part that is saved as an instance file, if any, and the named numbers."""
        return instance, {}


class Family(Protocol):
    """Instances that differ only in some non-negative values, on which they depend linearly."""

    @property
    def start(self) -> tuple[Fraction, ...]:
        """Values that satisfy `constraints`, with few ties."""

    @property
    def constraints(self) -> Sequence[Constraint]: ...

    @property
    def most_parts(self) -> int | None:
        """How many values may be positive, if each stands for a part, such as a task."""

    def symbolic(self, values: Sequence[Fraction]) -> Any:
        """The instance at these values, with the values as variables."""

    def instance(self, values: Sequence[Fraction]) -> Any: ...


@dataclass(frozen=True, kw_only=True)
class ValuedDomain(Domain):
    """Families with infinitely many values each. `sizes` lists them on a grid of values."""

    FAMILY: ClassVar[str]
    VALUES: ClassVar[str]
    ORDER: ClassVar[str]

    values: Sequence[Any] | None = None
    where: Filter | None = None
    up_to_renaming: bool = True

    def families(self) -> Iterator[Size]:
        raise NotImplementedError

    def admits(self, *arguments: Any) -> Any:
        return True if self.where is None else self.where(*arguments)

    def on_grid_only(self) -> bool:
        """Whether the claim is about the values of the grid and no others."""
        return self.values is not None

    def describe_grid(self) -> str:
        raise NotImplementedError

    def strategy(self) -> Any:
        """A Hypothesis strategy for instances."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator) -> Any:
        """A random instance. The filter is not applied."""
        raise NotImplementedError


def listed_values(given: Any, *, positive: bool) -> tuple[Fraction, ...] | None:
    """The setting `values`, checked and in order."""
    if given is None:
        return None
    with located("values"):
        values = sorted(set(map(to_fraction, given if isinstance(given, Sequence) else [given])))
        if not values or values[0] < 0 or (positive and values[0] == 0):
            raise InputError(f"expected {'positive' if positive else 'non-negative'} numbers")
    return tuple(values)


@dataclass(frozen=True, init=False)
class Instances(Domain):
    """Exactly the instances given."""

    UNIT: ClassVar[str] = "instance"
    members: tuple[Any, ...]

    def __init__(self, *members: Any) -> None:
        object.__setattr__(self, "members", members)

    def settings(self, effort: str) -> dict[str, Any]:
        return {}

    def configured(self, settings: Mapping[str, Any]) -> Self:
        return self

    def describe(self) -> str:
        return "as listed in the claim"

    def sizes(self) -> Iterator[Size]:
        yield Size("all", self.members)


@dataclass(frozen=True, init=False)
class Numbers(Domain):
    """Every combination of the listed values, passed to the statement in the order given."""

    grid: Mapping[str, Any]

    def __init__(self, **grid: Any) -> None:
        object.__setattr__(self, "grid", grid)

    def settings(self, effort: str) -> dict[str, Any]:
        return {name: tuple(at_effort(values, effort)) for name, values in self.grid.items()}

    def configured(self, settings: Mapping[str, Any]) -> Self:
        return type(self)(
            **{
                name: tuple(to_fraction(v) if isinstance(v, float) else v for v in values)
                for name, values in settings.items()
            }
        )

    def describe(self) -> str:
        return ", ".join(f"{name} {_listed(values)}" for name, values in self.grid.items())

    def sizes(self) -> Iterator[Size]:
        yield Size("all", product(*self.grid.values()))

    def arguments(self, instance: Any) -> tuple[Any, ...]:
        return tuple(map(traced, instance))

    def witness(self, instance: Any) -> tuple[Any, dict[str, Any]]:
        return None, dict(zip(self.grid, instance, strict=True))


def _listed(values: Sequence[Any]) -> str:
    if not all(isinstance(value, int | Fraction) for value in values):
        return f"in {len(values):,} variants"
    if len(values) > 3:
        return f"from {min(values)} to {max(values)} ({len(values)} values)"
    return f"= {values[0]}" if len(values) == 1 else f"in {{{', '.join(map(str, values))}}}"


@dataclass(frozen=True, init=False)
class Constructed(Domain):
    """The instances that `build(rng, **parameters)` yields, each with a dict of named values.

    The statement gets the instance and then those values. `scope` describes them all, with
    {parameter} filled in. Unless they are `sampled`, they must stand for all that it describes.
    """

    BOUNDS: ClassVar[frozenset[str]] = frozenset({"agents", "items", "pairs", "samples"})
    UNIT: ClassVar[str] = "instance"
    build: Callable[..., Iterable[tuple[Any, dict[str, Any]]]]
    scope: str
    sampled: bool
    parameters: Mapping[str, Any]
    seed: int

    def __init__(
        self, build: Any, scope: str, *, sampled: bool, seed: int = 0, **parameters: Any
    ) -> None:
        given = {"build": build, "scope": scope, "sampled": sampled, "seed": seed}
        vars(self).update(given, parameters=parameters)

    def settings(self, effort: str) -> dict[str, Any]:
        return {name: at_effort(value, effort) for name, value in self.parameters.items()}

    def configured(self, settings: Mapping[str, Any]) -> Self:
        return type(self)(self.build, self.scope, sampled=self.sampled, seed=self.seed, **settings)

    def seeded(self, seed: int) -> Self:
        return type(self)(
            self.build, self.scope, sampled=self.sampled, seed=seed, **self.parameters
        )

    def describe(self) -> str:
        return self.scope.format(**self.parameters)

    def sizes(self) -> Iterator[Size]:
        built = self.build(np.random.default_rng(self.seed), **self.parameters)
        return (Size(f"instance {place}", [member]) for place, member in enumerate(built, 1))

    def arguments(self, instance: Any) -> tuple[Any, ...]:
        return traced(instance[0]), *map(traced, instance[1].values())

    def witness(self, instance: Any) -> tuple[Any, dict[str, Any]]:
        return instance[0], instance[1] | ({"seed": self.seed} if self.sampled else {})
