import re
from types import SimpleNamespace

import numpy as np
import pytest

from refimpl.errors import InputError
from refimpl.oracle import OPERATIONS, check, reference, trial
from refimpl.oracle.large.cases import LargeCase
from refimpl.oracle.large.values import faint_terms
from refimpl.oracle.replaying import replay_large
from tests.oracle.large_faults import IN_CPP, IN_PYTHON
from tests.oracle.ports import CPP_SOURCE, edited, float32_port

SAMPLE = {
    ("route", "at most 64 steps"),
    ("split_response", "a grid of 65,536 threads"),
    ("class_variance", "uncentred float32 sums"),
    ("split_score", "one accumulator"),
    ("coherency", "strips of 256 rows with no halo"),
    ("level_edges", "a count in a byte"),
    ("swcut_step", "a cluster of at most 64"),
}


@pytest.mark.parametrize("row", [row for row in IN_PYTHON if row[:2] in SAMPLE], ids=lambda r: r[1])
def test_a_fault_of_fast_code_is_caught_by_a_large_case(row, monkeypatch):
    monkeypatch.setattr(trial, "SHRINK_SECONDS", 0)
    operation, _, right, wrong = row
    [outcome] = check(float32_port(right, wrong), only=operation, examples=5).outcomes
    assert outcome.failure.case and outcome.failure.faults[0].startswith("differs")


def test_the_faults_still_fit_the_example_ports():
    assert {row[:2] for row in IN_PYTHON} >= SAMPLE
    assert all(float32_port(right, wrong) for _, _, right, wrong in IN_PYTHON)
    assert all(edited(CPP_SOURCE, right, wrong) != CPP_SOURCE for _, _, right, wrong in IN_CPP)


def test_a_large_failure_shrinks_to_the_limit_and_replays(monkeypatch):
    monkeypatch.setattr(trial, "SHRINK_SECONDS", 60)
    port = SimpleNamespace(level_edges=lambda edges: edges[:100].any(axis=0))
    report = check(port, only="level_edges", examples=5)
    case = re.search(r"--case (\S+)", str(report))[1]
    assert case.endswith(",M=101")
    assert not replay_large(port, "level_edges", case)
    assert replay_large(port, "level_edges", case.replace("M=101", "M=100"))


def test_small_leaves_the_large_cases_out_and_says_so():
    port = SimpleNamespace(level_edges=lambda edges: edges[:100].any(axis=0))
    report = check(port, only="level_edges", examples=5, small=True)
    assert report and "only small inputs" in str(report)
    assert report.outcomes[0].largest["M"] <= 4


def test_each_axis_has_an_odd_length_past_each_limit():
    cases = OPERATIONS["forest_average"].large.cases(seed=3)
    for axis in "TLKN":
        lengths = [case.sizes[axis] for case in cases if list(case.sizes) == [axis]]
        for limit in 8, 16, 32, 64, 128, 256:
            assert any(n % 2 and limit < n < 2 * limit for n in lengths)
    assert cases != OPERATIONS["forest_average"].large.cases(seed=4)


def test_a_case_draws_the_same_values_on_every_numpy():
    [edges] = OPERATIONS["level_edges"].large.values(LargeCase(7, {"M": 1, "H": 1, "W": 9}))
    assert edges.ravel().tolist() == [1, 0, 1, 0, 0, 1, 1, 1, 1]  # RandomState(7).rand(9) < 0.7


def test_pixels_reach_deep_nodes_and_those_past_16_bits():
    large = OPERATIONS["route"].large
    deep = reference.route(*large.values(LargeCase(0, {"depth": 99})))
    assert (deep > 2 * 99).mean() > 0.1
    late = reference.route(*large.values(LargeCase(0, {"M": 140_000})))
    assert (late > 65_536).mean() > 0.1


@pytest.mark.parametrize(("lanes", "good"), [(1, False), (4, True), (8, True)])
def test_a_long_sum_defeats_one_accumulator_but_not_lanes(lanes, good):
    terms = faint_terms(np.random.RandomState(0), (140_000,)).astype(np.float32)
    total = terms.reshape(-1, lanes).cumsum(axis=0)[-1].sum()
    assert (abs(total / terms.sum(dtype=float) - 1) < 1e-5) == good


def test_a_port_of_byte_images_gets_only_those():
    def route(image, children, kind, first, second, bias, threshold):
        assert (image.dtype, bias.dtype, threshold.dtype) == (np.uint8, np.int16, np.int16)
        return reference.route(1.0 * image, children, kind, first, second, bias, threshold)

    port = SimpleNamespace(route=route, BYTE_IMAGES=True)
    report = check(port, only="route", examples=10, small=True)
    assert report and "only byte images" in str(report)
    assert replay_large(port, "route", "seed=1,H=67,faint=1")
    assert not check(SimpleNamespace(route=route), only="route")


@pytest.mark.parametrize("text", ["", "H", "H=-1", "Q=3", "H=0", "H=1.5", "seed=1;H=2"])
def test_a_senseless_case_is_refused(text):
    with pytest.raises(InputError):
        replay_large(reference, "route", text)
