"""The command around the claims: its files, its exit status, and claims that misbehave."""

import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from hsgcheck.report.pages import report_files
from tests import processes

FINE = "@claim(Numbers(x=[1]))\ndef fine(x): return x > 0\n"
SOME = ["hsg.theorem-1.eq-6", "hsg.lemma-2.martingale", "--effort", "quick"]


def verdicts(done):
    return {entry["id"]: entry["verdict"] for entry in done.json["claims"]}


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def test_the_seed_alone_decides_the_files(cli):
    done = cli("verify", *SOME, "--out", "one", "--workers", 1, "--json")
    cli("verify", *SOME, "--out", "two", "--workers", 2)
    assert contents("one") == contents("two")
    assert done.json == json.loads(Path("one/results.json").read_text())
    assert report_files(done.json)["report.html"] == Path("one/report.html").read_text()
    assert cli("verify", *SOME, "--seed", 1, "--json").json["claims"] != done.json["claims"]


@pytest.mark.parametrize(
    "name", ["report.md", "certificates/hsg.definition-2.json", "certificates"]
)
def test_other_peoples_files_are_never_replaced(cli, name):
    Path("out", name).parent.mkdir(parents=True)
    Path("out", name).write_text("mine")
    done = cli("verify", "hsg.definition-2", "--out", "out")
    assert (done.status, name in done.err) == (2, True)
    assert contents("out") == {Path(name): b"mine"}


def test_a_second_run_replaces_only_its_own_files(cli):
    command = ["verify", "--out", "out", "--workers", 1]
    cli(*command, "hsg.definition-2", "hsg.delta-direction")
    Path("out/figures/mine.svg").write_text("mine")
    assert cli(*command, "hsg.definition-2", "--set", "coalitions=1").status == 0
    kept = {str(path) for path in contents("out") if path.parent.name}
    assert kept == {
        "figures/mine.svg",
        "figures/hsg.delta-direction-1.svg",
        "certificates/hsg.delta-direction.json",
    }
    Path("out/report.md").write_text("my notes")
    assert cli(*command, "hsg.definition-2").status == 2
    assert Path("out/report.md").read_text() == "my notes"


def test_expect_fails_on_a_changed_verdict_and_keeps_its_file(cli):
    command = ["verify", "hsg.example-1", "--expect", "hsgcheck-report/results.json"]
    cli(*command[:2])
    before = contents("hsgcheck-report")
    assert cli(*command).status == 0
    done = cli(*command, "--set", "under_x=0,0,0,0")
    assert (done.status, "expected verified, got refuted" in done.err) == (1, True)
    assert contents("hsgcheck-report") == before


@pytest.mark.parametrize(
    "arguments",
    [
        "hsg.nothing",
        "--effort all",
        "--set nothing=1",
        "--set epsilon",
        "hsg.theorem-1 --set epsilon=x",
        "--seed -1",
        "--workers 0",
        "--expect absent.json",
        "--claims absent.py",
        "--time-limit 0",
    ],
)
def test_bad_options_write_nothing(cli, arguments):
    assert cli("verify", *arguments.split()).status == 2
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("body", "workers", "verdict"),
    [
        ("return 1 / 0", 1, "error"),
        ("return 1 / 0", 2, "error"),
        ("print('noise'); raise SystemExit", 2, "error"),
        ("import os; os._exit(1)", 2, "error"),
        ("return None", 1, "error"),
        ("[None for _ in iter(int, 1) if False]", 1, "inconclusive"),
    ],
)
def test_a_claim_that_misbehaves_leaves_the_others_whole(cli, claims_file, body, workers, verdict):
    file = claims_file(f"@claim(Games(agents=2))\ndef bad(game): {body}\n{FINE}")
    limit = 1 if verdict == "inconclusive" else 60
    done = cli("verify", "--claims", file, "--workers", workers, "--time-limit", limit, "--json")
    assert verdicts(done) == {"bad": verdict, "fine": "verified"}
    assert done.status == (verdict == "error")
    assert "1 / 0" not in body or "(mine.py, line 4)" in done.err


@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_reports_what_was_covered(tmp_path, claims_file, workers):
    slow = (
        "@claim(Games(agents=3))\ndef slow(game):\n"
        "    if len(game.agents) == 3:\n"
        "        print('waiting', flush=True); [None for _ in iter(int, 1) if False]\n"
        "    return game.max_utility >= 0\n"
    )
    options = ["--json", "--workers", workers, "--out", tmp_path / "hsgcheck-report"]
    with processes.command("verify", "--claims", claims_file(FINE + slow), *options) as run:
        run.wait_for(lambda: "waiting" in run.err)
        status = run.ctrl_c()
    last = run.json["claims"][-1]
    assert (status, last["verdict"]) == (130, "inconclusive")
    assert last["checked"] > 0
    assert (tmp_path / "hsgcheck-report/report.html").is_file()


def test_users_text_stays_text(cli, claims_file):
    file = claims_file(
        'game = Game([Agent({"<b>"}, "a|b"), Agent({"<b>"}, "$x_1$")], [(["<b>"], 1)])\n'
        "plot = Plot('$<b>', '', '', [Series('_a$', [1], [1])])\n"
        "@claim(Instances(game), measure=lambda _: [plot])\n"
        'def odd(game):\n    """<b>|*x*\n\n    <script>$a<b \\\\text{<b>}$ ![x](y)"""\n'
        "    return game.max_utility < 0\n"
    )
    assert verdicts(cli("verify", "--claims", file, "--json")) == {"odd": "refuted"}
    page = Path("hsgcheck-report/report.html").read_text()
    markdown = Path("hsgcheck-report/report.md").read_text()
    for html in (page, MarkdownIt("commonmark").enable("table").render(markdown)):
        assert "<b>" not in html
        assert "<script" not in html
        assert 'src="y"' not in html
        assert all(text in html for text in ("<td>a|b</td>", "<td>$x_1$</td>", "&lt;b&gt;|*x*"))


def test_claims_lists_statements_and_settings(cli):
    listed = cli("claims", "--json").json["claims"]
    assert all(entry["statement"] for entry in listed)
    assert "epsilon=1/10" in cli("claims", "hsg.theorem-1.eq-6").out
