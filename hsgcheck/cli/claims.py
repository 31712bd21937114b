"""`hsgcheck claims`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Argument

from hsgcheck.cli.common import AsJson, ClaimFiles
from hsgcheck.cli.output import print_json, print_rows


def claims(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID-or-prefix]...", help="Show these in full, with their settings."),
    ] = None,
    files: ClaimFiles = None,
    as_json: AsJson = False,
) -> None:
    """List the claims, without checking them."""
    from hsgcheck.checking.claim import setting_text
    from hsgcheck.verification.verify import gather

    with redirect_stdout(sys.stderr):
        found = gather(list(ids or ()), files or ())
    shown = ("id", "title", "statement", "reading", "origin", "source")
    entries = [
        {name: getattr(claim, name) for name in shown}
        | {"settings": {k: setting_text(v)[:200] for k, v in claim.settings("standard").items()}}
        for claim in found
    ]
    if as_json:
        print_json({"claims": entries})
    elif not ids:
        print_rows([claim.id, claim.origin, claim.title] for claim in found)
    else:
        for claim, entry in zip(found, entries, strict=True):
            settings = " ".join(f"{name}={value}" for name, value in entry["settings"].items())
            lines = [f"{claim.id}: {claim.title}", claim.statement, claim.reading]
            print("\n".join(filter(None, lines)), f"Settings: {settings}\n", sep="\n")
