"""Game files: `"kind": "hsg"`."""

from typing import Annotated

from hsgcheck.checking.registry import Document
from hsgcheck.errors import InputError
from hsgcheck.exact import written
from hsgcheck.formats.schema import (
    FORMAT,
    Format,
    Name,
    Names,
    Number,
    OptionalNumber,
    Section,
    at_most,
    require_distinct,
)
from hsgcheck.models.skill_games.model import LIMITS, Agent, Game, Task
from hsgcheck.models.skill_games.sharing import EQUATION_1, Sharing, rule_name


class _Agent(Section):
    name: Name = ""
    skills: Names


class _Task(_Agent):
    value: Number


class _Game(Section):
    kind: str
    format: Format = FORMAT
    name: Name = ""
    coalitions: OptionalNumber = None
    sharing: Name = ""
    agents: Annotated[list[_Agent], at_most(LIMITS["agents"])]
    tasks: Annotated[list[_Task], at_most(LIMITS["tasks"])]


def read_game(document: Document, rule: Sharing | None = None) -> Game:
    """`rule` is the function that the file names, if it names one."""
    file = _Game.read(document)
    if file.sharing.startswith("function ") and rule is None:
        raise InputError(
            f"sharing: this game shares values by the {file.sharing}, which only its code "
            "defines; `hsgcheck recheck --claims FILE.py` checks a certificate of it"
        )
    owners = [
        (f"{field}[{index}]", owner)
        for field in ("agents", "tasks")
        for index, owner in enumerate(getattr(file, field))
    ]
    skills = ((f"{place}.skills", skill) for place, owner in owners for skill in owner.skills)
    require_distinct(skills, repeats=True)
    for field in ("agents", "tasks"):
        names = ((f"{p}.name", o.name) for p, o in owners if o.name and p.startswith(field))
        require_distinct(names, repeats=False)
    return Game(
        [Agent(_trimmed(agent.skills), agent.name.strip()) for agent in file.agents],
        [Task(_trimmed(task.skills), task.value, task.name.strip()) for task in file.tasks],
        file.coalitions,
        sharing=rule or file.sharing or None,
    )


def _trimmed(skills: list[str]) -> frozenset[str]:
    return frozenset(skill.strip() for skill in skills)


def game_document(game: Game) -> dict[str, object]:
    def entry(index: int, owner: Agent | Task) -> dict[str, object]:
        named = {} if owner.name == str(index + 1) else {"name": owner.name}
        return named | {"skills": sorted(owner.skills)}

    return {
        "kind": "hsg",
        **({} if game.sharing == EQUATION_1 else {"sharing": rule_name(game.sharing)}),
        "coalitions": game.coalitions,
        "agents": [entry(index, agent) for index, agent in enumerate(game.agents)],
        "tasks": [
            entry(i, task) | {"value": written(task.value)} for i, task in enumerate(game.tasks)
        ],
    }
