"""`hsgcheck show`."""

from typing import Annotated

from typer import Option

from hsgcheck.cli.common import InstanceFile, ModelOption, UnitValues, chosen_model


def show(
    file: InstanceFile,
    form: Annotated[str, Option("--as", metavar="text|latex|html|svg")] = "text",
    rule: Annotated[str, Option(help="svg: the moves whose cycle is drawn.")] = "better",
    model: ModelOption = None,
    unit_values: UnitValues = False,
) -> None:
    """Print an instance as tables, or a picture of a game's improvement cycle."""
    from hsgcheck.formats.instances import load
    from hsgcheck.options import choice
    from hsgcheck.report import snippets

    form = choice("format", form, ("text", "latex", "html", "svg"))
    instance = load(file, unit_values=unit_values, model=chosen_model(model))
    write = getattr(snippets, f"to_{form}", lambda game: snippets.cycle_svg(game, rule))
    print(write(instance))
