"""The exact Nash gap of a pure or mixed profile."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import singledispatch
from math import prod
from operator import mul
from typing import Any

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import ROUNDING, over_common_denominator, to_fraction
from hsgcheck.models.skill_games.model import Game, plain_game
from hsgcheck.models.skill_games.solvers.arrays import skill_matrix, skill_pots, splits
from hsgcheck.models.skill_games.solvers.deviations import (
    MixedTerms,
    mixed_deviations,
    mixed_terms,
    pure_deviations,
)
from hsgcheck.notebook import Displayed

Mixed = tuple[tuple[Fraction, ...], ...]


@dataclass(frozen=True)
class NashGap(Displayed):
    """`gap` is the largest of the agents' `gains` from a best response, `nash_conv` their sum."""

    utilities: tuple[Fraction, ...]
    gains: tuple[Fraction, ...]
    best_responses: tuple[int, ...]
    gap: Fraction
    nash_conv: Fraction


@singledispatch
def nash_gap(game: Game, profile: Iterable[Any], *, exact: bool = True) -> NashGap:
    """Each entry of `profile` is a label, or a list with a probability per label.

    With `exact=False` the result is in floats, and much quicker for large games.
    """
    game = plain_game(game)
    if not exact:
        return _in_floats(game, profile)
    chance, certain = zip(*map(over_common_denominator, mixed_profile(game, profile)), strict=True)
    if (everyone := prod(certain)) == 1:
        table = _pure_table(game, skill_pots(game), [row.index(1) for row in chance])
    else:
        table = expected_table(
            game, game.derived(_exact_terms), game.derived(_weight), chance, certain
        )
    scale = game.structure.denominator * game.whole_values[1] * everyone
    got = [sum(map(mul, row, paid)) for row, paid in zip(chance, table, strict=True)]
    gains = [max(paid) * own - u for paid, own, u in zip(table, certain, got, strict=True)]
    return NashGap(
        tuple([Fraction(utility, scale) for utility in got]),
        tuple([Fraction(gain, scale) for gain in gains]),
        tuple([paid.index(max(paid)) for paid in table]),
        Fraction(max(gains), scale),
        Fraction(sum(gains), scale),
    )


def _exact_terms(game: Game) -> MixedTerms:
    return mixed_terms(game.structure, skill_pots(game))


def _weight(game: Game) -> int:
    return int(abs(game.derived(_exact_terms).weights).sum(axis=0).max()) + 1


def float_terms(game: Game) -> MixedTerms:
    terms, scale = game.derived(_exact_terms), game.structure.skill_scale * game.whole_values[1]
    return terms._replace(weights=(terms.weights / scale).astype(float))


def _in_floats(game: Game, profile: Any) -> NashGap:
    agents, chance = len(game.agents), np.empty(0)
    with suppress(TypeError, ValueError):
        chance = np.ascontiguousarray(profile, float)
    plain = chance.shape == (agents, game.coalitions) and chance.min() >= 0
    if not (plain and abs(chance.sum(axis=1) - 1).max() <= float(ROUNDING)):
        chance = np.array(mixed_profile(game, profile), float)
    table, split = np.empty_like(chance), 1 / np.maximum(np.arange(agents + 2), 1)
    mixed_deviations.compiled(chance, np.ones(agents), *game.derived(float_terms), split, table)
    gains: Any = (chance * (table.max(axis=1, keepdims=True) - table)).sum(axis=1).tolist()
    utilities, responses = (chance * table).sum(axis=1).tolist(), table.argmax(axis=1).tolist()
    return NashGap(
        tuple(utilities), tuple(gains), tuple(responses), max(gains), sum(gains[1:], gains[0])
    )


def _pure_table(game: Game, pots: dict[int, int], labels: list[int]) -> list[list[Any]]:
    structure = game.structure
    bound = (sum(pots.values()) + 1) * structure.skills * structure.holder_scale
    kernel, dtype = pure_deviations.exactly(bound, len(labels) * game.coalitions * len(pots) <= 200)
    table = np.zeros((len(labels), game.coalitions), dtype)
    kernel(
        np.array(labels),
        skill_matrix(structure.agents, structure.skills),
        skill_matrix(list(pots), structure.skills),
        np.array(list(pots.values()), dtype),
        splits(game, dtype),
        table,
    )
    return table.tolist()


def expected_table(
    game: Game, terms: MixedTerms, weight: Any, chance: Sequence[Any], certain: Sequence[int]
) -> list[list[Any]]:
    """Per agent and label, the expected utility times `holder_scale` and the others' `certain`.

    `weight` bounds the sum of one agent's weights in size.
    """
    # Labels that everyone plays alike pay alike, as all do under uniform play.
    columns = list(zip(*chance, strict=True))
    place = {column: index for index, column in enumerate(dict.fromkeys(columns))}
    size = weight * min(prod(certain) * game.structure.holder_scale, 2**64)
    kernel, dtype = mixed_deviations.exactly(size, terms.weights.size * len(place) <= 200)
    table = np.zeros((len(chance), len(place)), dtype)
    arrays = np.array(list(place), dtype).T.copy(), np.array(certain, dtype), *terms[:2]
    kernel(*arrays, terms.weights.astype(dtype), splits(game, dtype), table)
    return table[:, [place[column] for column in columns]].tolist()


def mixed_profile(game: Game, profile: Iterable[Any]) -> Mixed:
    """`profile` as exact distributions, or an error that names the agent at fault."""
    if isinstance(profile, str | Mapping) or not isinstance(profile, Iterable):
        raise InputError("a profile is a list with a label, or a list of probabilities, per agent")
    entries = list(profile)
    game.require_one_per_agent(entries)
    return tuple(_strategy(game, agent, entry) for agent, entry in enumerate(entries))


def _strategy(game: Game, agent: int, entry: Any) -> tuple[Fraction, ...]:
    if isinstance(entry, str) or not isinstance(entry, Sequence | np.ndarray):
        label, never = game.label(agent, entry), (Fraction(0),)
        return (*never * label, Fraction(1), *never * (game.coalitions - label - 1))
    with located(f"strategy of agent {game.agents[agent].name}"):
        chances = tuple(map(to_fraction, entry))
        if len(chances) != game.coalitions:
            raise InputError(f"expected {game.coalitions} probabilities, not {len(chances)}")
        whole, denominator = over_common_denominator(chances)
        if min(whole) < 0:
            if min(chances) < -ROUNDING:
                raise InputError(f"the probability {min(chances)} is negative")
            chances = tuple(max(chance, Fraction(0)) for chance in chances)
            whole, denominator = over_common_denominator(chances)
        total: Any = 1 if sum(whole) == denominator else Fraction(sum(whole), denominator)
        if total != 1 and abs(total - 1) > ROUNDING:
            raise InputError(f'the probabilities sum to {total}, not 1; write thirds as "1/3"')
    return chances if total == 1 else tuple(chance / total for chance in chances)
