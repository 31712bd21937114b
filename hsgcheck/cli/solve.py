"""`hsgcheck solve`."""

from typing import Any

from hsgcheck.cli.common import AsJson, InstanceFile, TimeLimit, UnitValues
from hsgcheck.cli.output import print_json, print_notes, print_rows, readable


def solve(
    file: InstanceFile,
    time_limit: TimeLimit = 60,
    unit_values: UnitValues = False,
    as_json: AsJson = False,
) -> None:
    """Find the optimum, and a game's pure equilibria and prices of anarchy and stability."""
    import hsgcheck
    from hsgcheck.errors import located
    from hsgcheck.formats.instances import load_with_notes
    from hsgcheck.options import real

    time_limit = real("--time-limit", time_limit, positive=True)
    instance, notes = load_with_notes(file, unit_values)
    with located(file):
        solution = hsgcheck.solve(instance, time_limit=time_limit)
    if as_json:
        print_json(solution, notes=notes)
    else:
        rows = _game_rows if isinstance(instance, hsgcheck.Game) else _problem_rows
        print_rows(rows(instance, solution))
        print_notes(notes)


def _game_rows(game: Any, solution: Any) -> list[tuple[str, str]]:
    from hsgcheck.formats.display import partition_text, summary

    def outcome(found: Any) -> str:
        return f"{readable(found.welfare)} at {partition_text(game, found.profile)}"

    pure = solution.pure
    counts = f"partitions {pure.partitions:,}, profiles {pure.profiles:,}"
    rows = [
        ("Game", summary(game)),
        ("Pure equilibria", counts if pure.complete else f"incomplete; so far {counts}"),
    ]
    if pure:
        rows += [("  least welfare", outcome(pure.worst)), ("  most welfare", outcome(pure.best))]
    rows.append(("Optimal welfare", outcome(solution.optimum)))
    missing = "none: no pure equilibrium" if pure.complete else "unknown"
    for name in ("anarchy", "stability"):
        price = getattr(solution, f"price_of_{name}")
        rows.append((f"Price of {name}", missing if price is None else readable(price)))
    return rows


def _problem_rows(problem: Any, solution: Any) -> list[tuple[str, str]]:
    from hsgcheck.formats.display import bundle_rows, summary

    best = solution.optimum
    found = readable(best.welfare)
    if not best.complete:
        found = f"incomplete; at least {found}, at most {readable(best.bound)}"
    rows = [("Problem", summary(problem)), ("Optimal welfare", found)]
    return rows + bundle_rows(problem, best.bundles)
