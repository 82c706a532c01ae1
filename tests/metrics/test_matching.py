import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from refimpl.metrics.matching import match

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def pairs_and_distance(points, truth, radius):
    """Of the best matching, from one dense assignment."""
    distances = cdist(points, truth)
    costs = np.where(distances <= radius, np.rint(100 * distances), 1e7)
    chosen = costs[linear_sum_assignment(costs)]
    return (chosen < 1e7).sum(), chosen[chosen < 1e7].sum()


@given(rngs, st.sampled_from([1.5, 2.3, 3.2]), st.booleans())
def test_matching_stays_optimal_as_a_surplus_of_points_becomes_a_shortage(rng, radius, nearest):
    points, truth = (np.argwhere(rng.random((8, 40)) < share) for share in (0.5, 0.2))
    strengths = rng.random(len(points)) + rng.normal(0, 0.02, (20, len(points)))
    falling = strengths > np.linspace(0, 1, 20)[:, None]
    present = [*falling, *falling[::-1]]
    for subset, matched in zip(present, match(KDTree(points), present, truth, radius, nearest)):
        pairs, distance = pairs_and_distance(points[subset], truth, radius)
        found_pairs, found_distance = pairs_and_distance(points[matched], truth, radius)
        assert not (matched & ~subset).any()
        assert matched.sum() == found_pairs == pairs
        assert found_distance == distance or not nearest


@pytest.mark.parametrize("nearest", [False, True])
def test_one_new_point_shifts_every_pair_along_a_line(nearest):
    truth = np.array([[0, 2 * k] for k in range(500)])
    points = KDTree(np.array([[0, 2 * k - 1] for k in range(500)]))
    present = [np.arange(500) > 0, np.arange(500) != 499, np.ones(500, bool)]
    assert [m.sum() for m in match(points, present, truth, 1, nearest)] == [499, 499, 500]
