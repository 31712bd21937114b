"""Better- and best-response dynamics on pure profiles, with cycles as witnesses."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any

from hsgcheck.errors import InputError, located, unknown
from hsgcheck.exact import to_fraction
from hsgcheck.games.model import Game
from hsgcheck.games.profiles import Move, Profile, canonical

if TYPE_CHECKING:
    import networkx

MAX_PARTITIONS = 200_000

Gains = dict[Move, Fraction]


def _best_of_each(gains: Gains) -> Gains:
    best: dict[int, Fraction] = {}
    for move, gain in gains.items():
        best[move.agent] = max(best.get(move.agent, gain), gain)
    return {move: gain for move, gain in gains.items() if gain == best[move.agent]}


def _largest(gains: Gains) -> list[Profile]:
    top = max(gains.values())
    return [move.after for move, gain in gains.items() if gain == top]


def _all_at_once(gains: Gains) -> list[Profile]:
    moves = list(_best_of_each(gains))
    labels = {move.agent: move.label for move in reversed(moves)}
    return [tuple(labels.get(agent, label) for agent, label in enumerate(moves[0].profile))]


# Each rule turns the moves that gain more than epsilon into the profiles that may come next.
RULES: dict[str, Callable[[Gains], list[Profile]]] = {
    "better": lambda gains: [move.after for move in gains],
    "best": lambda gains: [move.after for move in _best_of_each(gains)],
    "largest-gain": _largest,
    "simultaneous": _all_at_once,
}


@dataclass(frozen=True)
class Trajectory:
    """The profiles visited, each once. `cycle` is the tail that repeats for ever, if one does."""

    profiles: tuple[Profile, ...]
    cycle: tuple[Profile, ...]

    @property
    def converged(self) -> bool:
        return not self.cycle


def successors(game: Game, profile: Profile, rule: str = "best", epsilon: Any = 0) -> list[Profile]:
    """Where one step may lead, in order of agent and label. None at an epsilon-equilibrium."""
    if rule not in RULES:
        raise unknown("rule", rule, RULES)
    with located("epsilon"):
        threshold = to_fraction(epsilon)
        if threshold < 0:
            raise InputError("it cannot be negative")
    gains = {move: gain for move in game.moves(profile) if (gain := game.gain(move)) > threshold}
    return RULES[rule](gains) if gains else []


def dynamics(game: Game, start: Iterable[int], rule: str = "best", epsilon: Any = 0) -> Trajectory:
    """Follow `rule` until nobody gains more than `epsilon` or a profile repeats.

    Where the rule leaves a choice, the first agent moves, to its lowest label.
    """
    step_of: dict[Profile, int] = {}
    profile = game.profile(start)
    while profile not in step_of:
        step_of[profile] = len(step_of)
        options = successors(game, profile, rule, epsilon)
        if not options:
            return Trajectory(tuple(step_of), ())
        profile = options[0]
    visited = tuple(step_of)
    return Trajectory(visited, visited[step_of[profile] :])


def improvement_graph(game: Game, rule: str = "better", epsilon: Any = 0) -> "networkx.DiGraph":
    """Partitions, as canonical profiles, with an edge for each step that `rule` allows."""
    import networkx

    nodes = list(islice(game.partitions(), MAX_PARTITIONS + 1))
    if len(nodes) > MAX_PARTITIONS:
        raise InputError(f"an improvement graph is limited to {MAX_PARTITIONS:,} partitions")
    return networkx.DiGraph(
        {node: [canonical(p) for p in successors(game, node, rule, epsilon)] for node in nodes}
    )


def improvement_cycle(game: Game, rule: str = "better", epsilon: Any = 0) -> tuple[Profile, ...]:
    """Profiles that `rule` can visit in turn for ever. Empty if every path ends."""
    import networkx

    graph = improvement_graph(game, rule, epsilon)
    if networkx.is_directed_acyclic_graph(graph):
        return ()
    following = dict(networkx.find_cycle(graph))
    # The partitions may come back under other labels, so go round until the profile does.
    visited: dict[Profile, int] = {}
    profile = next(iter(following))
    while profile not in visited:
        visited[profile] = len(visited)
        options = successors(game, profile, rule, epsilon)
        target = following[canonical(profile)]
        profile = next(option for option in options if canonical(option) == target)
    return tuple(visited)[visited[profile] :]
