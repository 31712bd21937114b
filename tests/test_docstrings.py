"""The docstrings of the public names, and the examples in them."""

import doctest
import inspect
from fractions import Fraction

import pytest

import hsgcheck
from hsgcheck import authoring, testing

EXPORTED = {
    name: getattr(module, name)
    for module in (authoring, testing, hsgcheck)
    for name in module.__all__
}
# An alias such as Profile cannot have a docstring of its own.
PUBLIC = {
    name: value
    for name, value in EXPORTED.items()
    if getattr(value, "__module__", "").startswith("hsgcheck")
}
EXAMPLES = [
    test
    for name, value in PUBLIC.items()
    for test in doctest.DocTestFinder().find(value, name, globs=EXPORTED | {"Fraction": Fraction})
    if test.examples
]


def has_docstring(name, value):
    """Dataclasses and named tuples make one up from their fields."""
    return value.__doc__ and not inspect.cleandoc(value.__doc__).startswith(f"{name}(")


def test_every_public_name_has_a_docstring():
    assert [name for name, value in PUBLIC.items() if not has_docstring(name, value)] == []


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_examples(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example, out=report.append)
    assert not report, "".join(report)
