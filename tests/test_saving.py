"""Results are only added to or replaced by finished ones, and files appear whole or not at all."""

import json
import resource
import shutil
import signal
from pathlib import Path

import pytest

import hsgcheck as h
from tests.misbehaving import BLOCKS, FINE, LOOPS_IN_C, claim_that
from tests.processes import command, contents, is_gone, wait_until
from tests.support import CASES, ROOT

RELEASED = ROOT / "tests" / "release-0.1.0"  # written by the first release
QUICK = ["--out", "out", "--workers", 1]
FALSE = "@claim(Numbers(x=[1]))\ndef false(x): return x < 0\n"
SOLVE_ALL = {"kind": "sweep", "instances": "data", "solve": True}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(folder="out"):
    return {c["id"]: c for c in json.loads(Path(folder, "results.json").read_text())["claims"]}


def test_one_claim_is_updated_and_the_others_keep_their_own_run():
    everything = ["hsg.definition-2", "hsg.delta-direction", "hsg.example-1"]
    h.verify(everything, out="out", seed=3, effort="quick", workers=1)
    before, files = stored(), contents("out")
    h.verify("hsg.definition-2", out="out")
    after = stored()
    assert list(after) == list(before)
    assert [(c["seed"], c["effort"]) for c in map(after.get, everything)] == [
        (0, "standard"),
        (3, "quick"),
        (3, "quick"),
    ]
    assert after["hsg.delta-direction"] == before["hsg.delta-direction"]
    for name in ("figures/hsg.delta-direction-1.svg", "certificates/hsg.delta-direction.json"):
        assert contents("out")[name] == files[name]
    assert all(id in Path("out/report.html").read_text() for id in everything)
    page = Path("out/report.md").read_text()
    assert "verify hsg.example-1 --out rerun --effort quick --seed 3\n" in page
    assert "verify hsg.definition-2 --out rerun\n" in page
    assert page.count("quick effort, seed 3") == 2


def test_a_report_of_the_first_release_is_updated():
    shutil.copytree(RELEASED / "report", "out")
    before = stored()["hsg.definition-2"]
    h.verify("hsg.example-1", out="out")
    after = stored()
    assert set(after) == {"hsg.definition-2", "hsg.example-1"}
    assert after["hsg.definition-2"].items() >= (before | {"seed": 5, "effort": "quick"}).items()
    assert Path("out", before["certificate"]).is_file()


def test_built_in_and_own_claims_share_a_report_and_its_expectations(cli, claims_file):
    own = ["verify", "--claims", claims_file(FINE), *QUICK]
    h.verify("hsg.example-1", out="out")
    cli(*own)
    assert list(stored()) == ["hsg.example-1", "fine"]
    assert cli(*own, "--expect", "out/results.json").status == 0
    claims_file(FALSE)
    assert (
        "fine: expected verified, got no such claim"
        in cli(*own, "--expect", "out/results.json").err
    )


@pytest.mark.parametrize("ending", ["Ctrl-C", "time limit", "death"])
def test_a_run_that_is_cut_short_replaces_no_finished_result(claims_file, ending):
    file = claims_file(FALSE + FINE)
    h.verify(claims=file, out="out", workers=1)
    before = contents("out")
    claims_file(claim_that("os._exit(3)" if ending == "death" else BLOCKS, "false") + FINE)
    limit = 0.2 if ending == "time limit" else 500
    with command("verify", "--claims", file, *QUICK, "--time-limit", limit) as run:
        if ending == "Ctrl-C":
            run.wait_for_line("waiting")
            assert run.ctrl_c() == 130
            assert "interrupted: cut short: false, fine." in run.err
        assert run.finish() == {"Ctrl-C": 130, "time limit": 0, "death": 1}[ending]
    assert "false: it did not finish, so the report keeps its earlier result" in run.err
    assert contents("out") == before
    assert "certificates/false.json" in before


def test_each_claim_is_saved_as_it_ends_and_workers_end_with_their_parent(claims_file):
    file = claims_file(FALSE + claim_that(f"print('waiting', flush=True); {LOOPS_IN_C}"))
    with command("verify", "--claims", file, *QUICK) as run:
        run.wait_for_line("checked false")
        run.wait_for_line("waiting")
        workers = run.workers
        run.popen.send_signal(signal.SIGKILL)
        assert workers
        wait_until(lambda: all(map(is_gone, workers)))
    assert stored()["false"]["verdict"] == "refuted"
    assert Path("out/certificates/false.json").is_file()
    Path("out/.hsgcheck-left-by-a-kill.partial").touch()
    h.verify(claims=claims_file(FINE), out="out")
    assert list(stored()) == ["false", "fine"]
    assert not list(Path("out").glob("*.partial"))


def test_a_plot_that_cannot_be_drawn_costs_only_its_claim(claims_file):
    file = claims_file(
        "plot = Plot('', '', '', [Series('uneven', [1, 2], [1])])\n"
        f"@claim(Numbers(x=[1]), measure=lambda _: [plot])\ndef bad(x): return True\n{FINE}"
    )
    h.verify(claims=file, out="out", workers=1)
    assert [entry["verdict"] for entry in stored().values()] == ["error", "verified"]


def test_two_runs_at_once_both_end_up_in_the_report(claims_file):
    waits = "print('waiting', flush=True)\n    while not os.path.exists('go'): time.sleep(0.01)"
    with command("verify", "--claims", claims_file(claim_that(waits, "slow")), *QUICK) as run:
        run.wait_for_line("waiting")
        h.verify("hsg.example-1", out="out")
        Path("go").touch()
        assert run.finish() == 0
    assert list(stored()) == ["hsg.example-1", "slow"]


