"""Solving a folder the size of MRTA-Benchmark, and two workers against one."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.commands import seconds
from benchmarks.timing import alone, row

FILES = 250_000


def write_data_set(folder: Path) -> None:
    """Made-up files in the published format, each with a file of schedules."""
    rng = np.random.default_rng(0)
    for name in ("problem_instances", "solutions"):
        (folder / name).mkdir(parents=True)
    for number in range(FILES):
        rows = rng.integers(1, 8, (11, 1)) >> np.arange(3) & 1
        instance = {
            "Q": rows[:3].tolist(),
            "R": np.pad(rows[3:].astype(float), ((1, 1), (0, 0))).tolist(),
            "T_e": [0, *rng.integers(50, 100, 8).tolist(), 0],
            "T_t": (100 * rng.random((10, 10))).tolist(),
            "task_locations": rng.integers(100, size=(10, 2)).tolist(),
            "precedence_constraints": None,
        }
        steps = [
            {"task": j, "start_time": rng.random(), "end_time": rng.random()} for j in range(4)
        ]
        solution = {"makespan": rng.random(), "robot_schedules": dict.fromkeys("012", steps)}
        (folder / f"problem_instances/problem_instance_1p_{number:06}.json").write_text(
            json.dumps(instance)
        )
        (folder / f"solutions/optimal_schedule_1p_{number:06}.json").write_text(
            json.dumps(solution)
        )


def swept(folder: Path, spec: dict, workers: int) -> float:
    (folder / "spec.json").write_text(json.dumps({"kind": "sweep"} | spec))
    options = ["--out", tempfile.mkdtemp(dir=folder), "--workers", str(workers)]
    return seconds("sweep", str(folder / "spec.json"), *options, repeats=1)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_data_set(folder / "data")
        alone(
            f"Solve {FILES:,} MRTA files", [swept(folder, {"instances": "data", "solve": True}, 2)]
        )
        long = {"generate": {"recipe": "mrta", "agents": 8, "count": 150}, "learners": ["ucb-ne"]}
        long |= {"parameters": {"rounds": 100_000}, "seeds": 8}
        two = swept(folder, long, 2)
        row("A long sweep, two workers", "one worker", [(two, swept(folder, long, 1))])
        # On its own, a worker draws random numbers on a second core.
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(cores)])
        row("A long sweep, two workers", "one worker on one core", [(two, swept(folder, long, 1))])
        os.sched_setaffinity(0, cores)
