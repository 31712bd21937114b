"""`hsgcheck gap`."""

from typing import Annotated

from typer import Option

from hsgcheck.cli.common import AsJson, InstanceFile, UnitValues
from hsgcheck.cli.output import print_json, print_notes, print_rows, readable
from hsgcheck.errors import located
from hsgcheck.formats.documents import parse_json, read_json


def gap(
    file: InstanceFile,
    profile: Annotated[
        str,
        Option(
            metavar="JSON-or-path",
            help='Per agent, a label or a list of probabilities, as in [0, ["1/3", "2/3"]].',
        ),
    ],
    unit_values: UnitValues = False,
    as_json: AsJson = False,
) -> None:
    """Give the exact Nash gap of a pure or mixed profile."""
    from hsgcheck.formats.instances import load_as
    from hsgcheck.models.skill_games.solvers.gap import nash_gap

    game, notes = load_as("hsg", file, unit_values)
    with located("--profile"):
        typed = profile.lstrip().startswith(("[", "{"))
        result = nash_gap(game, parse_json(profile) if typed else read_json(profile))
    if as_json:
        print_json(result, notes=notes)
        return
    per_agent = zip(game.agents, result.utilities, result.gains, result.best_responses, strict=True)
    rows = [(agent.name, readable(u), readable(gain), best) for agent, u, gain, best in per_agent]
    print_rows([("Agent", "Utility", "Gain", "Best label"), *rows])
    print(f"\nNash gap {readable(result.gap)}; sum of the gains {readable(result.nash_conv)}")
    print_notes(notes)
