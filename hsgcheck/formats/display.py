"""An instance as tables that a reader can check by hand."""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from itertools import islice

from hsgcheck.formats.evidence import Cycle, Table
from hsgcheck.games.model import Game
from hsgcheck.games.profiles import Move, Profile, canonical, to_blocks
from hsgcheck.welfare.model import Problem

MAX_ROWS = 16


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def partition_text(game: Game, profile: Profile) -> str:
    return " ".join(braced(game.agents[i].name for i in block) for block in to_blocks(profile))


def cycle_of(game: Game, profiles: Sequence[Profile]) -> Cycle:
    """One lap of the partitions: the profiles may need more to get their labels back."""
    states, moves = [], []
    for before, after in zip(profiles, [*profiles[1:], profiles[0]], strict=True):
        movers = [Move(before, i, label) for i, label in enumerate(after) if label != before[i]]
        states.append(partition_text(game, before))
        moves.append(
            ", ".join(f"agent {game.agents[m.agent].name} gains {game.gain(m)}" for m in movers)
        )
        if canonical(after) == canonical(profiles[0]):
            break
    return Cycle(states, moves)


def bundle_rows(problem: Problem, bundles: Iterable[Iterable[str]]) -> list[tuple[str, str]]:
    pairs = zip(problem.agents, bundles, strict=True)
    return [(f"  agent {agent.name}", braced(bundle)) for agent, bundle in pairs]


@singledispatch
def summary(instance: object) -> str:
    """The size of an instance in a few symbols."""
    return type(instance).__name__


@summary.register
def _(game: Game) -> str:
    sizes = len(game.agents), len(game.skills), len(game.tasks), game.coalitions
    return "n = {}, k = {}, m = {}, q = {}".format(*sizes)


@summary.register
def _(problem: Problem) -> str:
    sizes = f"M = {len(problem.agents)}, N = {len(problem.items)}"
    binding = min(problem.quotas) < len(problem.items)
    return f"{sizes}, quotas ({', '.join(map(str, problem.quotas))})" if binding else sizes


@singledispatch
def tables(instance: object) -> list[Table]:
    return []


@tables.register
def _(game: Game) -> list[Table]:
    agents = [[agent.name, braced(sorted(agent.skills))] for agent in game.agents]
    tasks = [[task.name, braced(sorted(task.skills)), str(task.value)] for task in game.tasks]
    described = [
        Table(f"Agents (q = {game.coalitions})", ["Agent", "Skills"], agents),
        Table("Tasks", ["Task", "Skills", "Value"], tasks),
    ]
    partitions = list(islice(game.partitions(), MAX_ROWS + 1))
    if len(partitions) <= MAX_ROWS:
        columns = ["Profile", "Coalitions", "Utilities", "Best move"]
        described.append(Table("Every partition", columns, [_row(game, x) for x in partitions]))
    return described


def _row(game: Game, profile: Profile) -> list[str]:
    move = max(game.moves(profile), key=game.gain, default=None)
    best = "none: stable"
    if move and game.gain(move) > 0:
        best = f"{game.agents[move.agent].name} to label {move.label} gains {game.gain(move)}"
    utilities = ", ".join(map(str, game.utilities(profile)))
    return [str(list(profile)), partition_text(game, profile), utilities, best]


@tables.register
def _(problem: Problem) -> list[Table]:
    """Every bundle if they are few, and otherwise the single items and the whole."""
    items, agents = len(problem.items), range(len(problem.agents))
    bundles = [*(1 << item for item in range(items)), (1 << items) - 1]
    if 1 << items <= MAX_ROWS:
        bundles = sorted(range(1, 1 << items), key=int.bit_count)
    rows = [
        [braced(problem.names(bundle)), *(str(problem.worth(i, bundle)) for i in agents)]
        for bundle in bundles
    ]
    columns = ["Bundle", *(f"Agent {agent.name}" for agent in problem.agents)]
    return [Table(f"Values ({summary(problem)})", columns, rows)]
