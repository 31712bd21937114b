"""The exact Nash gap of a pure or mixed profile."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import singledispatch
from math import prod
from typing import Any

import numpy as np

from hsgcheck.errors import InputError, located
from hsgcheck.exact import exact_path, over_common_denominator, to_fraction
from hsgcheck.games.arrays import skill_matrix, skill_pots, splits
from hsgcheck.games.deviations import mixed_deviations, mixed_terms, pure_deviations
from hsgcheck.games.model import Game
from hsgcheck.notebook import Displayed

Mixed = tuple[tuple[Fraction, ...], ...]

# Floats such as 1/3 miss a sum of 1 by rounding alone; they are rescaled, not refused.
ROUNDING = Fraction(1, 10**12)


@dataclass(frozen=True)
class NashGap(Displayed):
    """`gap` is the largest of the agents' `gains` from a best response, `nash_conv` their sum."""

    utilities: tuple[Fraction, ...]
    gains: tuple[Fraction, ...]
    best_responses: tuple[int, ...]
    gap: Fraction
    nash_conv: Fraction


@singledispatch
def nash_gap(game: Game, profile: Iterable[Any]) -> NashGap:
    """Each entry of `profile` is a label, or a list with a probability per label."""
    strategies = mixed_profile(game, profile)
    structure, pots = game.structure, skill_pots(game)
    if all(1 in strategy for strategy in strategies):
        table = _pure_table(game, pots, [strategy.index(1) for strategy in strategies])
    else:
        table = expected_table(game, pots, strategies)
    scale = structure.denominator * game.whole_values[1]
    utilities = tuple(
        sum((p * u for p, u in zip(strategy, row, strict=True) if p), Fraction()) / scale
        for strategy, row in zip(strategies, table, strict=True)
    )
    gains = tuple(Fraction(max(row), scale) - u for row, u in zip(table, utilities, strict=True))
    responses = tuple(row.index(max(row)) for row in table)
    return NashGap(utilities, gains, responses, max(gains), sum(gains, Fraction()))


def _pure_table(game: Game, pots: dict[int, int], labels: list[int]) -> list[list[Any]]:
    structure = game.structure
    bound = (sum(pots.values()) + 1) * structure.skills * structure.holder_scale
    kernel, dtype = exact_path(pure_deviations, bound)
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


def expected_table(game: Game, pots: dict[int, Any], strategies: Mixed) -> list[list[Any]]:
    """Per agent and label, the expected utility in units of `pots` over `holder_scale`."""
    chance, certain = zip(*map(over_common_denominator, strategies), strict=True)
    # Labels that everyone plays alike pay alike, as all do under uniform play.
    columns = list(zip(*chance, strict=True))
    place = {column: index for index, column in enumerate(dict.fromkeys(columns))}
    table = np.zeros((len(strategies), len(place)), object)
    mixed_deviations.py_func(
        np.array(list(place), object).T,
        np.array(certain, object),
        *mixed_terms(game.structure, pots),
        splits(game, object),
        table,
    )
    everyone = prod(certain)
    return [
        [row[place[column]] * Fraction(own, everyone) for column in columns]
        for row, own in zip(table, certain, strict=True)
    ]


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
        if min(chances) < 0:
            raise InputError(f"the probability {min(chances)} is negative")
        total = sum(chances, Fraction())
        if abs(total - 1) > ROUNDING:
            raise InputError(f'the probabilities sum to {total}, not 1; write thirds as "1/3"')
    return chances if total == 1 else tuple(chance / total for chance in chances)
