"""The other tests run kernels compiled. A new process runs tiny input uncompiled."""

import subprocess
import sys
from itertools import repeat

from hypothesis import given
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck import testing
from hsgcheck.runtime import compiling
from tests.processes import command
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


def test_a_first_run_warns_of_nothing_and_a_damaged_cache_mends_itself(tmp_path, claims_file):
    """One claim compiles the search for equilibria. The other makes its worker large."""
    file = claims_file(
        "@claim(Numbers(x=[1]))\ndef compiles(x): return bool(pure_equilibria(mrta_game(8)))\n"
        "@claim(Numbers(x=[1]))\ndef grows(x): return len(b'x' * 400_000_000) > 0\n"
    )
    cache = tmp_path / "cache"

    def verified():
        arguments = ["verify", "--claims", file, "--workers", 2, "--out", tmp_path / "out"]
        with command(*arguments, env={"NUMBA_CACHE_DIR": str(cache)}) as run:
            assert run.finish() == 0
        assert sorted(run.err.splitlines()) == ["checked compiles", "checked grows"]
        return run.out

    first = verified()
    (index,), (code,) = cache.rglob("*._offers-*.nbi"), cache.rglob("*._counts-*.nbc")
    index.write_bytes(b"")
    damaged = bytearray(code.read_bytes())
    start = damaged.index(b"ELF") + 100
    damaged[start : start + 400] = bytes(400)
    code.write_bytes(damaged)
    assert verified() == first
    assert index.read_bytes()
    assert code.read_bytes() != damaged
