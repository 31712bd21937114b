"""The folder that a report goes to. A list of digests in it tells which files are ours."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hsgcheck.errors import InputError
from hsgcheck.formats.documents import read_json, to_json
from hsgcheck.formats.files import replace_file, writing

MANIFEST = ".hsgcheck-files.json"


class ReportFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.results_file = path, path / "results.json"

    def require_room_for(self, claim_ids: Iterable[str]) -> None:
        """Refuse before the work starts, if the report would replace somebody else's file."""
        names = ["results.json", "report.html", "report.md"]
        for id in claim_ids:
            names += [_certificate_name(id), f"figures/{id}-1.svg"]
        with writing(self.path):
            self._require_ours(names, self._manifest())
            self.path.mkdir(parents=True, exist_ok=True)

    def write(self, results: dict[str, Any], certificates: Mapping[str, Any]) -> None:
        """`certificates` has an entry, perhaps None, for each claim that was checked."""
        from hsgcheck.report.pages import report_files

        files = {"results.json": to_json(results) + "\n"} | report_files(results)
        files |= {_certificate_name(id): to_json(c) + "\n" for id, c in certificates.items() if c}
        digests = {name: [_digest(text.encode())] for name, text in files.items()}
        with writing(self.path):
            before = self._manifest()
            self._require_ours(files, before)
            # Old and new versions both count as ours until all is written, in case of a crash.
            self._record(before | {n: before.get(n, []) + new for n, new in digests.items()})
            for name, text in files.items():
                replace_file(self.path / name, text)
            # Certificates of claims that were not checked this time are still good.
            outdated = {_certificate_name(id) for id in certificates}
            for name in before.keys() - files.keys():
                if self._is_ours(name, before):
                    if name in outdated or name.startswith("figures/"):
                        (self.path / name).unlink()
                    else:
                        digests[name] = before[name]
            self._record(digests)

    def _manifest(self) -> dict[str, list[str]]:
        file = self.path / MANIFEST
        manifest = read_json(file) if file.exists() else {}
        if not isinstance(manifest, dict) or not all(type(d) is list for d in manifest.values()):
            raise InputError(f"{file}: hsgcheck did not write this; choose another --out")
        return manifest

    def _record(self, digests: dict[str, list[str]]) -> None:
        replace_file(self.path / MANIFEST, to_json(dict(sorted(digests.items()))) + "\n")

    def _is_ours(self, name: str, manifest: dict[str, list[str]]) -> bool:
        file = self.path / name
        inside = file.resolve().is_relative_to(self.path.resolve()) and not file.is_symlink()
        return inside and file.is_file() and _digest(file.read_bytes()) in manifest.get(name, ())

    def _require_ours(self, names: Iterable[str], manifest: dict[str, list[str]]) -> None:
        for name in names:
            file = self.path / name
            if file.parent.exists() and not file.parent.is_dir():
                raise InputError(f"{file.parent}: it is not a folder; choose another --out")
            if (file.exists() or file.is_symlink()) and not self._is_ours(name, manifest):
                why = "it was edited" if name in manifest else "hsgcheck did not write it"
                raise InputError(f"{file}: {why}; move it, or choose another --out")


def _certificate_name(id: str) -> str:
    return f"certificates/{id}.json"


def _digest(content: bytes) -> str:
    """Git may change line ends on checkout, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
