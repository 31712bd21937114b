"""`hsgcheck worst`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Exit, Option, Typer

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
from hsgcheck.cli.output import print_json, progress_bar, readable, shown_if_the_cluster_is_lost
from hsgcheck.formats.files import require_new, write_new_json
from hsgcheck.runtime.ctrl_c import interruptible
from hsgcheck.runtime.deadlines import Stopped

if TYPE_CHECKING:
    from hsgcheck import Worst, WorstCase

worst = Typer(no_args_is_help=True, help="Find a tight constant, with an instance that shows it.")

SaveAs = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Write the instance to this new file.")
]


@worst.command("price-of-anarchy", help="The optimum over the worst stable outcome's welfare.")
@worst.command("price-of-stability", help="The optimum over the best stable outcome's welfare.")
def price(
    context: Context,
    agents: MostAgents = 4,
    skills: MostSkills = None,
    tasks: MostTasks = None,
    coalitions: Coalitions = None,
    singleton_agents: SingletonAgents = False,
    singleton_tasks: SingletonTasks = False,
    model: ModelOption = None,
    sharing: SharingOption = None,
    stability: Stability = None,
    time_limit: TimeLimit = 600,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    import hsgcheck

    if out:
        require_new(out)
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
    show = partial(_show, out=out, as_json=as_json)
    with shown_if_the_cluster_is_lost(show), progress_bar("Searching") as update:
        found = hsgcheck.worst(
            str(context.info_name),
            hsgcheck.Games(**bounds),
            stability=stability,
            time_limit=time_limit,
            workers=workers,
            scheduler=scheduler,
            progress=lambda text: update(detail=text),
        )
    show(found)
    if found.cut_short:
        print(f"The search was cut short: {found.cut_short}.", file=sys.stderr)


@worst.command()
def greedy_ratio(
    agents: Annotated[int, Option(help="M.")] = 2,
    items: Annotated[int, Option(help="N.")] = 3,
    quotas: Annotated[str | None, Option(metavar="B1,B2,...", help="One per agent.")] = None,
    time_limit: TimeLimit = 600,
    out: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    """Greedy's least share of the optimum, over all monotone submodular valuations and ties."""
    from hsgcheck.cli.apart import one_worker
    from hsgcheck.models.welfare.solvers.worst_greedy import WorstCase, greedy_ratio_until
    from hsgcheck.options import real
    from hsgcheck.runtime.jobs import Job, Supervisor, WorkerDied

    seconds = real("--time-limit", time_limit)
    if out:
        require_new(out)
    listed = None if quotas is None else quotas.split(",")
    cases: list[WorstCase] = []

    def work(supervisor: Supervisor) -> WorstCase:
        with supervisor.time_limit(seconds) as deadline:
            tell = supervisor.tell
            return greedy_ratio_until(agents, items, listed, deadline, tell, tell)

    def hear(news: WorstCase | int) -> None:
        if isinstance(news, WorstCase):
            cases.append(news)
        else:
            update(completed=news)

    with progress_bar("Linear programs") as update, interruptible():
        try:
            cases.append(one_worker().run(Job(work, hear)))
        except (Stopped, WorkerDied) as error:
            print(f"The search was cut short: {error}.", file=sys.stderr)
    if cases:
        _show(cases[-1], out, as_json)
    raise Exit(0 if cases else 1)


def _show(found: "Worst | WorstCase", out: Path | None, as_json: bool) -> None:
    from hsgcheck.checking.registry import instance_document
    from hsgcheck.report.snippets import to_text

    if out and found.instance:
        write_new_json(out, instance_document(found.instance))
    if as_json:
        print_json(found)
        return
    notes = [readable(found.value) if found.instance else "none found"]
    if found.instance and not found.attained:
        notes.append("a limit that no instance attains")
    if not found.complete:
        notes.append("the search is incomplete, so there may be worse")
    print(f"Worst case: {'; '.join(notes)}\nAmong: {found.scope}\n\n{to_text(found.instance)}")
