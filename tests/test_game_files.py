import json

import pytest
from hypothesis import given

import hsgcheck as h
from hsgcheck.testing import games
from tests.support import CASES, case

CHASE = (
    '{"kind": "hsg", "coalitions": 2,\n"agents": [{"skills": ["a"]}, {"skills": ["a", "b"]}],\n'
    '"tasks": [{"skills": ["a", "b"], "value": 1}]}'
)


@given(game=games())
def test_a_saved_game_loads_as_itself(tmp_path_factory, game):
    path = tmp_path_factory.mktemp("games") / "game.json"
    h.save(game, path)
    assert h.load(path) == game


@pytest.mark.parametrize(
    "data",
    [
        CHASE.encode("utf-8-sig"),
        CHASE.encode("utf-16"),
        CHASE.replace("\n", "\r\n").encode(),
        CHASE.replace('"kind": "hsg"', '"Kind ": " HSG"').encode(),
        CHASE.replace('"value": 1', '"value": " 10e-1 "').encode(),
        CHASE.replace('"coalitions": 2', '"format": 1, "coalitions": "2"').encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "game.json").write_bytes(data)
    assert h.load(tmp_path / "game.json") == h.Game([["a"], ["a", "b"]], [(["a", "b"], 1)], 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"value": 1', '"value": -1', "tasks[0].value"),
        ('"value": 1', '"value": NaN', "tasks[0].value"),
        ('"value": 1', '"value": "0,5"', "comma"),
        ('"value": 1', '"value": 0,5', "comma"),
        ('"value": 1', '"value": 1e999999999', "digits"),
        ('"value": 1', '"value": true', "tasks[0].value"),
        ('"value": 1', '"vaule": 1', "did you mean 'value'"),
        ('"value": 1', '"value": 1, "value": 2', "twice"),
        ('["a"]', "[]", "agents[0].skills"),
        ('["a"]', '["A"]', "differ only in case"),
        ('"coalitions": 2', '"coalitions": 1e9', "coalitions"),
        ('"coalitions": 2', '"format": 2', "newer"),
        ("}]}", "}", "ends too soon"),
        ('["a"]', "[" * 100_000, "nested"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_files_name_the_field(cli, tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text(CHASE.replace(old, new))
    done = cli("solve", "bad.json")
    assert (done.status, done.out) == (2, "")
    assert "bad.json" in done.err
    assert message in done.err


def test_mrta_files_say_what_was_assumed(cli):
    file = CASES / "mrta-format.json"
    assert "its duration" in cli("solve", file).out
    game, raw = case("mrta-format"), json.loads(file.read_text())
    assert [task.value for task in game.tasks] == raw["T_e"][1:-1]
    assert [len(agent.skills) for agent in game.agents] == [sum(row) for row in raw["Q"]]
    assert {task.value for task in h.load(file, unit_values=True).tasks} == {1}


def test_gap_reads_a_profile_typed_or_in_a_file(cli, tmp_path):
    (tmp_path / "x.json").write_text('[[0.5, "1/2"], 1]')
    typed = cli("gap", CASES / "example-1.json", "--profile", "[0,1,1,1]", "--json").json
    assert typed["utilities"] == ["0", "27/2", "15/2", "9"]
    stored = cli("gap", CASES / "chase.json", "--profile", "x.json", "--json").json
    assert (stored["gap"], stored["nash_conv"]) == ("1/8", "1/8")


@pytest.mark.parametrize("profile", ["[0]", "[0, 2]", "[0, [0.5, 0.4]]", "[0, [2, -1]]", "{}", "x"])
def test_gap_refuses_bad_profiles(cli, profile):
    done = cli("gap", CASES / "chase.json", "--profile", profile)
    assert done.status == 2
    assert "--profile" in done.err
