"""The folder that a report goes to."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hsgcheck.formats.documents import to_json
from hsgcheck.formats.owned import OwnedFolder


class ReportFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.results_file, self._owned = path, path / "results.json", OwnedFolder(path)

    def require_room_for(self, claim_ids: Iterable[str]) -> None:
        names = ["results.json", "report.html", "report.md"]
        for id in claim_ids:
            names += [_certificate_name(id), f"figures/{id}-1.svg"]
        self._owned.require_room_for(names)

    def write(self, results: dict[str, Any], certificates: Mapping[str, Any]) -> None:
        """`certificates` has an entry, perhaps None, for each claim that was checked."""
        from hsgcheck.report.pages import report_files

        files = {"results.json": to_json(results) + "\n"} | report_files(results)
        files |= {_certificate_name(id): to_json(c) + "\n" for id, c in certificates.items() if c}
        # Certificates of claims that were not checked this time are still good.
        checked = set(map(_certificate_name, certificates))
        self._owned.write(files, lambda name: name in checked or name.startswith("figures/"))


def _certificate_name(id: str) -> str:
    return f"certificates/{id}.json"
