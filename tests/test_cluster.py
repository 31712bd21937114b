"""A real Dask scheduler on loopback: the same results and limits, and one line when it fails."""

import json
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

import hsgcheck as h
from tests.misbehaving import CRASHES, FINE, LEARNERS, LOOPS_IN_C, claim_that, sweep_of
from tests.processes import Process, command, contents, is_gone, promptly, wait_until

KILLS_DASKS_WORKER = "os.kill(os.getppid(), signal.SIGKILL); time.sleep(1000)"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def local_cluster(workers, **options):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **local, **options) as running:
        yield running.scheduler_address


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2, scheduler_kwargs={"allowed_failures": 0}) as address:
        yield address


@pytest.fixture
def scheduler():
    """One with no workers, in a process that a test can kill."""
    options = ["--host", "127.0.0.1", "--port", 0, "--scheduler-file", "scheduler.json"]
    options += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with Process("-m", "distributed.cli.dask_scheduler", *options) as run:
        file = Path("scheduler.json")
        run.wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        run.address = json.loads(file.read_text())["address"]
        yield run


def blocks_and_writes_its_pid(file):
    return f"open({str(file)!r}, 'w').write(str(os.getpid())); time.sleep(1000)"


def test_a_cluster_gives_the_same_verdicts_and_witnesses(cli, cluster):
    for arguments in (
        "verify hsg.theorem-1.eq-6 hsg.lemma-2.martingale --effort quick",
        "search optimum-is-stable --agents 3 --count 4",
        "worst price-of-anarchy --agents 3 --skills 2",
    ):
        here = cli(*arguments.split(), "--json", "--workers", 1).json
        assert cli(*arguments.split(), "--json", "--scheduler", cluster).json == here


def test_a_sweep_loses_the_same_row_as_on_this_machine(cluster):
    Path("learners.py").write_text(LEARNERS)
    there = h.sweep(sweep_of("Dies"), "there", code="learners.py", scheduler=cluster)
    here = h.sweep(sweep_of("Dies"), "here", code="learners.py", workers=1)
    assert (there.errors, there.table.read_text()) == (1, here.table.read_text())


def test_ctrl_c_ends_the_work_on_the_cluster_too(claims_file, cluster, tmp_path):
    pid = tmp_path / "pid"
    file = claims_file(FINE + claim_that(blocks_and_writes_its_pid(pid)))
    with command("verify", "--claims", file, "--scheduler", cluster, "--json") as run:
        run.wait_for_line("checked fine")
        working = psutil.Process(int(run.wait_for(lambda: pid.exists() and pid.read_text())))
        assert run.ctrl_c() == 130
    assert [entry["verdict"] for entry in run.json["claims"]] == ["verified", "inconclusive"]
    wait_until(lambda: is_gone(working))


def test_each_claim_has_its_limit_and_a_death_costs_one_claim(claims_file, cluster):
    file = claims_file(claim_that(LOOPS_IN_C, "loops") + claim_that(CRASHES, "crashes") + FINE)
    with promptly(30):
        done = h.verify(claims=file, scheduler=cluster, time_limit=1)
    assert [result.verdict for result in done.claims] == ["inconclusive", "error", "verified"]
    assert "time limit of 1 s" in done["loops"].scope
    assert "Segmentation fault" in done["crashes"].error


def test_a_task_that_takes_dasks_worker_with_it_costs_one_claim(claims_file, cluster):
    beside_it = "".join(claim_that("time.sleep(0.3)", name) for name in "abc")
    file = claims_file(claim_that(KILLS_DASKS_WORKER) + beside_it)
    done = h.verify(claims=file, scheduler=cluster)
    assert [result.verdict for result in done.claims] == ["error", *["verified"] * 3]
    assert "Dask worker" in done["bad"].error


@pytest.mark.parametrize(
    "arguments",
    [
        "verify hsg.example-1 hsg.definition-2",
        "search optimum-is-stable",
        "sweep spec.json --out out",
    ],
)
def test_a_cluster_with_no_workers_gets_one_line_within_the_limit(cli, arguments):
    spec = {"kind": "sweep", "generate": {"recipe": "mrta", "agents": 2}, "solve": True}
    Path("spec.json").write_text(json.dumps(spec))
    with local_cluster(0) as address, promptly():
        done = cli(*arguments.split(), "--scheduler", address, "--time-limit", 0.5)
    (line,) = done.err.splitlines()
    assert (done.status, f"scheduler {address}: it has no workers" in line) == (2, True)
    assert list(contents(".")) == ["spec.json"]


def test_a_lost_scheduler_gets_one_line_and_what_was_finished_is_kept(
    claims_file, scheduler, tmp_path
):
    file = claims_file(FINE + claim_that(blocks_and_writes_its_pid(tmp_path / "pid")))
    options = ["--host", "127.0.0.1", "--nthreads", 3, "--no-nanny", "--no-dashboard"]
    options += ["--dashboard-address", "127.0.0.1:0"]

    def tasks_done(dask_worker):
        return dask_worker.state.executed_count

    there = ["--scheduler", scheduler.address, "--out"]
    many = ["--agents", 8, "--skills", 4, "--count", 100_000]
    with (
        Process("-m", "distributed.cli.dask_worker", scheduler.address, *options),
        command("verify", "--claims", file, *there, "out") as verify,
        command("search", "optimum-is-stable", *many, *there, "found") as search,
    ):
        verify.wait_for_line("checked fine")
        with Client(scheduler.address, set_as_default=False) as client:
            # The first counterexample takes far fewer tasks.
            search.wait_for(lambda: sum(client.run(tasks_done).values()) > 150)
        scheduler.popen.kill()
        assert verify.finish() == search.finish() == 2
    lost = f"error: scheduler {scheduler.address}: the connection was lost"
    assert (verify.err.splitlines(), search.err.splitlines()) == (["checked fine", lost], [lost])
    assert "fine" in Path("out/report.md").read_text()
    assert Path("found/certificate.json").is_file()
