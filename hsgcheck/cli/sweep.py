"""`hsgcheck sweep`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from hsgcheck.cli.common import AsJson, Scheduler, Workers
from hsgcheck.cli.output import print_json, print_rows, progress_bar


def sweep(
    spec: Annotated[Path, Argument(metavar="SPEC", help="A JSON file; see docs/sweeps.md.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the table and the plots go.")],
    code: Annotated[
        list[Path] | None, Option(metavar="FILE.py", help="A file with your learners. It is run.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run or solve many instances into one table. The same command resumes a stopped sweep."""
    import hsgcheck

    with progress_bar("Sweep") as update, redirect_stdout(sys.stderr):
        done = hsgcheck.sweep(
            spec,
            out,
            code=code or (),
            workers=workers,
            scheduler=scheduler,
            progress=lambda done, total: update(completed=done, total=total),
        )
    for error in done.first_errors:
        print(f"error: {error}", file=sys.stderr)
    if as_json:
        print_json(done)
    else:
        rows = [("Rows", f"{done.rows:,}" + f", {done.errors:,} with an error" * bool(done.errors))]
        rows += [("Table", str(done.table)), ("Means", str(done.summary))]
        print_rows(rows + [("Plot", str(plot)) for plot in done.plots])
    raise Exit(2 if done.errors else 0)
