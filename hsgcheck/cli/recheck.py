"""`hsgcheck recheck`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from hsgcheck.cli.common import AsJson, ClaimFiles, ModelOption, chosen_model
from hsgcheck.cli.output import print_json
from hsgcheck.errors import InputError
from hsgcheck.formats.documents import read_json
from hsgcheck.recheck.certificate import Finding, check_certificate

Replay = Callable[[dict[str, Any]], bool | None]


def recheck(
    paths: Annotated[list[Path], Argument(metavar="FILE-or-DIR...")],
    files: ClaimFiles = None,
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Confirm certificates in exact arithmetic, with none of the solvers."""
    with redirect_stdout(sys.stderr):
        replay, chosen = _replay_with(files or []), chosen_model(model)
        found = [
            {"file": str(file), **_finding(certificate, replay, chosen)._asdict()}
            for path in paths
            for file, certificate in _certificates(path)
        ]
    valid = all(entry["valid"] for entry in found)
    if as_json:
        print_json({"valid": valid, "certificates": found})
    else:
        for entry in found:
            print(f"{'valid' if entry['valid'] else 'INVALID'}  {entry['file']}: {entry['reason']}")
            for text in entry["confirmed"] if len(found) == 1 else ():
                print(f"  confirmed: {text}")
            for text in entry["premises"]:
                print(f"  taken from a written proof: {text}")
    raise Exit(0 if valid else 1)


def _finding(certificate: dict[str, Any], replay: Replay, model: type | str | None) -> Finding:
    """With a model, the certificate's table must also be what that model gives."""
    finding = check_certificate(certificate, replay)
    if model is None or not finding.valid:
        return finding
    from hsgcheck.checking.registry import read_instance

    try:
        read_instance(certificate["instance"], model)
    except InputError as error:
        return Finding(False, f"instance: {error}")
    return finding._replace(reason=f"{finding.reason}; the model's code gives the same payoffs")


def _replay_with(files: list[Path]) -> Replay:
    """The claims' code, and so the solvers, load only if they are needed."""
    from hsgcheck.recheck.published import RESERVED_PREFIXES

    def claims_in(files: list[Path]) -> dict[str, Any]:
        from hsgcheck.verification.verify import gather

        return {claim.id: claim for claim in gather([], files)}

    own = claims_in(files) if files else {}

    def replay(certificate: dict[str, Any]) -> bool | None:
        name = certificate["claim"]
        if name not in own and not name.startswith(RESERVED_PREFIXES):
            return None
        from hsgcheck.checking import certificates

        return certificates.replay(own if name in own else claims_in([]), certificate)

    return replay


def _certificates(path: Path) -> Iterator[tuple[Path, Any]]:
    """In a folder, whatever has the marks of a certificate, so that a damaged one is not missed."""
    files = sorted(path.rglob("*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
    found = False
    for file in files:
        document = read_json(file)
        if isinstance(document, dict) and (
            document.get("kind") == "certificate" or document.keys() & {"claim", "facts"}
        ):
            found = True
            yield file, document
    if not found:
        raise InputError(f'{path}: there is no certificate here; one has "kind": "certificate"')
