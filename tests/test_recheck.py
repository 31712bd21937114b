import copy
import json
import subprocess
import sys

import pytest

from hsgcheck.recheck.certificate import check_certificate
from tests.support import CASES, ROOT

STORED = {path.stem: json.loads(path.read_text()) for path in sorted(ROOT.glob("proofs/*.json"))}
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def forgeries(genuine):
    def altered(change):
        certificate = copy.deepcopy(genuine)
        change(certificate)
        return certificate

    last = genuine["facts"][-1]
    yield altered(lambda c: c["facts"][-1].update(relation=OPPOSITE[last["relation"]]))
    yield altered(lambda c: c["facts"][-1].update(values=["123456", last["values"][1]]))
    yield altered(lambda c: c["facts"][-1].update(left="__import__('os').getpid()"))
    yield altered(lambda c: c.update(facts=[]))
    yield altered(lambda c: c.update(claim="hsg.lemma-1.singleton-tasks"))
    yield altered(lambda c: c.update(premises=["Trust me."]))
    yield altered(lambda c: c.update(format=2))
    yield altered(lambda c: c.update(opaque=True))
    for field in genuine:
        yield {key: value for key, value in genuine.items() if key != field}
    if genuine["instance"] and genuine["instance"]["kind"] == "hsg":
        yield altered(lambda c: c["instance"].update(coalitions=1))
        yield altered(lambda c: c["instance"].update(tasks=[]))
        yield altered(lambda c: c["instance"]["agents"].pop())
    if genuine["instance"] and genuine["instance"]["kind"] == "swp":
        yield altered(lambda c: [agent.pop("quota", 0) for agent in c["instance"]["agents"]])
        yield altered(lambda c: c["instance"]["agents"].pop())
        growing = [s.bit_count() ** 2 for s in range(2 ** len(genuine["instance"]["items"]))]
        table = {"type": "table", "values": growing}
        yield altered(lambda c: c["instance"]["agents"][0].update(valuation=table))


@pytest.mark.parametrize("id", STORED)
def test_a_certificate_is_valid_until_it_is_tampered_with(id):
    assert check_certificate(STORED[id]).valid
    for forged in forgeries(STORED[id]):
        assert not check_certificate(forged).valid, forged


@pytest.mark.parametrize("id", STORED)
def test_true_but_irrelevant_facts_refute_nothing(id):
    truism = {"left": "1", "relation": "<", "right": "2", "values": ["1", "2"]}
    stable = {"kind": "hsg", "agents": [{"skills": ["a"]}], "tasks": []}
    forged = STORED[id] | {"facts": [truism], "instance": stable, "where": {}}
    assert not check_certificate(forged).valid


def test_exit_statuses(cli, tmp_path):
    assert cli("recheck", ROOT / "proofs").status == 0
    (tmp_path / "forged.json").write_text(json.dumps(STORED["hsg.theorem-2"] | {"premises": []}))
    done = cli("recheck", ROOT / "proofs", tmp_path, "--json")
    assert (done.status, done.json["valid"]) == (1, False)
    assert cli("recheck", CASES).status == cli("recheck", "absent.json").status == 2


def test_a_certificate_serves_as_an_instance(cli):
    assert cli("solve", ROOT / "proofs/hsg.theorem-1.json", "--json").json["pure"]["profiles"] == 0


def test_the_checker_needs_the_standard_library_alone():
    code = (
        "import json, sys; from hsgcheck.recheck.certificate import check_certificate as check;"
        "assert check(json.load(open('proofs/hsg.theorem-2.json'))).valid;"
        "print(*(m for m in sys.modules if m.startswith('hsgcheck.')))"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True, text=True
    )
    assert {name.split(".")[1] for name in done.stdout.split()} == {"recheck"}


def test_an_opaque_certificate_needs_the_claims_code(cli, claims_file):
    file = claims_file("@claim(Games(agents=3))\ndef few(game): return len(game.agents) < 2")
    cli("verify", "--claims", file, "--workers", 1)
    assert cli("recheck", "hsgcheck-report").status == 1
    assert cli("recheck", "hsgcheck-report", "--claims", file).status == 0
    claims_file("@claim(Games(agents=3))\ndef few(game): return len(game.agents) < 3")
    assert cli("recheck", "hsgcheck-report", "--claims", file).status == 1
