"""The command line. Each command imports what it needs when it runs, so `--help` is quick."""

import io
import sys
from typing import Annotated

import typer

from hsgcheck.cli import (
    allocate,
    check,
    claims,
    export,
    gap,
    generate,
    recheck,
    search,
    show,
    simulate,
    solve,
    sweep,
    verify,
    worst,
)
from hsgcheck.cli.folders import for_folders_too
from hsgcheck.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (verify.verify, claims.claims, recheck.recheck, search.search, sweep.sweep):
    app.command()(command)
for reader in (
    solve.solve,
    gap.gap,
    allocate.allocate,
    simulate.simulate,
    show.show,
    export.export,
):
    app.command()(for_folders_too(reader))
for name, text in check.HELP.items():
    app.command(name, help=text)(check.check)
app.add_typer(worst.worst, name="worst")
app.add_typer(generate.generate, name="generate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"hsgcheck {version('hsgcheck')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Check theorems about hedonic skill games and submodular welfare against exact solvers.

    Exit status: 0 it ran, 1 a check failed, 2 bad input, 3 inconclusive, 130 interrupted.
    """


def main(arguments: list[str] | None = None) -> None:
    # Exact answers can be longer than Python prints by default; the readers have their own limit.
    sys.set_int_max_str_digits(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(arguments, prog_name="hsgcheck")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
