"""`hsgcheck export`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Option

from hsgcheck.cli.common import InstanceFile, ModelOption, UnitValues, chosen_model


def export(
    file: InstanceFile,
    to: Annotated[str, Option(metavar="nfg|json", help="Gambit's format, or hsgcheck's.")] = "nfg",
    model: ModelOption = None,
    unit_values: UnitValues = False,
) -> None:
    """Print a game for another tool, with exact payoffs."""
    from hsgcheck.checking.registry import instance_document
    from hsgcheck.concepts.game import AnyGame
    from hsgcheck.errors import InputError, located
    from hsgcheck.formats.documents import to_json
    from hsgcheck.formats.instances import load
    from hsgcheck.models.strategic_form import nfg_lines
    from hsgcheck.options import choice

    form, output = choice("format", to, ("nfg", "json")), sys.stdout
    with redirect_stdout(sys.stderr):  # whatever a user's model prints is no part of the export
        instance = load(file, unit_values=unit_values, model=chosen_model(model))
        with located(file):
            if form == "json":
                print(to_json(instance_document(instance)), file=output)
            elif isinstance(instance, AnyGame):
                output.writelines(f"{line}\n" for line in nfg_lines(instance))
            else:
                raise InputError('kind: the .nfg format needs a game, such as "kind": "hsg"')
