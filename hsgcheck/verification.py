"""`verify`: from a choice of claims to their results, and to a report if one is wanted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from hsgcheck.checking.claim import Claim
from hsgcheck.checking.effort import EFFORTS, TIME_LIMIT, at_effort
from hsgcheck.checking.parallel import Workers
from hsgcheck.checking.results import Result
from hsgcheck.checking.runner import Listener, check_all
from hsgcheck.claims import built_in_claims, claims_in_file, select
from hsgcheck.errors import InputError, located, unknown
from hsgcheck.exact import to_whole
from hsgcheck.formats.documents import read_json
from hsgcheck.formats.schema import FORMAT
from hsgcheck.notebook import Displayed
from hsgcheck.options import choice, real
from hsgcheck.report.folder import ReportFolder

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class Verification(Displayed):
    """`differences` are the verdicts that are not as expected. `out` is where the report went."""

    claims: tuple[Result, ...]
    effort: str
    seed: int
    files: tuple[str, ...] = ()
    differences: tuple[str, ...] = ()
    out: Path | None = None

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.claims}[id]

    @property
    def interrupted(self) -> bool:
        return any(result.interrupted for result in self.claims)

    def document(self) -> dict[str, Any]:
        """The content of results.json. It holds no times, so the same seed gives the same file."""
        return {
            "kind": "results",
            "format": FORMAT,
            "hsgcheck": version("hsgcheck"),
            "effort": self.effort,
            "seed": self.seed,
            "claim_files": list(self.files),
            "claims": [result.document() for result in self.claims],
        }


def verify(
    *chosen: str | Claim | Iterable[str | Claim],
    claims: FilePath | Iterable[FilePath] = (),
    out: FilePath | None = None,
    expect: FilePath | None = None,
    effort: str = "standard",
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    listener: Listener | None = None,
) -> Verification:
    """Check the `chosen` claims: Claim objects, ids, or prefixes of ids.

    With none chosen, check those in the Python files `claims`, or else all the built-in ones.
    `settings` change constants and bounds, and `time_limit` is in seconds per claim.
    """
    effort = choice("effort", effort, EFFORTS)
    with located("seed"):
        seed = to_whole(seed, 0, 2**64)
    limit = at_effort(TIME_LIMIT, effort) if time_limit is None else time_limit
    limit, pool = real("time limit", limit, positive=True), Workers(workers, scheduler)
    files = [Path(path) for path in ([claims] if isinstance(claims, str | PathLike) else claims)]
    named = [x for item in chosen for x in ([item] if isinstance(item, str | Claim) else item)]
    selected = _configured(gather(named, files), effort, settings or {})
    expected = None if expect is None else _verdicts_in(Path(expect))
    folder = None if out is None else ReportFolder(Path(out))
    if folder:
        folder.require_room_for(claim.id for claim in selected)

    results = check_all(selected, effort, seed, pool, limit, listener or Listener())
    differences = () if expected is None else _differences(results, expected, whole=not named)
    # Writing over the expected verdicts would make the next run pass.
    if folder and differences and folder.results_file.resolve() == Path(expect or "").resolve():
        folder = None
    names = tuple(file.name if file.is_absolute() else file.as_posix() for file in files)
    place = folder.path if folder else None
    done = Verification(tuple(results), effort, seed, names, differences, place)
    if folder:
        folder.write(done.document(), {r.id: r.certificate_document for r in results})
    return done


def gather(named: list[str | Claim], files: Iterable[Path]) -> list[Claim]:
    """The claims that `verify` would check."""
    given = [item for item in named if isinstance(item, Claim)]
    prefixes = [item for item in named if isinstance(item, str)]
    own = [claim for file in files for claim in claims_in_file(file)]
    if prefixes:
        return select([*select([*built_in_claims(), *own], prefixes), *given], ())
    return select([*own, *given] or built_in_claims(), ())


def _configured(claims: list[Claim], effort: str, settings: Mapping[str, Any]) -> list[Claim]:
    wanted = {name.strip().replace("-", "_"): value for name, value in settings.items()}
    known = {name for claim in claims for name in claim.settings(effort)}
    by_case = {name.lower(): name for name in known}
    for name in sorted(wanted.keys() - known):
        if name.lower() not in by_case:
            raise unknown("setting", name, known)
        wanted[by_case[name.lower()]] = wanted.pop(name)
    return [claim.configured(effort, wanted) for claim in claims]


def _verdicts_in(path: Path) -> dict[str, str]:
    document = read_json(path)
    try:
        return {entry["id"]: entry["verdict"].strip().lower() for entry in document["claims"]}
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{path}: claims: expected a list of ids with their verdicts") from None


def _differences(results: list[Result], expected: dict[str, str], whole: bool) -> tuple[str, ...]:
    found = {result.id: result.verdict for result in results}
    return tuple(
        f"{id}: expected {expected.get(id, 'no such claim')}, got {found.get(id, 'no such claim')}"
        for id in (found | expected if whole else found)
        if found.get(id) != expected.get(id)
    )
