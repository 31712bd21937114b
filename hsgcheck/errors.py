"""The one error that means "the input is at fault"."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad or oversized input, with the file or field at fault in its message.

    The command line prints the message and exits with status 2.
    """


class located:
    """Prefix any InputError raised inside with the file or field it concerns."""

    def __init__(self, place: object) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, InputError):
            raise InputError(f"{self.place}: {error}") from None


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the likeliest intended one."""
    names = sorted(known)
    close = get_close_matches(name, names, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"choose from: {', '.join(names)}"
    return InputError(f"unknown {what} {name!r}; {advice if names else 'there are none'}")


def described(error: BaseException) -> str:
    """The exception, with the last line that it passed in a file outside the libraries."""
    place, libraries = "", (Path(__file__).parent, Path(traceback.__file__).parent)
    for frame, line in traceback.walk_tb(error.__traceback__):
        # Code that was sent to a worker has lost its file's name, but its globals have not.
        file = Path(frame.f_globals.get("__file__") or libraries[0])
        if "site-packages" not in file.parts and not any(map(file.is_relative_to, libraries)):
            place = f" ({file.name}, line {line})"
    return f"{type(error).__name__}: {error}{place}"
