import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import InputError
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import descriptor_tree
from refimpl.forest.grower import grow
from refimpl.forest.histograms import label_gain, leaf_histograms, rebalance
from refimpl.forest.splits import VALUE, SplitTests, goes_right, split_response
from refimpl.forest.tree import Tree, forest_average
from specs.ports import loops
from tests.drawn import fields_of, rngs


@given(st.integers(0, 4), st.integers(0, 255), st.integers(0, 255), st.integers(0, 255))
def test_split_responses_do_not_wrap_around(kind, a, b, c):
    found = split_response(np.int8([kind]), np.uint8([a]), np.uint8([b]), np.int16([c]))
    assert found == loops.respond(kind, a, b, c)


def test_a_response_equal_to_the_threshold_goes_right():
    assert goes_right(np.array([-1, 0, 1]), np.array(0)).tolist() == [False, True, True]


@given(rngs)
def test_a_canvas_reads_each_image_with_its_border_repeated(rng):
    images = [rng.random((*rng.integers(1, 9, 2), 2)) for _ in range(5)]
    sampled = [rng.random(image.shape[:2]) < 0.5 for image in images]
    canvas = Canvas.of_images(images, sampled, margin=2)
    down, across = rng.integers(-2, 3, 2)
    expected = [
        loops.nearest(image, y + down, x + across)[1]
        for image, mask in zip(images, sampled)
        for y, x in np.argwhere(mask)
    ]
    address = canvas.address(np.array([down, across, 1]))
    assert canvas.read(np.arange(len(expected)), address).tolist() == expected


@given(rngs, st.integers(1, 6), st.integers(1, 12))
def test_a_grown_tree_keeps_its_limits_and_routes_like_a_walk(rng, min_leaf, max_depth):
    table, labels = rng.normal(size=(150, 3)).round(1), rng.integers(3, size=150)
    rows = np.arange(150)
    tree, leaves = descriptor_tree(
        table, labels, rows, rng, candidates=5, max_depth=max_depth, min_leaf=min_leaf
    )
    assert np.bincount(leaves, minlength=tree.leaf_count).min() >= min_leaf
    assert (tree.leaves(Canvas.of_table(table), rows) == leaves).all()
    paths = tree.paths()
    assert paths.shape[1] <= max_depth + 1
    for row, leaf in zip(table, leaves):
        walk = loops.descend(row[None, None], (0, 0), tree.children, *fields_of(tree.tests))
        assert list(dict.fromkeys(paths[leaf])) == walk


def test_the_grower_takes_the_best_allowed_candidate_of_any_objective():
    def objective(nodes):
        tests = SplitTests.from_probes(np.full((1, 3), VALUE), *np.zeros((2, 1, 3, 3)))
        tests = SplitTests(tests.kind, tests.first, tests.second, tests.bias, np.array([[2, 7, 5]]))
        return tests, np.array([[-3.0, -1.0, -np.inf]])

    source = Canvas.of_table(np.arange(10)[:, None])
    _, leaves = grow(source, np.arange(10), objective, max_depth=1, min_leaf=1)
    assert leaves.tolist() == [0] * 7 + [1] * 3


def test_a_class_too_rare_for_the_scored_sample_is_still_found():
    table = np.arange(20_000.0)[:, None]
    labels = ((table[:, 0] > 7000) & (table[:, 0] < 7004)).astype(int)
    rng = np.random.default_rng(0)
    tree, leaves = descriptor_tree(
        table, labels, np.arange(20_000), rng, candidates=50, max_depth=99, min_leaf=1
    )
    assert (leaf_histograms(leaves, labels, tree.leaf_count, 2).argmax(1)[leaves] == labels).all()


@given(rngs)
def test_batched_gains_equal_those_from_counting(rng):
    labels, present = rng.choice([0, 3, 900, 4], (4, 9)), rng.random((4, 9)) < 0.8
    right = (rng.random((4, 9, 3)) < 0.5) & present[..., None]
    found = label_gain(labels, present, right.astype(np.float32))
    for node, test in np.ndindex(4, 3):
        sides = present[node] & ~right[node, :, test], right[node, :, test]
        counts = [[sum(labels[node, side] == y) for y in (0, 3, 900, 4)] for side in sides]
        assert found[node, test] == pytest.approx(loops.information_gain(*counts), abs=1e-5)


def test_forest_average_is_the_mean_of_the_reached_leaves():
    tables = [np.array([[1.0, 0.0], [0.2, 0.8]]), np.array([[0.4, 0.6]])]
    found = forest_average(tables, np.array([[0, 1], [0, 0]]))
    np.testing.assert_allclose(found, [[0.7, 0.3], [0.3, 0.7]])


def test_rebalancing_undoes_the_class_frequencies():
    assert rebalance(np.array([9, 1, 0]), np.array([0.9, 0.1, 0])) == pytest.approx([0.5, 0.5, 0])


def test_a_tree_with_a_cycle_is_refused():
    tests = SplitTests.from_probes(np.zeros(3), *np.zeros((2, 3, 3)))
    with pytest.raises(InputError, match="after their parents"):
        Tree(tests, np.array([[1, 2], [0, 2], [2, 2]]))
