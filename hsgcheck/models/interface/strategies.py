"""Hypothesis strategies for a model's games. They shrink to few agents and small whole values."""

from collections.abc import Sequence
from fractions import Fraction
from operator import neg

from hypothesis import assume
from hypothesis import strategies as st

from hsgcheck.checking.strategies import task_values
from hsgcheck.models.interface.family import ModelFamily
from hsgcheck.models.interface.game import ModelGame


@st.composite
def games_in(draw: st.DrawFn, families: Sequence[ModelFamily]) -> ModelGame:
    family = draw(st.sampled_from(families))
    numbers = st.just(Fraction(0)) | task_values()
    if family.allowed:
        numbers = st.sampled_from(family.allowed)
    elif family.signed:
        numbers |= task_values().map(neg)
    values = draw(st.lists(numbers, min_size=family.width, max_size=family.width))
    admitted = family.nearest_admitted(values, range(family.width))
    assume(admitted is not None)
    return family.instance(admitted or ())
