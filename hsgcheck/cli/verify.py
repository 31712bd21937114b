"""`hsgcheck verify`."""

import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo, style

from hsgcheck.cli.common import AsJson, ClaimFiles, CutShort, Scheduler, Seed, Workers, assignments
from hsgcheck.cli.output import print_json, progress_bar

if TYPE_CHECKING:
    from hsgcheck.checking.results import Result
    from hsgcheck.verification.verify import Verification

NAMED = 5  # of the claims that Ctrl-C cut short; the summary has them all
COLOURS = {
    "proved": "green",
    "verified": "green",
    "supported": "cyan",
    "contradicted": "yellow",
    "refuted": "red",
    "error": "magenta",
}


def verify(
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID-or-prefix]...", help="By default, all claims.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the report goes.")] = Path(
        "hsgcheck-report"
    ),
    claims: ClaimFiles = None,
    expect: Annotated[
        Path | None, Option(metavar="results.json", help="Fail if a verdict differs from these.")
    ] = None,
    effort: Annotated[str, Option(metavar="quick|standard|thorough")] = "standard",
    seed: Seed = 0,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Try another constant, reading or bound."),
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    time_limit: Annotated[float | None, Option(help="Seconds for each claim.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check claims, and write a report with certificates."""
    import hsgcheck
    from hsgcheck.verification.verify import Listener, safety_net

    # What users' claims print must not get into the JSON.
    with progress_bar("Claims") as update, redirect_stdout(sys.stderr):

        def finished(result: "Result", claims: int) -> None:
            update(total=claims, advance=1, detail=f"{result.id}: {result.verdict}")
            if not sys.stderr.isatty():
                print(f"checked {result.id}", file=sys.stderr)

        done = hsgcheck.verify(
            ids or [],
            claims=claims or [],
            out=out,
            expect=expect,
            effort=effort,
            seed=seed,
            settings=assignments("--set", settings),
            workers=workers,
            scheduler=scheduler,
            time_limit=safety_net(effort) if time_limit is None else time_limit,
            listener=Listener(lambda text: update(detail=text), finished),
        )
    if as_json:
        print_json(done.document())
    else:
        _print_summary(done)
    errors = [f"{result.id}: {result.error}" for result in done.claims if result.error]
    for problem in (*errors, *done.differences):
        print(problem, file=sys.stderr)
    for id in done.kept:
        print(f"{id}: it did not finish, so the report keeps its earlier result", file=sys.stderr)
    if cut := [result.id for result in done.claims if result.interrupted]:
        others = f" and {len(cut) - NAMED} more" if len(cut) > NAMED else ""
        raise CutShort(f"cut short: {', '.join(cut[:NAMED])}{others}. The finished ones are kept")
    raise Exit(1 if errors or done.differences else 0)


def _print_summary(done: "Verification") -> None:
    width = max(len(result.id) for result in done.claims)
    for result in done.claims:
        verdict = style(result.verdict.ljust(12), fg=COLOURS.get(result.verdict), bold=True)
        notes = [f"{name} = {value}" for name, value in result.changed.items()]
        notes += [result.kind] if result.verdict == "refuted" and result.kind else []
        scope = f"{result.scope} [{', '.join(notes)}]" if notes else result.scope
        echo(f"{result.id:{width}}  {verdict}  {scope}")
    counts = Counter(result.verdict for result in done.claims)
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    if done.out:
        print(f"Report: {done.out / 'report.html'}")
    elif done.differences:
        print("Report: not written, so that the expected verdicts stay as they were")
