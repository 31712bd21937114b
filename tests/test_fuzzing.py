"""Whatever is done to a file, it gives an instance or a message, and recheck is not fooled."""

import copy
import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hsgcheck as h
from hsgcheck.checking.registry import instance_document, read_instance
from hsgcheck.formats.documents import parse_json
from hsgcheck.formats.instances import read_with_notes
from hsgcheck.models.welfare.generate import FAMILIES
from hsgcheck.papers import built_in_claims
from hsgcheck.recheck.certificate import check_certificate
from hsgcheck.sweeps.spec import read_spec
from tests.support import CASES, ROOT, checked

INSTANCES = [json.loads((CASES / f"{n}.json").read_text()) for n in ("example-1", "mrta-format")]
INSTANCES += [instance_document(h.random_problem(2, 2, family, (1, 2))) for family in FAMILIES]
CERTIFICATES = {
    path.stem: json.loads(path.read_text()) for path in sorted(ROOT.glob("proofs/*.json"))
}
ODD = [
    None,
    True,
    0,
    1,
    2,
    -1,
    0.5,
    10**30,
    1e308,
    "",
    " ",
    "a",
    "A",
    "1/0",
    "1e999999",
    "0,5",
    "nan",
]
ODD += [[], {}, [[]], ["a", "a"], [None], {"a": 1}, "\ud800", "<b>"]


def places(node, path=()):
    children = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def changed(document, path, value):
    """`value` is put there, or with ... the entry is removed."""
    node = altered = copy.deepcopy(document)
    for key in path[:-1]:
        node = node[key]
    if value is ...:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return altered


def as_read(document):
    return parse_json(json.dumps(document))


@pytest.mark.parametrize("document", INSTANCES, ids=range(len(INSTANCES)))
def test_any_field_of_an_instance_may_be_anything(document):
    for path in places(document):
        for value in (*ODD, ...) if path[0] not in ("T_t", "task_locations") else ():
            with suppress(h.InputError):
                instance, _ = read_with_notes(as_read(changed(document, path, value)), False)
                assert read_instance(instance_document(instance)) == instance
                assert h.optimum(instance).complete
                h.to_text(instance).encode()


@settings(max_examples=300)
@given(st.sampled_from(INSTANCES + list(CERTIFICATES.values())), st.data())
def test_any_bytes_may_be_damaged(document, data):
    text = json.dumps(document).encode()
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, start + 20) | st.just(len(text)))
    with suppress(h.InputError):
        damaged = parse_json(text[:start] + data.draw(st.binary(max_size=4)) + text[end:])
        assert check_certificate(damaged).valid in (False, "facts" in document)
        assert read_with_notes(damaged, False)[0].agents


def test_any_field_of_a_spec_may_be_anything():
    document = json.loads((ROOT / "examples/figure-3.json").read_text()) | {
        "seeds": [1],
        "instances": ".",
    }

    def accepted(path, value):
        try:
            spec = read_spec(as_read(changed(document, path, value)), ROOT)
        except h.InputError:
            return False
        assert spec.sources
        assert spec.seeds
        assert spec.solve or spec.variants
        return True

    found = {
        path: [value for value in (*ODD, ...) if accepted(path, value)] for path in places(document)
    }
    assert found["kind",] == []
    assert found["solve",] == [True, ...]
    assert found["seeds", 0] == [0, 1, 2]
    assert found["generate", "count"] == [1, 2, ...]


@pytest.mark.parametrize("id", CERTIFICATES)
def test_an_altered_certificate_is_valid_only_if_the_claim_still_fails(id):
    """The claim's own code is the judge of whatever the independent checker accepts."""
    genuine, (claim,) = CERTIFICATES[id], (c for c in built_in_claims() if c.id == id)
    for path in places(genuine):
        for value in (None, 0, 1, 2, -1, "1/1000", "x", [], ["a"], ...):
            forged = changed(genuine, path, value)
            finding = check_certificate(forged)
            if not (finding.valid and finding.reason.startswith("it settles")):
                continue
            assert forged["claim"] == id
            assert forged["premises"] == genuine["premises"]
            if path[0] == "instance" and forged != genuine:
                alone = replace(
                    claim,
                    id="again",
                    domain=h.Instances(read_instance(forged["instance"])),
                    measure=None,
                    proof=None,
                )
                assert checked(alone).verdict == ("proved" if claim.existence else "refuted"), (
                    path,
                    value,
                )


@pytest.mark.parametrize(
    ("document", "field"),
    [
        ({"kind": "hsg", "agents": [{"skills": ["a"]}] * 10**6, "tasks": []}, "agents"),
        ({"kind": "swp", "items": ["A"] * 10**6, "agents": []}, "items"),
        ({"Q": [[1]] * 10**6, "R": [[0]], "T_e": [0]}, "Q"),
    ],
)
def test_absurd_sizes_are_refused_before_they_are_read(document, field):
    with pytest.raises(h.InputError, match=f"{field}: it is past the limit"):
        read_with_notes(document, False)
