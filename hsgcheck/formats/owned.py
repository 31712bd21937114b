"""An output folder. A list of digests in it tells which files are ours to replace."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hsgcheck.errors import InputError
from hsgcheck.formats.documents import read_json, to_json
from hsgcheck.formats.files import DRAFTS, draft_beside, require_writable, write_durably, writing

MANIFEST, LOCK = ".hsgcheck-files.json", ".hsgcheck-lock"

Manifest = dict[str, list[str]]  # per file, the digests of the versions that we wrote


class OwnedFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def require_room_for(self, names: Collection[str]) -> None:
        """Refuse before the work starts, if it could not write these. This touches nothing."""
        for folder in sorted({(self.path / name).parent for name in names}):
            require_writable(folder)
        with writing(self.path):
            self._require_ours(names, self.manifest())

    @contextmanager
    def locked(self, patience: float, refusal: str) -> Iterator[None]:
        """Keep other runs out. One that stays for `patience` seconds gets us the `refusal`."""
        from filelock import FileLock, Timeout

        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(self.path / LOCK).acquire(patience)
            except Timeout:
                raise InputError(f"{self.path}: {refusal}") from None
        with lock:
            # A run that was killed could not remove its drafts.
            for draft in (*self.path.glob(DRAFTS), *self.path.glob(f"*/{DRAFTS}")):
                draft.unlink(missing_ok=True)
            yield

    def write(
        self,
        files: Mapping[str, str | Iterable[str]],
        outdated: Callable[[str], bool] = lambda name: False,
    ) -> None:
        """Write each file from a text, or its parts. Our earlier files go if they are `outdated`.

        Nothing is replaced until all is on the disk, and then the files appear in the order given.
        """
        with writing(self.path), ExitStack() as cleanup:

            def drafted(name: str, text: str | Iterable[str]) -> Path:
                with writing(self.path / name):
                    draft = cleanup.enter_context(draft_beside(self.path / name))
                    write_durably(draft, text)
                return draft

            before = self.manifest()
            self._require_ours(files, before)
            drafts = {name: drafted(name, text) for name, text in files.items()}
            new = {name: [_digest(draft)] for name, draft in drafts.items()}
            old = [name for name in before if name not in files and outdated(name)]
            # Old and new versions both count as ours until all is in place, in case of a crash.
            both = before | {name: before.get(name, []) + new[name] for name in new}
            after = {name: digests for name, digests in (before | new).items() if name not in old}
            meanwhile, final = (drafted(MANIFEST, _text(manifest)) for manifest in (both, after))

            meanwhile.replace(self.path / MANIFEST)
            for name, draft in drafts.items():
                draft.replace(self.path / name)
            for name in old:
                if self._is_ours(name, before):
                    (self.path / name).unlink()
            final.replace(self.path / MANIFEST)

    def read(self, name: str) -> str | None:
        """The text of a file that we wrote. None if it is missing, or not as we left it."""
        with writing(self.path / name):
            ours = self._is_ours(name, self.manifest())
            return (self.path / name).read_text(encoding="utf-8") if ours else None

    def manifest(self) -> Manifest:
        file = self.path / MANIFEST
        manifest = read_json(file) if file.exists() else {}
        if not isinstance(manifest, dict) or not all(type(d) is list for d in manifest.values()):
            raise InputError(f"{file}: hsgcheck did not write this; choose another --out")
        return manifest

    def _is_ours(self, name: str, manifest: Manifest) -> bool:
        file = self.path / name
        inside = file.resolve().is_relative_to(self.path.resolve()) and not file.is_symlink()
        return inside and file.is_file() and _digest(file) in manifest.get(name, ())

    def _require_ours(self, names: Iterable[str], manifest: Manifest) -> None:
        for name in names:
            file = self.path / name
            if (file.exists() or file.is_symlink()) and not self._is_ours(name, manifest):
                why = "it was edited" if name in manifest else "hsgcheck did not write it"
                raise InputError(f"{file}: {why}; move it, or choose another --out")


def _text(manifest: Manifest) -> str:
    return to_json(dict(sorted(manifest.items()))) + "\n"


def _digest(path: Path) -> str:
    """Git may change line ends on checkout, which is no edit."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for line in file:
            digest.update(line.replace(b"\r\n", b"\n"))
    return digest.hexdigest()
