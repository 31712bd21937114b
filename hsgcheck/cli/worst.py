"""`hsgcheck worst`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from hsgcheck.cli.common import AsJson
from hsgcheck.cli.output import print_json, print_tables, progress_bar, readable
from hsgcheck.formats.files import new_file, require_new

worst = Typer(no_args_is_help=True, help="Find a tight constant, with an instance that shows it.")

TimeLimit = Annotated[float | None, Option(help="Seconds before it gives what it has.")]
SaveAs = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Write the instance to this new file.")
]


@worst.command()
def greedy_ratio(
    agents: Annotated[int, Option(help="M.")] = 2,
    items: Annotated[int, Option(help="N.")] = 3,
    quotas: Annotated[str | None, Option(metavar="B1,B2,...", help="One per agent.")] = None,
    time_limit: TimeLimit = None,
    out: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    """Greedy's least share of the optimum, over all monotone submodular valuations and ties."""
    from hsgcheck.welfare.worst_greedy import worst_greedy_ratio

    if out:
        require_new(out)
    listed: Any = None if quotas is None else quotas.split(",")
    with progress_bar("Linear programs") as update:
        found = worst_greedy_ratio(
            agents, items, listed, time_limit=time_limit, progress=lambda n: update(completed=n)
        )
    _show(found, out, as_json)


def _show(found: Any, out: Path | None, as_json: bool) -> None:
    from hsgcheck.formats.display import tables
    from hsgcheck.formats.documents import to_json
    from hsgcheck.formats.instances import instance_document

    document = instance_document(found.instance)
    if out:
        with new_file(out) as file:
            file.write(to_json(document) + "\n")
    if as_json:
        print_json(found, instance=document)
        return
    reach = "" if found.complete else "; the search is incomplete, so there may be worse"
    print(f"Worst case: {readable(found.value)}{reach}")
    print_tables(tables(found.instance))
