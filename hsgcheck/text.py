"""Names, as users type them and as readers see them."""

import unicodedata
from collections.abc import Iterable


def folded(text: str) -> str:
    """`text` without the differences that a reader would not notice."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"
