"""Text for HTML and Markdown. A claim's prose is Markdown with $maths$; all else is plain text."""

import html
import re
from collections.abc import Mapping
from functools import cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

# latex2mathml also passes on links and styles, which a report has no use for.
_UNSAFE_ATTRIBUTES = ("href", "style", "class")
_CODE_OR_MATHS = re.compile(r"(```.*?```|`[^`\n]+`|\$\$.+?\$\$|\$[^$]+\$)", re.DOTALL)


def prose_html(text: str) -> Markup:
    return Markup(_parser().render(text))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return parser.use(dollarmath_plugin, allow_labels=False, renderer=_mathml)


def _mathml(latex: str, options: Mapping[str, object]) -> str:
    try:
        root = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml has no common base class for its errors
        return f"<code>{html.escape(latex)}</code>"
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
        for name in _UNSAFE_ATTRIBUTES:
            element.attrib.pop(name, None)
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)


def prose_markdown(text: str) -> str:
    """The same Markdown, with nothing left in it that a viewer would take for HTML or fetch."""

    def safe(place: int, part: str) -> str:
        if place % 2 == 0:
            return part.replace("<", "&lt;").replace("![", r"!\[")
        return part if part.startswith("`") else re.sub(r"<(?=\S)", "< ", part)

    return "".join(safe(place, part) for place, part in enumerate(_CODE_OR_MATHS.split(text)))


def plain_markdown(text: object) -> str:
    """Text that a Markdown viewer shows letter for letter, in a table cell too."""
    flat = " ".join(str(text).split())
    return re.sub(
        r"[\\`*\[\]|$~#]|(?<!\w)_|_(?!\w)|&(?=\S)|<(?=\S)|(?<=_)_|_(?=_)", r"\\\g<0>", flat
    )


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
