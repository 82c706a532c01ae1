"""tests/benchmarks/oracle_honest.py does the same with every large case, and with many seeds."""

import shutil

import pytest
from hypothesis import settings

from refimpl.oracle import OPERATIONS, RemotePort, as_tests, check, reference
from refimpl.oracle.checking import trial_of
from tests.oracle.ports import CPP_SOURCE, PORTS, built, float32_port, float64_port

QUICK = {"examples": settings().max_examples // 2, "small": True}

test_the_reference_keeps_every_invariant = as_tests(reference, **QUICK)


def test_the_float32_port_raises_no_false_alarm():
    report = check(float32_port(), seed=1, **QUICK)
    assert report.named("passed") == list(OPERATIONS), report


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_float32_port_passes_some_of_the_large_cases(name):
    trial = trial_of(float32_port(), OPERATIONS[name], float32=False)
    for case in OPERATIONS[name].large.cases(seed=0)[2::7]:
        assert trial.attempt_large(case) is None


def test_the_same_algorithms_meet_the_tolerance_of_float64():
    report = check(float64_port(), examples=3, small=True)
    assert report, report


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_port_that_reads_only_json_passes_but_is_not_timed():
    with RemotePort(["node", str(PORTS / "port.js")]) as port:
        assert len(check(port, **QUICK).named("passed")) == 5
        [outcome] = check(port, only="split_score", examples=1, bench=True).outcomes
    assert outcome.status == "passed" and outcome.largest["N"] > 65_536
    assert "not timed" in str(outcome)


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_vectorised_port_raises_no_false_alarm(tmp_path):
    with RemotePort(built(tmp_path, CPP_SOURCE)) as port:
        assert len(check(port, examples=3, small=True).named("passed")) == 20
        report = check(port, only=["global_prior", "split_score"], examples=1)
    assert report, report
