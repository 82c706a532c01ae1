import json
import re
import sys
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest

from refimpl.oracle import OPERATIONS, check, reference, trial
from refimpl.oracle.compare import Judged, Mismatch
from refimpl.oracle.encoding import VERSION, decode, decode_arguments
from refimpl.oracle.operation import Case
from refimpl.oracle.operations import features
from tests.oracle.ports import PORTS

FROZEN = (files("refimpl.oracle") / "vectors" / f"v{VERSION}.jsonl").read_bytes()
VECTORS = [json.loads(line) for line in FROZEN.splitlines()]
SINCE_V1 = {row.name for row in features.ROWS} | {"candidate_scores"}


def first_edge(name):
    return next(iter(OPERATIONS[name].edge_cases.values()))


def test_the_table_covers_all_35_numbered_items():
    counts = {"SCRF eq.": 12, "Structured eq.": 14, "RF2 eq.": 6}
    counts |= {"RF2 theorem": 1, "RF2 proposition": 2}
    items = {f"{kind} {n + 1}" for kind, count in counts.items() for n in range(count)}
    assert len(items) == 35
    assert {item for row in OPERATIONS.values() for item in row.equations} == items


@pytest.mark.parametrize("name", [name for name in OPERATIONS if name != "run_chains"])
def test_the_reference_runs_the_functions_tagged_with_its_equations(name):
    docstrings, arguments, before = set(), first_edge(name), sys.getprofile()

    def note(frame, event, _):
        if event == "call":
            docstrings.add(getattr(frame.f_globals.get(frame.f_code.co_name), "__doc__", None))

    sys.setprofile(note)
    try:
        getattr(reference, name)(*arguments.values())
    finally:
        sys.setprofile(before)
    for item in OPERATIONS[name].equations:
        assert f"[{item}]" in "".join(map(str, docstrings))


def test_the_manual_gives_every_signature():
    page = (PORTS.parent / "oracle.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| `([^`]*)` \| `([^`]*)` \|", page, re.MULTILINE)
    assert rows == [(row.name, row.takes, row.gives) for row in OPERATIONS.values()]


@pytest.mark.parametrize(
    ("name", "invariant"),
    [(row.name, law) for row in OPERATIONS.values() for law in row.invariants],
)
def test_each_invariant_can_fail(name, invariant):
    rng = np.random.default_rng(0)
    with pytest.raises(Mismatch):
        for arguments in [*OPERATIONS[name].edge_cases.values()] * 10:

            def noise(arguments=arguments, **changes):
                return np.asarray(
                    rng.normal(size=OPERATIONS[name].result_shape(arguments | changes))
                )

            invariant(noise, Case(**arguments))


def test_a_failure_names_the_invariant_that_it_breaks():
    port = SimpleNamespace(information_gain=lambda *sides: -reference.information_gain(*sides))
    assert 'breaks "information gain is never negative"' in str(check(port))


def test_a_failure_is_shrunk(monkeypatch):
    def level_edges(edges):
        return edges[:3].any(axis=0)

    monkeypatch.setattr(trial, "SHRINK_SECONDS", 60)
    [outcome] = check(SimpleNamespace(level_edges=level_edges), only="level_edges").outcomes
    assert outcome.failure.arguments["edges"].size <= 20
    assert outcome.failure.arguments["edges"].sum() == 1


def test_the_returned_type_sets_the_tolerance():
    def rounded(dtype):
        return SimpleNamespace(
            tree_edges=lambda x: np.float32(reference.tree_edges(x)).astype(dtype)
        )

    assert check(rounded(np.float32), examples=5, small=True)
    assert "close enough for float32" in str(check(rounded(np.float64), examples=5))
    assert check(rounded(np.float64), examples=5, small=True, float32=True)
    assert not check(rounded(np.float16), examples=5)


def holds(vector):
    arguments, result = decode_arguments(vector["arguments"]), decode(vector["result"])
    got = np.asarray(getattr(reference, vector["operation"])(*arguments.values()))
    assert got.shape == result.shape[vector["rule"] == "one_of" :]
    if vector["rule"] == "one_of":
        return got.tolist() in result.tolist()
    if vector["rule"] == "partition":
        return len(set(got)) == len(set(result)) == len(set(zip(got, result)))
    tolerance = decode(vector["tolerance"]["float64"])
    return ((result - tolerance <= got) & (got <= result + tolerance)).all()


def test_the_code_keeps_to_the_frozen_vectors():
    assert [vector["id"] for vector in VECTORS if not holds(vector)] == []


def test_the_vectors_hold_every_edge_case_that_has_a_listable_answer():
    frozen = {(vector["operation"], vector["probes"]) for vector in VECTORS}
    for name, row in OPERATIONS.items():
        if name not in SINCE_V1 and not isinstance(row.rule(first_edge(name)), Judged):
            assert {(name, probe) for probe in row.edges} <= frozen
    assert len(FROZEN) < 1_000_000
