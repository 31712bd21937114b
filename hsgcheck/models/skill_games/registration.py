"""How general code reads, writes and shows a skill game."""

from hsgcheck.checking.evidence import Table
from hsgcheck.checking.registry import Kind, register
from hsgcheck.concepts.display import outcome_tables
from hsgcheck.models.skill_games.file import game_document, read_game
from hsgcheck.models.skill_games.model import Game
from hsgcheck.models.skill_games.mrta import read_if_mrta
from hsgcheck.models.skill_games.sharing import EQUATION_1, rule_name
from hsgcheck.text import braced


def _summary(game: Game) -> str:
    sizes = len(game.agents), len(game.skills), len(game.tasks), game.coalitions
    rule = "" if game.sharing == EQUATION_1 else f", shared by {rule_name(game.sharing)}"
    return "n = {}, k = {}, m = {}, q = {}".format(*sizes) + rule


def _tables(game: Game) -> list[Table]:
    agents = [[agent.name, braced(sorted(agent.skills))] for agent in game.agents]
    tasks = [[task.name, braced(sorted(task.skills)), str(task.value)] for task in game.tasks]
    rule = "" if game.sharing == EQUATION_1 else f", sharing by {rule_name(game.sharing)}"
    return [
        Table(f"Agents (q = {game.coalitions}{rule})", ["Agent", "Skills"], agents),
        Table("Tasks", ["Task", "Skills", "Value"], tasks),
        *outcome_tables(game),
    ]


def _traced(game: Game) -> Game:
    from hsgcheck.concepts.traced import is_checkable
    from hsgcheck.models.skill_games.traced import TracedGame

    return TracedGame(game) if is_checkable(game) else game


register(
    Kind(
        name="hsg",
        instances=Game,
        read=read_game,
        write=game_document,
        summary=_summary,
        tables=_tables,
        traced=_traced,
        read_foreign=read_if_mrta,
    )
)
