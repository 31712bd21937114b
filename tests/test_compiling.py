"""The other tests run kernels compiled. A new process runs tiny input uncompiled."""

import subprocess
import sys
from itertools import repeat

from hypothesis import given
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from hsgcheck.runtime import compiling
from tests.support import CASES


def both_ways(job):
    before = compiling._tiny_calls
    compiling._tiny_calls = repeat(0)
    try:
        uncompiled = job()
    finally:
        compiling._tiny_calls = before
    return uncompiled, job()


@given(testing.games(), testing.problems(), st.data())
def test_uncompiled_kernels_give_the_same_answers(game, problem, data):
    profile = data.draw(testing.mixed_profiles(game) | testing.profiles(game))
    first, second = both_ways(lambda: (h.solve(game), h.nash_gap(game, profile), h.solve(problem)))
    assert first == second


def test_small_files_are_solved_without_numba():
    code = (
        "import sys, hsgcheck as h; [h.solve(h.load(f)) for f in sys.argv[1:]]; print(*sys.modules)"
    )
    files = [CASES / "example-1.json", CASES / "greedy-quota.json"]
    assert (
        "numba"
        not in subprocess.check_output([sys.executable, "-c", code, *files], text=True).split()
    )
