"""The level-wise grower and its random search, against the recursive tree of the loops."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.forest import classifier, grower
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import class_gain, descriptor_tree, pixel_tree, random_search
from refimpl.forest.grower import Nodes, grow
from refimpl.forest.splits import KINDS, VALUE, SplitTests, draw_tests, square
from specs.ports import loops
from tests.drawn import fields_of, given_few, rngs, spy


def value_tests(columns, thresholds):
    probes = np.multiply.outer(columns, [0, 0, 1])
    tests = SplitTests.from_probes(np.full(np.shape(columns), VALUE), probes, probes)
    return replace(tests, threshold=np.array(thresholds))


def counts(labels):
    return np.bincount(labels, minlength=3).tolist()


@given(rngs, st.integers(1, 4), st.integers(1, 3), st.sampled_from([7, 4096]))
def test_the_grower_grows_the_recursive_tree_whatever_its_batches(rng, depth, min_leaf, batch):
    table, labels = rng.integers(4, size=(30, 2)), rng.integers(3, size=30)
    columns, thresholds = np.indices((2, 4)).reshape(2, -1)

    def objective(nodes):
        scores = np.full((len(nodes.samples), 8), -np.inf)
        for n, c in np.ndindex(scores.shape):
            samples = nodes.samples[n, nodes.present[n]]
            right = table[samples, columns[c]] >= thresholds[c]
            gain = loops.information_gain(*(counts(labels[samples[s]]) for s in (~right, right)))
            if min(right.sum(), (~right).sum()) >= min_leaf and gain > 0:
                scores[n, c] = gain
        return value_tests([columns] * len(scores), [thresholds] * len(scores)), scores

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grower, "BATCH_SAMPLES", batch)
        patch.setattr(grower, "ROUTED_SAMPLES", batch)
        limits = {"max_depth": depth, "min_leaf": min_leaf, "labels": labels}
        tree, leaves = grow(Canvas.of_table(table), np.arange(30), objective, **limits)
    expected = np.array(loops.grow_tree(table, labels, depth, min_leaf))
    found = tree.paths()[leaves].take(range(depth + 1), axis=1, mode="clip")
    assert np.array_equal(found[:, None] == found, expected[:, None] == expected)
    assert not any(field[tree.is_leaf].any() for field in fields_of(tree.tests))


@given(rngs, st.integers(1, 3), st.integers(2, 9), st.sampled_from([None, 6]))
def test_the_objective_sees_just_the_nodes_that_may_split(rng, min_leaf, min_split, scored):
    """Sample i has the value i, so each node is a range. The objective cuts it anywhere."""
    labels, cuts, shown = np.cumsum(rng.random(60) < 0.4), {}, {}

    def objective(nodes):
        rows = [row[present].tolist() for row, present in zip(nodes.samples, nodes.present)]
        assert nodes.samples.size <= 20 or len(rows) == 1
        assert (nodes.present.mean(axis=1) > 0.5).all()
        for row, padded in zip(rows, nodes.samples):
            assert set(padded) == set(row)
            shown[tuple(row)] = cuts[tuple(row)] = rng.choice(row[1:])
        tests = value_tests(np.zeros((len(rows), 1)), [[cuts[tuple(row)]] for row in rows])
        return tests, np.zeros((len(rows), 1))

    def leaves_below(node, depth):
        if depth == 5 or len(node) < max(min_split, 2 * min_leaf) or len({*labels[node]}) == 1:
            return [node]
        seen = min(len(node), scored or 60)
        cut = shown.pop(tuple(node[k * len(node) // seen] for k in range(seen)))
        sides = range(node.start, cut), range(cut, node.stop)
        return [leaf for side in sides for leaf in leaves_below(side, depth + 1)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grower, "BATCH_SAMPLES", 20)
        limits = {"max_depth": 5, "min_leaf": min_leaf, "min_split": min_split, "scored": scored}
        canvas = Canvas.of_table(np.arange(60)[:, None])
        tree, leaves = grow(canvas, np.arange(60), objective, labels=labels, **limits)
    found = [np.flatnonzero(leaves == leaf).tolist() for leaf in range(tree.leaf_count)]
    assert sorted(found) == [list(leaf) for leaf in leaves_below(range(60), 0)]
    assert not shown


@given_few(rngs, st.integers(1, 3))
def test_random_search_scores_each_test_by_the_gain_of_its_own_split(rng, min_leaf):
    image, labels = rng.integers(256, size=(4, 5, 2), dtype=np.uint8), rng.integers(3, size=20)
    nodes = Nodes(rng.permutation(20).reshape(2, 10), np.arange(10) < [[10], [6]])
    tests = draw_tests(rng, 20, KINDS, 2, square(3))
    search = random_search(
        Canvas.of_image(image, 1), lambda _: tests, class_gain(labels), min_leaf, rng
    )
    candidates, scores = search(nodes)
    for n, c in np.ndindex(scores.shape):
        samples, (*test, threshold) = (
            nodes.samples[n, nodes.present[n]],
            fields_of(candidates[n, c]),
        )
        right, further = (
            np.array([loops.sends_right(image, divmod(s, 5), *test, t) for s in samples])
            for t in (threshold, threshold + 1)
        )
        assert (right != further).any()  # the threshold is the response of one of the samples
        gain = loops.information_gain(
            counts(labels[samples[~right]]), counts(labels[samples[right]])
        )
        allowed = min(right.sum(), (~right).sum()) >= min_leaf
        assert scores[n, c] == pytest.approx(gain if allowed else -np.inf, abs=1e-5)


def test_drawn_tests_cover_every_kind_channel_and_pair_of_places():
    tests = draw_tests(np.random.default_rng(0), 8000, [1, 3], 2, square(3))
    found = np.column_stack([tests.kind, tests.first, tests.second])
    places = loops.offsets(1)
    expected = {(k, *a, c, *b, c) for k in (1, 3) for c in (0, 1) for a in places for b in places}
    assert set(map(tuple, found.tolist())) == expected
    assert not tests.bias.any() and not tests.threshold.any()


def root_search(samples, **settings):
    """How many samples, tests and offsets the root of a pixel tree is searched with."""
    rng, shown = np.random.default_rng(0), []

    def gain(nodes, right):
        shown.append(right.shape[1:])
        return right[:, 0]

    with pytest.MonkeyPatch.context() as patch:
        drawn = spy(patch, classifier, "draw_tests")
        canvas, labels = Canvas.of_image(rng.random((1, samples, 1)), 5), np.arange(samples) % 2
        usual = {"kinds": KINDS, "places": square(11), "candidates": 100, "min_leaf": 1}
        pixel_tree(canvas, labels, gain, rng, max_depth=1, **usual | settings)
    return *shown[0], len(drawn[0][0][-1])


def test_a_small_node_gets_fewer_tests_and_a_large_one_shows_fewer_samples():
    few, sharing = classifier.FEWEST_CANDIDATES, {"scored": 80, "tests_per_place": 10}
    assert root_search(300, **sharing) == (80, 100, 2 + 10)
    assert root_search(40, **sharing) == (40, 50, 2 + 5)
    assert root_search(2, **sharing)[:2] == (2, few)
    assert root_search(2, candidates=3)[:2] == (2, 3)
    assert root_search(300, min_leaf=20, **sharing)[0] == 20 * classifier.LEAVES_SCORED
    assert root_search(300, scored=None, tests_per_place=None) == (300, 100, 11 * 11)


@pytest.mark.parametrize("min_leaf", [1, 100])
def test_a_descriptor_tree_finds_the_one_column_that_tells(min_leaf, monkeypatch):
    rng, gains = np.random.default_rng(0), spy(monkeypatch, classifier, "label_gain")
    table = rng.integers(4, size=(1000, 5))
    labels = (table[:, 4] >= 2).astype(int)
    limits = {"candidates": 99, "max_depth": 9, "min_leaf": min_leaf}
    tree, leaves = descriptor_tree(table, labels, np.arange(1000), rng, **limits)
    assert tree.leaf_count == 2 and np.array_equal(leaves, labels)
    assert tree.tests.first[0].tolist() == [0, 0, 4]
    assert gains[0][0][0].size == max(classifier.SCORED, classifier.LEAVES_SCORED * min_leaf)
