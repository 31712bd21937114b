"""Options that several commands share."""

from ast import literal_eval
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hsgcheck.errors import InputError

AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
InstanceFile = Annotated[
    Path, Argument(metavar="FILE", help="An instance, a certificate, or a folder of them.")
]
UnitValues = Annotated[
    bool, Option("--unit-values", help="In an MRTA-Benchmark file, make every task worth 1.")
]
ClaimFiles = Annotated[
    list[Path] | None,
    Option("--claims", metavar="FILE.py", help="A Python file with your claims. It is run."),
]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, Option(help="Processes to use.  [default: one per core]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
TimeLimit = Annotated[float, Option(help="Seconds before it gives what it has.")]
RunLimit = Annotated[float | None, Option(help="Seconds before the run is given up.")]
MostAgents = Annotated[int, Option(help="At most this many agents.")]
MostSkills = Annotated[int, Option(help="At most this many skills.")]
MostTasks = Annotated[int | None, Option(help="At most this many tasks.  [default: any]")]
Coalitions = Annotated[int | None, Option(help="Exactly this q.  [default: every q <= n]")]
SingletonAgents = Annotated[bool, Option("--singleton-agents", help="One skill per agent.")]
SingletonTasks = Annotated[bool, Option("--singleton-tasks", help="One skill per task.")]


class CutShort(Exception):
    """Ctrl-C ended a command. The message says what was cut short, and what was kept."""


def number(help: str) -> Any:
    """An option that is passed on as typed, so that 0.1 and 1/3 stay exact."""
    return Option(metavar="NUMBER", help=help)


def assignments(option: str, given: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given or ():
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise InputError(f"{option}: expected NAME=VALUE, not {text!r}")
        if name in pairs:
            raise InputError(f"{option}: {name} is given twice")
        pairs[name] = value
    return pairs


def keywords(given: list[str] | None) -> dict[str, Any]:
    """The pairs of `--option`. A value that reads as a Python literal becomes one."""
    pairs: dict[str, Any] = assignments("--option", given)
    for name, text in pairs.items():
        with suppress(ValueError, SyntaxError):
            pairs[name] = literal_eval({"true": "True", "false": "False"}.get(text.lower(), text))
    return pairs
