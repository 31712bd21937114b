"""The welfare optimum against the better of CP-SAT and HiGHS, and greedy's worst case."""

from functools import partial

from benchmarks.milp_peers import Program, cp_sat, highs
from benchmarks.timing import alone, row, timed
from hsgcheck import optimum, random_problem, simulate, worst_greedy_ratio
from hsgcheck.welfare.generate import FAMILIES

SIZES = ((3, 8), (4, 12), (4, 16), (5, 18))


def against_solvers(agents: int, items: int, family: str, seed: int) -> tuple[float, float]:
    """A peer that reaches its time limit is credited with that time."""
    problem = random_problem(agents, items, family, seed=seed)
    ours, found = timed(partial(optimum, problem), repeats=3)
    program = Program(problem)
    answers = [cp_sat(program, 1), cp_sat(program, 2), highs(program)]
    assert all(welfare in (None, found.welfare) for _, welfare in answers)
    return ours, min(seconds for seconds, _ in answers)


def run() -> None:
    for family in FAMILIES:
        for agents, items in SIZES:
            seeds = range(100, 102 if family == "table" and items > 12 else 105)
            pairs = [against_solvers(agents, items, family, seed) for seed in seeds]
            row(f"Optimum, {family}, M={agents}, N={items}", "CP-SAT or HiGHS", pairs)
    for size in ((2, 6), (3, 5)):
        seconds, _ = timed(partial(worst_greedy_ratio, *size), repeats=2)
        alone("Greedy's worst case, M={}, N={}".format(*size), [seconds])
    for power in (3, 18):
        play = partial(simulate, random_problem(3, 4), rounds=10**power)
        alone(f"MA-CMAB, M=3, N=4, T=1e{power}", [timed(play)[0]])
