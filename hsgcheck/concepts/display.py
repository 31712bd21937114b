"""A game's outcomes and cycles, as a reader sees them."""

from collections.abc import Sequence
from itertools import islice

from hsgcheck.checking.evidence import MAX_ROWS, Cycle, Table
from hsgcheck.concepts.profiles import Move, Profile, canonical, to_blocks
from hsgcheck.models.skill_games.model import Game
from hsgcheck.text import braced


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


def outcome_tables(game: Game) -> list[Table]:
    """Every partition, if they are few."""
    partitions = list(islice(game.partitions(), MAX_ROWS + 1))
    if len(partitions) > MAX_ROWS:
        return []
    columns = ["Profile", "Coalitions", "Utilities", "Best move"]
    return [Table("Every partition", columns, [_row(game, x) for x in partitions])]


def _row(game: Game, profile: Profile) -> list[str]:
    move = max(game.moves(profile), key=game.gain, default=None)
    best = "none: stable"
    if move and game.gain(move) > 0:
        best = f"{game.agents[move.agent].name} to label {move.label} gains {game.gain(move)}"
    utilities = ", ".join(map(str, game.utilities(profile)))
    return [str(list(profile)), partition_text(game, profile), utilities, best]
