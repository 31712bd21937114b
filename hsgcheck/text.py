"""Names, as users type them and as readers see them."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(4096)
def folded(text: str) -> str:
    """`text` without the differences that a reader would not notice."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def key_text(key: object) -> str:
    """An action, or part of a value's key, as files hold it: unspaced, and the same in each run."""
    if isinstance(key, frozenset | set):
        return "{" + ",".join(sorted(map(key_text, key), key=lambda text: (len(text), text))) + "}"
    if isinstance(key, tuple | list | range):
        return "(" + ",".join(map(key_text, key)) + ")"
    return str(key).replace(" ", "")
