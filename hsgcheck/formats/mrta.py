"""MRTA-Benchmark instances (Bichler 2025, CC BY 4.0), read as games."""

from typing import Any

from hsgcheck.errors import InputError, located
from hsgcheck.exact import to_fraction, to_whole
from hsgcheck.games.generate import skill_names
from hsgcheck.games.model import Game

KEYS = {"Q", "R", "T_e"}


def assumptions(unit_values: bool) -> str:
    """What the reader supplies, since these files have neither task values nor q."""
    worth = "1" if unit_values else "its duration"
    return f"MRTA-Benchmark file: each task is worth {worth}, and q is the number of robots"


def read_mrta(document: dict[str, Any], unit_values: bool) -> Game:
    for key in sorted(KEYS):
        if not isinstance(document[key], list) or not document[key]:
            raise InputError(f"{key}: expected a list that is not empty")
    first, durations = document["Q"][0], document["T_e"]
    skills = len(first) if isinstance(first, list) else 0
    robots, needs = (_skill_sets(key, document[key], skills) for key in "QR")
    if len(needs) < 2 or needs[0] or needs[-1]:
        raise InputError("R: the first and last rows must be the all-zero depots")
    if len(durations) != len(needs):
        raise InputError(f"T_e: expected {len(needs)} durations, one per row of R")
    tasks = []
    for row in range(1, len(needs) - 1):
        with located(f"T_e[{row}]"):
            tasks.append((needs[row], 1 if unit_values else to_fraction(durations[row])))
    return Game(robots, tasks)


def _skill_sets(key: str, rows: list[Any], skills: int) -> list[list[str]]:
    sets = []
    for index, row in enumerate(rows):
        with located(f"{key}[{index}]"):
            if not isinstance(row, list) or len(row) != skills:
                raise InputError("expected a 0 or 1 per skill, as many as in the first row of Q")
            sets.append(skill_names(sum(to_whole(x, 0, 1) << s for s, x in enumerate(row))))
    return sets
