"""`hsgcheck gap`."""

from typing import Annotated

from typer import Option

from hsgcheck.cli.common import AsJson, InstanceFile, ModelOption, UnitValues, chosen_model
from hsgcheck.cli.output import print_json, print_notes, print_rows, readable
from hsgcheck.errors import InputError, located
from hsgcheck.formats.documents import parse_json, read_json


def gap(
    file: InstanceFile,
    profile: Annotated[
        str,
        Option(
            metavar="JSON-or-path",
            help='Per agent a label, an action or probabilities, as in [0, ["1/3", "2/3"]].',
        ),
    ],
    model: ModelOption = None,
    unit_values: UnitValues = False,
    as_json: AsJson = False,
) -> None:
    """Give the exact Nash gap of a pure or mixed profile."""
    from hsgcheck.concepts.game import AnyGame
    from hsgcheck.formats.instances import load_with_notes
    from hsgcheck.solvers import nash_gap
    from hsgcheck.text import key_text

    game, notes = load_with_notes(file, unit_values, chosen_model(model))
    if not isinstance(game, AnyGame):
        raise InputError(f'{file}: kind: this command needs a game, such as "kind": "hsg"')
    with located("--profile"):
        typed = profile.lstrip().startswith(("[", "{"))
        result = nash_gap(game, parse_json(profile) if typed else read_json(profile))
    if as_json:
        print_json(result, notes=notes)
        return
    per_agent = zip(
        game.agent_names, result.utilities, result.gains, result.best_responses, strict=True
    )
    rows = [
        (name, readable(u), readable(gain), key_text(best)) for name, u, gain, best in per_agent
    ]
    print_rows([("Agent", "Cost" if game.costs else "Utility", "Gain", "Best label"), *rows])
    print(f"\nNash gap {readable(result.gap)}; sum of the gains {readable(result.nash_conv)}")
    print_notes(notes)
