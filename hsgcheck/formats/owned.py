"""An output folder. A list of digests in it tells which files are ours to replace."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from hsgcheck.errors import InputError
from hsgcheck.formats.documents import read_json, to_json
from hsgcheck.formats.files import drafted, replace_file, writing

MANIFEST = ".hsgcheck-files.json"


class OwnedFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def require_room_for(self, names: Iterable[str]) -> None:
        """Refuse before the work starts, if it would replace somebody else's file."""
        with writing(self.path):
            self._require_ours(names, self._manifest())
            self.path.mkdir(parents=True, exist_ok=True)

    def write(
        self, files: Mapping[str, str | Iterable[str]], outdated: Callable[[str], bool]
    ) -> None:
        """Each file is a text, or its parts. Our earlier files go if they are `outdated`."""
        with writing(self.path):
            before = self._manifest()
            self._require_ours(files, before)
            drafts = {name: drafted(self.path / name, text) for name, text in files.items()}
            digests = {name: [_digest(draft)] for name, draft in drafts.items()}
            # Old and new versions both count as ours until all is written, in case of a crash.
            self._record(before | {n: before.get(n, []) + new for n, new in digests.items()})
            for name, draft in drafts.items():
                draft.replace(self.path / name)
            for name in before.keys() - files.keys():
                if self._is_ours(name, before):
                    if outdated(name):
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
        return inside and file.is_file() and _digest(file) in manifest.get(name, ())

    def _require_ours(self, names: Iterable[str], manifest: dict[str, list[str]]) -> None:
        for name in names:
            file = self.path / name
            if file.parent.exists() and not file.parent.is_dir():
                raise InputError(f"{file.parent}: it is not a folder; choose another --out")
            if (file.exists() or file.is_symlink()) and not self._is_ours(name, manifest):
                why = "it was edited" if name in manifest else "hsgcheck did not write it"
                raise InputError(f"{file}: {why}; move it, or choose another --out")


def _digest(path: Path) -> str:
    """Git may change line ends on checkout, which is no edit."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for line in file:
            digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest()