def test_a_sweep_of_an_emptied_folder_touches_nothing(cli):
    Path("data").mkdir()
    shutil.copy(CASES / "twins.json", "data")
    Path("spec.json").write_text(json.dumps(SOLVE_ALL))
    assert cli("sweep", "spec.json", *QUICK).status == 0
    before = contents("out")
    Path("data/twins.json").write_text('{"makespan": 1}')
    for _ in ("with only a schedule", "with nothing"):
        done = cli("sweep", "spec.json", *QUICK)
        assert (done.status, "no instance file" in done.err) == (2, True)
        assert contents("out") == before
        Path("data/twins.json").unlink(missing_ok=True)


def test_a_sweeps_finished_work_outlives_a_file_that_comes_and_goes():
    Path("data").mkdir()
    shutil.copy(CASES / "twins.json", "data/b.json")
    first = h.sweep(SOLVE_ALL, "out", workers=1).table.read_text()
    Path("data/b.json").rename("away.json")
    shutil.copy(CASES / "chase.json", "data/a.json")
    assert h.sweep(SOLVE_ALL, "out", workers=1).resumed == 0
    Path("away.json").rename("data/b.json")
    done = h.sweep(SOLVE_ALL, "out", workers=1)
    assert (done.resumed, done.table.read_text().splitlines()[-1]) == (2, first.splitlines()[-1])


def test_a_sweep_of_the_first_release_resumes():
    shutil.copytree(RELEASED / "sweep", "out")
    table = Path("out/results.csv").read_text()
    journal = Path("out/.hsgcheck-journal")
    *whole, last = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(whole) + last[:20])
    done = h.sweep(RELEASED / "spec.json", "out", workers=1)
    assert done.resumed == done.rows - json.loads(last)["tasks"] > 1
    assert done.table.read_text() == table


@pytest.mark.parametrize(
    "arguments",
    [
        "verify --claims mine.py --out PLACE",
        "sweep spec.json --code mine.py --out PLACE",
        "search optimum-is-stable --agents 9 --skills 5 --count 1000 --out PLACE",
        "worst price-of-anarchy --agents 9 --skills 5 --out PLACE/worst.json",
        "worst greedy-ratio --agents 4 --items 8 --out PLACE/worst.json",
        "simulate twins.json --learner mine.py:works --trace PLACE/trace.csv",
        "check-learner mine.py:works --out PLACE",
        "check-learner mine.py:works --save-baseline PLACE/baseline.json",
        "generate game --out PLACE",
    ],
)
@pytest.mark.parametrize("place", ["twins.json/below-a-file", "/proc/not-even-for-root"])
def test_a_destination_is_checked_before_the_work(cli, claims_file, arguments, place):
    works = "open('worked', 'w')"
    claims_file(f"{claim_that(works)}def works(setting, rng): {works}\n")
    shutil.copy(CASES / "twins.json", ".")
    spec = {"kind": "sweep", "instances": "twins.json", "learners": ["works"]}
    Path("spec.json").write_text(json.dumps(spec))
    before = contents(".")
    done = cli(*arguments.replace("PLACE", place).split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert done.err.startswith(f"error: {place.removesuffix('/below-a-file')}")
    assert contents(".") == before


def on_a_full_disk(size, *arguments):
    """The system refuses to write past `size` bytes of any file, just as if the disk had filled."""
    with command(*arguments, limits={resource.RLIMIT_FSIZE: size}) as run:
        assert run.finish() == 2
    (line,) = (line for line in run.err.splitlines() if not line.startswith("checked"))
    assert "cannot write it: File too large" in line
    assert not list(Path().rglob("*.partial"))


def test_a_full_disk_leaves_no_cut_file_to_block_the_rerun(cli):
    for arguments in (
        ["generate", "game", "--tasks", 50, "--out", "new"],
        ["simulate", CASES / "twins.json", "--trace", "new/trace.csv"],
    ):
        assert cli(*arguments).status == 0  # which also fills the compile cache
        shutil.rmtree("new")
        on_a_full_disk(1000, *arguments)
        assert contents("new") == {}
        assert cli(*arguments).status == 0
        shutil.rmtree("new")


def test_a_full_disk_leaves_the_report_as_it_was(claims_file):
    h.verify("hsg.definition-2", out="out")
    before = contents("out")
    on_a_full_disk(1500, "verify", "--claims", claims_file(FALSE), *QUICK)
    assert contents("out") == before


def test_a_sweep_resumes_after_a_full_disk():
    spec = {
        "kind": "sweep",
        "generate": {"recipe": "mrta", "agents": 2, "count": 60},
        "solve": True,
    }
    Path("spec.json").write_text(json.dumps(spec))
    on_a_full_disk(2000, "sweep", "spec.json", *QUICK)
    assert not Path("out/results.csv").exists()
    done = h.sweep(spec, "out", workers=1)
    assert 0 < done.resumed < 60
    assert done.table.read_text() == h.sweep(spec, "whole", workers=1).table.read_text()


def test_output_to_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full, command("generate", "game", stdout=full) as run:
        assert run.finish() == 2
    assert run.err == "error: cannot write the output: No space left on device\n"


def test_save_replaces_a_file_whole_and_keeps_its_link_and_mode():
    Path("real.json").write_text("old")
    Path("real.json").chmod(0o600)
    Path("link.json").symlink_to("real.json")
    with Path("real.json").open() as reader:
        h.save(game := h.random_game(3, 2, 2), "link.json")
        assert reader.read() == "old"
    assert (h.load("real.json"), Path("real.json").stat().st_mode & 0o777) == (game, 0o600)
    assert Path("link.json").is_symlink()
