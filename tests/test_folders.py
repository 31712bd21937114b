"""Commands that take a folder name each file that they pass over, unless they know what it is."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import hsgcheck as h
from tests.support import CASES

INSTANCES = ["data/good.json", "data/linked/far.json"]
PASSED_OVER = {
    "data/.secret.json": "hidden",
    "data/broken.json": "broken link",
    "data/game.jsno": "does not end in .json",
    "data/list.json": "not an object",
    "data/loop": "twice",
    "data/lower-case.json": "Q, R and T_e",
    "data/misspelt.json": "'hgs'",
    "data/no-kind.json": 'no key "kind"',
    "data/pipe.json": "no ordinary file",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("elsewhere").mkdir()
    for name in ("data/good.json", "data/game.jsno", "data/.secret.json", "elsewhere/far.json"):
        shutil.copy(CASES / "twins.json", name)
    for link, target in (("linked", "../elsewhere"), ("loop", "."), ("broken.json", "absent")):
        Path("data", link).symlink_to(target)
    os.mkfifo("data/pipe.json")
    documents = {
        "list": [1],
        "lower-case": json.loads((CASES / "mrta-format.json").read_text().lower()),
        "misspelt": {"kind": "hgs", "agnets": []},
        "no-kind": {"knid": "hsg", "agnets": []},
        "schedule": {"makespan": 1, "robot_schedules": {}},
        "spec": {"kind": "sweep", "instances": ".", "solve": True},
        "results": {"kind": "results", "claims": []},
    }
    for name, document in documents.items():
        Path(f"data/{name}.json").write_text(json.dumps(document))


def assert_all_are_named(lines):
    named = [re.fullmatch("passed over (.*?): (.*)", line).groups() for line in lines]
    assert sorted(name for name, _ in named) == list(PASSED_OVER)
    assert all(PASSED_OVER[name] in reason for name, reason in named)


def test_a_command_on_a_folder(cli):
    done = cli("solve", "data", "--json")
    assert (done.status, [entry["file"] for entry in done.json["instances"]]) == (0, INSTANCES)
    assert_all_are_named(done.err.splitlines())


def test_load_all_warns():
    with pytest.warns(UserWarning, match="passed over") as warned:
        assert len(list(h.load_all("data"))) == len(INSTANCES)
    assert_all_are_named(str(warning.message) for warning in warned)


def test_a_sweep_names_them_again_when_it_resumes_and_knows_its_own_output(cli):
    Path("spec.json").write_text(
        '{"kind": "sweep", "instances": "data", "solve": true, "seeds": 2}'
    )
    for _ in range(2):
        done = cli("sweep", "spec.json", "--out", "data/out", "--workers", 1, "--json")
        assert (done.status, done.json["rows"]) == (0, len(INSTANCES))
        assert_all_are_named(done.err.splitlines())


def test_recheck_names_them_and_survives_a_claim_that_dies(cli, claims_file):
    false = "@claim(Numbers(x=[1]))\ndef {}(x): return {}\n".format
    h.verify(claims=claims_file(false("a", False) + false("b", False)), out="out", workers=1)
    Path("out/misspelt.json").write_text('{"kind": "certficate"}')
    file = claims_file(false("a", "__import__('os')._exit(7)") + false("b", False))
    done = cli("recheck", "out", "--claims", file, "--json")
    dies, fine = done.json["certificates"]
    assert (dies["valid"], "exit status 7" in dies["reason"], fine["valid"]) == (False, True, True)
    assert done.err == 'passed over out/misspelt.json: it does not have "kind": "certificate"\n'
