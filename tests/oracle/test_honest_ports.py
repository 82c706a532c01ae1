import shutil

import pytest
from hypothesis import settings

from refimpl.oracle import OPERATIONS, RemotePort, as_tests, check, reference
from refimpl.oracle.defaults import EXAMPLES
from tests.oracle.ports import PORTS, float32_port

DEEP = settings().max_examples > EXAMPLES
SEEDS, DRAWS = (range(20), EXAMPLES) if DEEP else ([0], settings().max_examples)

test_the_reference_keeps_every_invariant = as_tests(reference, examples=settings().max_examples)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_float32_port_raises_no_false_alarm(seed):
    report = check(float32_port(), seed=seed, examples=DRAWS)
    assert report.named("passed") == list(OPERATIONS), report


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_javascript_port_raises_no_false_alarm(seed):
    with RemotePort(["node", str(PORTS / "port.js")]) as port:
        report = check(port, seed=seed, examples=DRAWS)
    assert report
    assert len(report.named("passed")) == 5


def test_the_same_algorithms_meet_the_tolerance_of_float64():
    # Not np.float64 itself: on older NumPy it turns an array of one element into a number.
    wide = "f32 = lambda x: np.asarray(x, float)[()]; f32.dtype = np.dtype(float)"
    report = check(float32_port("f32 = np.float32", wide), examples=10)
    assert report, report
