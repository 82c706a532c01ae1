import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from refimpl.errors import InputError
from refimpl.metrics import matching
from refimpl.metrics.contours import boundary_counts, contour_scores
from refimpl.metrics.thinning import thin

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def thin_by_loop(image):
    image = np.pad(image, 1)
    around = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1)]

    def deletable(row, column, first):
        x = [None] + [bool(image[row + down, column + right]) for down, right in around]
        crossings = sum(not x[2 * i - 1] and (x[2 * i] or x[2 * i + 1]) for i in range(1, 5))
        n1 = sum(x[2 * k - 1] or x[2 * k] for k in range(1, 5))
        n2 = sum(x[2 * k] or x[2 * k + 1] for k in range(1, 5))
        kept = (x[2] or x[3] or not x[8]) and x[1] if first else (x[6] or x[7] or not x[4]) and x[5]
        return crossings == 1 and 2 <= min(n1, n2) <= 3 and not kept

    while True:
        before = image.sum()
        for first in True, False:
            for pixel in [tuple(p) for p in np.argwhere(image) if deletable(*p, first)]:
                image[pixel] = False
        if image.sum() == before:
            return image[1:-1, 1:-1]


@given(rngs, st.integers(1, 8), st.integers(1, 8))
def test_thinning_equals_the_rule_pixel_by_pixel(rng, height, width):
    maps = rng.random((10, height, width)) < np.linspace(0.3, 1, 10)[:, None, None]
    assert np.array_equal(list(thin(maps)), [thin_by_loop(each) for each in maps])


def best_matching(points, truth, radius):
    """The number of pairs and their total distance, from one dense assignment."""
    distances = cdist(points, truth)
    costs = np.where(distances <= radius, np.rint(100 * distances), 1e7)
    chosen = costs[linear_sum_assignment(costs)]
    return (chosen < 1e7).sum(), chosen[chosen < 1e7].sum()


@given(rngs, st.sampled_from([1.0, 1.5, 3.2]), st.sampled_from([3, 200]))
def test_matching_stays_optimal_as_points_come_and_go(rng, radius, batch):
    points, truth = (np.argwhere(rng.random((12, 30)) < share) for share in (0.3, 0.15))
    flips = rng.random((5, len(points))) < np.array([[0.5], [0.03], [0], [0.03], [0.4]])
    present = np.logical_xor.accumulate(flips)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_BATCH", batch)
        results = list(matching.match(KDTree(points), present, truth, radius))
    for subset, matched in zip(present, results):
        best = best_matching(points[subset], truth, radius)
        assert not (matched & ~subset).any()
        assert matched.sum() == best[0]
        assert best_matching(points[matched], truth, radius) == best


def line(column, rows=slice(None)):
    image = np.zeros((300, 400), bool)  # the radius is 3.75
    image[rows, column] = True
    return image


def test_counts_of_a_hand_worked_image():
    strength = 0.9 * line(103) + 0.6 * line(204) + 0.3 * line(300)
    annotations = [line(100) | line(200), line(100, slice(50)) | line(300, slice(20))]
    assert boundary_counts(strength, annotations, 3).tolist() == [
        [370, 670, 320, 900],
        [350, 670, 300, 600],
        [350, 670, 300, 300],
    ]


def test_empty_maps_score_zero():
    for strength, truth in (0.0 * line(5), line(5)), (1.0 * line(5), line(5, slice(0))):
        scores = contour_scores([boundary_counts(strength, [truth], 2)])
        assert (scores.ods, scores.ois, scores.ap) == (0, 0, 0)


def test_scores_of_hand_worked_counts():
    first, second = [[10, 10, 5, 5], [0, 10, 0, 0]], [[6, 10, 3, 15], [8, 10, 4, 5]]
    scores = contour_scores(np.array([first, second]))
    assert (scores.recall.tolist(), scores.precision.tolist()) == ([0.8, 0.4], [0.4, 0.8])
    assert scores.ods == pytest.approx(0.6, abs=1e-4)  # half-way between the two thresholds
    assert scores.ois == pytest.approx(0.9)
    assert scores.ap == pytest.approx(41 * 0.6 / 100)


@pytest.mark.parametrize(
    "strength, thresholds, cause",
    [
        (255.0 * line(5), 9, "outside"),
        (np.nan * line(5), 9, "outside"),
        (line(5).T, 9, "shape"),
        (line(5), 0, "thresholds"),
    ],
)
def test_bad_input_is_refused(strength, thresholds, cause):
    with pytest.raises(InputError, match=cause):
        boundary_counts(strength, [line(5)], thresholds)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(matching, "MAX_PAIRS", 1000)
    with pytest.raises(InputError, match="limit"):
        boundary_counts(line(5), [line(5)], 1)
