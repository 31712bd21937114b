"""`hsgcheck search`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from hsgcheck.cli.common import (
    AsJson,
    Coalitions,
    ModelOption,
    MostAgents,
    MostSkills,
    MostTasks,
    Scheduler,
    SharingOption,
    SingletonAgents,
    SingletonTasks,
    Stability,
    TimeLimit,
    Workers,
    game_bounds,
)
from hsgcheck.cli.output import print_json, progress_bar, shown_if_the_cluster_is_lost
from hsgcheck.errors import InputError
from hsgcheck.formats.files import numbered, require_new, write_new_json

if TYPE_CHECKING:
    from hsgcheck.verification.search import Search


def search(
    name: Annotated[
        str,
        Argument(
            metavar="PROPERTY",
            help="pure-equilibrium-exists, stable-outcome-exists, better-response-converges, "
            "best-response-converges, largest-gain-converges, optimum-is-stable or "
            "welfare-is-potential.",
        ),
    ],
    agents: MostAgents = 4,
    skills: MostSkills = None,
    tasks: MostTasks = None,
    coalitions: Coalitions = None,
    singleton_agents: SingletonAgents = False,
    singleton_tasks: SingletonTasks = False,
    model: ModelOption = None,
    sharing: SharingOption = None,
    stability: Stability = None,
    count: Annotated[int, Option(min=1, max=10**6, help="How many counterexamples to find.")] = 1,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write them here, with the first's certificate.")
    ] = None,
    time_limit: TimeLimit = 600,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Find the smallest game without a property, over all values."""
    import hsgcheck

    if count > 1 and not (out or as_json):
        raise InputError("--count: several counterexamples need --out DIR or --json")
    files = numbered(out, "counterexample", count) if out else []
    if out:
        require_new(out / "certificate.json")
    bounds = game_bounds(
        model,
        agents=agents,
        skills=skills,
        tasks=tasks,
        coalitions=coalitions,
        singleton_agents=singleton_agents,
        singleton_tasks=singleton_tasks,
        sharing=sharing,
    )
    show = partial(_show, files, out, as_json)
    with shown_if_the_cluster_is_lost(show), progress_bar("Searching") as update:
        found = hsgcheck.search(
            name,
            stability=stability,
            count=count,
            time_limit=time_limit,
            workers=workers,
            scheduler=scheduler,
            progress=lambda text: update(detail=text),
            **bounds,
        )
    show(found)
    raise Exit(int(found.verdict == "error"))


def _show(files: list[Path], out: Path | None, as_json: bool, found: "Search") -> None:
    import hsgcheck
    from hsgcheck.checking.registry import instance_document

    for file, game in zip(files, found.counterexamples, strict=False):
        write_new_json(file, instance_document(game))
    if out and found.certificate:
        write_new_json(out / "certificate.json", found.certificate)
    if as_json:
        print_json(found)
    else:
        print(f"{found.verdict}: {found.scope}")
        if found.instance:
            print(f"{found.minimality}\n\n{hsgcheck.to_text(found.result.witness)}")
        if out:
            print(f"\nCounterexamples written to {out}: {len(found.counterexamples):,}")
        if found.cut_short:
            print(f"The search was cut short, so there may be more to find: {found.cut_short}.")
