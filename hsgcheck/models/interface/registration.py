"""How general code reads, writes and shows the game of a model."""

from hsgcheck.checking.evidence import Table
from hsgcheck.checking.registry import Kind, register
from hsgcheck.concepts.display import outcome_tables
from hsgcheck.concepts.spaces import Actions
from hsgcheck.masks import bits
from hsgcheck.models.interface.calls import name_of
from hsgcheck.models.interface.file import model_game_document, read_model_game
from hsgcheck.models.interface.game import ModelGame
from hsgcheck.text import braced

MAX_AGENTS_TABULATED = 5


def _summary(game: ModelGame) -> str:
    labels = f", q = {game.coalitions}" if game.coalitions < len(game.agents) else ""
    return f"{name_of(game.model)}, n = {len(game.agents)}{labels}"


def _tables(game: ModelGame) -> list[Table]:
    document = model_game_document(game)
    rows = [[key, str(value)] for key, value in document["values"].items()]
    structure = f", structure {document['structure']}" if "structure" in document else ""
    title = f"Values other than 0 ({_summary(game)}{structure})"
    return [Table(title, ["Key", "Value"], rows), *_coalition_tables(game), *outcome_tables(game)]


def _coalition_tables(game: ModelGame) -> list[Table]:
    if isinstance(game._rules.space, Actions) or len(game.agents) > MAX_AGENTS_TABULATED:
        return []
    masks = sorted(range(1, 1 << len(game.agents)), key=int.bit_count)
    rows = [
        [braced(map(str, members)), ", ".join(str(game.payoff(i, members)) for i in members)]
        for members in (list(bits(mask)) for mask in masks)
    ]
    return [Table("Every coalition", ["Members", "Their payoffs"], rows)]


def _traced(game: ModelGame) -> ModelGame:
    from hsgcheck.concepts.traced import is_checkable
    from hsgcheck.models.interface.traced import TracedModelGame

    return TracedModelGame(game) if game._blueprint.is_small and is_checkable(game) else game


register(
    Kind(
        name="model",
        instances=ModelGame,
        read=read_model_game,
        write=model_game_document,
        summary=_summary,
        tables=_tables,
        traced=_traced,
        read_with_model=read_model_game,
    )
)
