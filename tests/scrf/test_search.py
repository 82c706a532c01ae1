"""The search for a node's split: what it scores, and how the screens stand in for that."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st

from refimpl import ContourForest
from refimpl.forest.grower import Nodes
from refimpl.scrf import search as module
from refimpl.scrf.coherency import printed_split_score, split_score
from refimpl.scrf.node import NodePixels
from refimpl.scrf.search import UNIT
from specs.ports import loops
from tests.drawn import fields_of, given_few, rngs, spy

SHAPE = 6, 8


def drawn_search(rng, **settings):
    """Layers, a search on them, and a node that leaves out the first row and some other pixels."""
    layers = rng.integers(UNIT, size=(*SHAPE, 2)) / UNIT
    inside = (rng.permutation(48) < 42) & (np.arange(48) >= 8)
    forest = ContourForest(**{"candidates": 12, "patch": 3, "window": 3, "min_leaf": 8} | settings)
    return layers, forest.search(layers, rng), NodePixels(np.flatnonzero(inside), SHAPE)


def smaller_sides(layers, node, tests):
    pixels, each = np.argwhere(node.mask), list(zip(*fields_of(tests)))
    right = np.array([sum(loops.sends_right(layers * UNIT, p, *t) for p in pixels) for t in each])
    return np.minimum(right, len(pixels) - right)


@given_few(rngs, st.sampled_from([8, 0, np.inf]), st.sampled_from([1, 200, 2**17]))
def test_an_exhaustive_search_scores_each_candidate_as_the_loops_do(rng, weight, batch):
    layers, search, node = drawn_search(rng, exhaustive=True, coherency=weight, ridge=0.01)
    padded = Nodes(
        np.append(node.pixels, node.pixels[-1])[None], np.append(node.pixels >= 0, False)[None]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "BATCH_PIXELS", batch)
        batches = spy(patch, module.Search, "exact_scores")
        tests, (scores,) = search(padded)
    assert all(len(found) == 1 or len(found) * node.box.size <= batch for _, found in batches)
    *probes, bias, threshold = fields_of(tests[0])
    expected = loops.candidate_scores(
        layers, node.mask, 3, weight, 0.01, *probes, bias / UNIT, threshold / UNIT
    )
    allowed = smaller_sides(layers, node, tests[0]) >= 8
    assert len(scores) == 12 and scores == pytest.approx(np.where(allowed, expected, -np.inf))


def test_a_side_of_exactly_min_leaf_is_allowed():
    layers, search, node = drawn_search(np.random.default_rng(0), candidates=60)
    tests = search.draw_candidates(node)
    sides = smaller_sides(layers, node, tests)
    assert {7, 8} <= set(sides)
    assert np.array_equal(search.exact_scores(node, tests, 8) > -np.inf, sides >= 8)
    tests = tests[[*np.flatnonzero(sides == 7)[:1], *np.flatnonzero(sides == 8)[[0, 0, 0]]]]
    found = search.first_allowed(node, tests, np.array([4, -np.inf, 2, 1]))
    assert found.tolist() == [-np.inf, -np.inf, 2, -np.inf]


@given_few(rngs)
def test_a_screen_on_very_many_samples_gives_the_exact_scores(rng):
    _, search, node = drawn_search(rng, window=5)
    tests = search.draw_candidates(node)
    exact, (_, estimates) = (
        search.exact_scores(node, tests, 4),
        search.screen(node, tests, 4, 20_000),
    )
    assert estimates[exact > -np.inf] == pytest.approx(exact[exact > -np.inf], abs=0.08)


@given_few(rngs)
def test_a_screen_ranks_by_score_those_tests_that_surely_fill_two_leaves(rng):
    _, search, node = drawn_search(rng, candidates=200)
    with pytest.MonkeyPatch.context() as patch:
        gains = spy(patch, module, "log_det_gain")
        ranking, estimates = search.screen(node, search.draw_candidates(node), 8, 100)
    (((_, right, _), _),) = gains
    smaller, needed = np.minimum(right.sum(1), (~right).sum(1)), 8 / len(node.pixels) * 100
    sure = smaller >= needed + np.sqrt(needed)
    first, rest = np.split(ranking, [sure.sum()])
    assert estimates[first].tolist() == sorted(estimates[sure], reverse=True)
    assert smaller[rest].tolist() == sorted(smaller[~sure], reverse=True)


@pytest.mark.parametrize("trusts", [False, True])
@pytest.mark.parametrize("is_root", [False, True])
def test_finalists_are_scored_exactly_at_the_root_and_in_a_thorough_search(trusts, is_root):
    _, search, node = drawn_search(np.random.default_rng(0), candidates=100, coherency=8)
    node = NodePixels(np.arange(48), SHAPE) if is_root else node
    search = replace(search, screens=[(50, 10), (200, 3)], trusts_screens=trusts)
    tests, scores = search.rate(node.pixels)
    exact = search.exact_scores(node, tests, 8)
    assert len(scores) == 3 and scores.max() == pytest.approx(exact.max(), abs=1)
    assert np.array_equal(scores, exact) == (is_root or not trusts)


def test_a_threshold_can_be_any_value_between_the_nodes_responses():
    layers = np.array([[[9], [2], [5]]]) / UNIT
    search = ContourForest(patch=1, candidates=3000, exhaustive=True).search(layers)
    tests = search.draw_candidates(NodePixels(np.array([1, 2]), (1, 3)))
    shares = np.bincount(tests.bias) / 3000  # half of the pairs of pixels are one pixel twice
    assert shares == pytest.approx(np.array([0, 0, 3, 1, 1, 3]) / 8, abs=0.025)
    found = [set(tests.threshold[tests.kind == kind]) for kind in range(5)]
    assert found == [{2, 3, 4, 5}, set(range(4, 11)), {0}, {0}, {0, 1, 2, 3}]


def test_lambda_is_drawn_from_the_papers_gaussian_and_is_never_negative():
    _, search, _ = drawn_search(np.random.default_rng(0))
    weights = [search.draw_weight(search.rng) for _ in range(4000)]
    assert np.quantile(weights, [0.1587, 0.5, 0.8413]) == pytest.approx([4, 8, 12], abs=0.3)
    assert min(weights) == 0


def test_the_settings_choose_the_screens_and_the_least_leaf():
    def search(shape, **settings):
        return ContourForest(**settings).search(np.zeros((*shape, 1)))

    assert search((2, 3), patch=5).canvas.values.shape == (2 + 4, 3 + 4, 1)
    assert search((321, 481)).min_leaf == 1000 and search((2, 2)).min_leaf == 1
    quick, thorough = search((1, module.TINY_IMAGE), thorough=False), search((2, 2), thorough=True)
    assert (quick.screens, quick.trusts_screens) == (module.QUICK_SCREENS, True)
    assert (thorough.screens, thorough.trusts_screens) == (module.THOROUGH_SCREENS, False)


def test_a_node_knows_its_box_and_its_pixels_neighbours():
    node = NodePixels(np.array([5, 6, 10]), (4, 4))
    assert node.box.tolist() == [[True, True], [False, True]]
    partners, in_node = node.partners(node.pixels, np.array([[1, 1, 1], [1, 0, -1]]))
    assert partners.tolist() == [10, 10, 13] and in_node.tolist() == [True, True, False]


@given_few(rngs, st.sampled_from([8, 0, np.inf]))
def test_eq_8_takes_the_mean_coherency_and_as_printed_the_sum(rng, weight):
    gains, C = rng.random((2, 3)), rng.random((2, 3, 5))
    means, sums = split_score(gains, C, weight), printed_split_score(gains, C, weight)
    for c in np.ndindex(2, 3):
        assert means[c] == pytest.approx(loops.split_score(gains[c], C[c], weight))
        assert sums[c] == pytest.approx(loops.split_score(gains[c], 5 * C[c], weight))
