"""A game as a table of payoffs, for other tools."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from hsgcheck.concepts.profiles import members_of
from hsgcheck.errors import InputError
from hsgcheck.models.skill_games.model import Game, plain_game

MAX_PAYOFFS = 2 * 10**7


def _payoffs(game: Game, convert: Any) -> Iterator[list[Any]]:
    """A row per profile. The first agent's label changes fastest, as in .nfg files."""
    game = plain_game(game)
    if len(game.agents) * game.coalitions ** len(game.agents) > MAX_PAYOFFS:
        raise InputError(f"a table is limited to {MAX_PAYOFFS:,} payoffs, and this has n q^n")
    share = cache(lambda members, agent: convert(game.share(members, agent)))

    def row(profile: tuple[int, ...]) -> list[Any]:
        coalitions = {label: members_of(profile, label) for label in set(profile)}
        return [share(coalitions[label], agent) for agent, label in enumerate(profile)]

    return (row(profile[::-1]) for profile in game.profiles())


def nfg_lines(game: Game) -> Iterator[str]:
    rows = _payoffs(game, str)
    # Readers disagree on escapes, so these two characters become ones that look like them.
    names = (
        agent.name.translate({ord('"'): "\u201d", ord("\\"): "\u29f5"}) for agent in game.agents
    )
    players = " ".join(f'"{" ".join(name.split())}"' for name in names)
    labels = " ".join([str(game.coalitions)] * len(game.agents))
    yield f'NFG 1 R "Hedonic skill game"\n{{ {players} }} {{ {labels} }}\n'
    yield from map(" ".join, rows)


def to_nfg(game: Game) -> str:
    """Gambit's .nfg format, with exact payoffs."""
    return "\n".join(nfg_lines(game)) + "\n"


def _arrays(game: Game, convert: Any) -> Any:
    shape = [game.coalitions] * len(game.agents)
    return np.array(list(_payoffs(game, convert))).reshape(*shape, -1).T


def to_nashpy(game: Game) -> Any:
    """For two agents. nashpy works in floats."""
    import nashpy

    if len(game.agents) != 2:
        raise InputError(f"nashpy takes two agents, not {len(game.agents)}")
    return nashpy.Game(*_arrays(game, float))


def to_gambit(game: Game) -> Any:
    """With exact payoffs. It needs pygambit, which hsgcheck does not install."""
    import pygambit

    return pygambit.Game.from_arrays(*_arrays(game, lambda payoff: payoff))
