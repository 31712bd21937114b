"""`hsgcheck export`."""

from typing import Annotated

from typer import Option

from hsgcheck.cli.common import InstanceFile, UnitValues


def export(
    file: InstanceFile,
    to: Annotated[str, Option(metavar="nfg|json", help="Gambit's format, or hsgcheck's.")] = "nfg",
    unit_values: UnitValues = False,
) -> None:
    """Print a game for another tool, with exact payoffs."""
    from hsgcheck.checking.registry import instance_document
    from hsgcheck.errors import located
    from hsgcheck.formats.documents import to_json
    from hsgcheck.formats.instances import load, load_as
    from hsgcheck.models.skill_games.strategic_form import nfg_lines
    from hsgcheck.options import choice

    if choice("format", to, ("nfg", "json")) == "json":
        print(to_json(instance_document(load(file, unit_values=unit_values))))
        return
    game, _ = load_as("hsg", file, unit_values)
    with located(file):
        for line in nfg_lines(game):
            print(line)
