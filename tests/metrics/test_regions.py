import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.stats import entropy

from refimpl.errors import InputError
from refimpl.metrics.regions import BestScores, region_counts, region_scores


def by_definition(regions, truth):
    covered = sum(
        np.sum(truth == t)
        * max(
            np.sum((truth == t) & (regions == r)) / np.sum((truth == t) | (regions == r))
            for r in set(regions)
        )
        for t in set(truth)
    )
    agree = (regions == regions[:, None]) == (truth == truth[:, None])
    joint, *margins = (
        entropy(np.unique(ids, return_counts=True)[1], base=2)
        for ids in (1000 * regions + truth, regions, truth)
    )
    return covered, agree[np.triu_indices(len(truth), 1)].mean(), 2 * joint - sum(margins)


@given(st.integers(0, 2**32))
def test_counts_equal_the_definitions(seed):
    rng = np.random.default_rng(seed)
    ucm2 = rng.choice([0, 0.3, 0.5, 0.9, 1], (9, 11), p=[0.05, 0.1, 0.15, 0.3, 0.4])
    ucm2[1::2, 1::2] = 0
    truths = rng.choice([1, 2, 50], (2, 4, 5))
    for k, counts in enumerate(region_counts(ucm2, truths, 7), 1):
        regions = ndimage.label(ucm2 <= k / 8, np.ones((3, 3)))[0][1::2, 1::2].ravel()
        covered, pri, vi = np.transpose([by_definition(regions, t.ravel()) for t in truths])
        assert counts == pytest.approx([covered.sum(), 40, pri.mean(), vi.mean()])


def test_scores_of_hand_worked_counts():
    small, large = [[9, 10, 0.5, 1], [1, 10, 1, 4]], [[3, 30, 1, 3], [21, 30, 0.25, 2]]
    scores = region_scores(np.array([small, large]))
    assert scores.covering == BestScores(22 / 40, 30 / 40)
    assert scores.pri == BestScores(0.75, 1)
    assert scores.vi == BestScores(2, 1.5)


def test_a_single_size_hierarchy_is_refused():
    with pytest.raises(InputError, match="2H"):
        region_counts(np.zeros((5, 5)), [np.ones((5, 5), int)])
