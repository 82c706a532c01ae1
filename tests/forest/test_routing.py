"""Flat trees, canvases and leaf histograms, against the loops."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import InputError
from refimpl.forest.canvas import Canvas
from refimpl.forest.gains import covariance, entropy, gaussian_entropy, information_gain
from refimpl.forest.histograms import global_labels, leaf_histograms, one_hot, side_sums
from refimpl.forest.splits import KINDS, VALUE
from refimpl.forest.tree import Tree, forest_average
from specs.ports import loops
from tests.drawn import fields_of, random_tree, rngs


@given(rngs, st.integers(0, 12), st.sampled_from([KINDS, [VALUE]]))
def test_a_pixel_takes_the_path_that_a_walk_down_the_tree_takes(rng, splits, kinds):
    image, tree = (
        rng.integers(8, size=(4, 5, 3), dtype=np.uint8),
        random_tree(rng, splits, 3, kinds),
    )
    samples = rng.permutation(20)
    paths = tree.paths()[tree.leaves(Canvas.of_image(image, margin=2), samples)]
    for sample, path in zip(samples, paths.tolist()):
        walk = loops.descend(image, divmod(sample, 5), tree.children, *fields_of(tree.tests))
        assert path == walk + walk[-1:] * (len(path) - len(walk))
    assert tree.leaf_count == splits + 1


@pytest.mark.parametrize("children", [[1, 0], [1, 3]])
def test_a_child_that_is_its_parent_or_no_node_is_refused(children):
    tests = random_tree(np.random.default_rng(0), 1, 1).tests
    with pytest.raises(InputError, match="after their parents"):
        Tree(tests, np.array([children, [1, 1], [2, 2]]))


def test_small_images_share_a_shelf_so_that_the_canvas_wastes_little():
    """With its margin, the largest image fills a shelf 6 wide. The next two in height share one."""
    shapes = [(1, 1), (3, 1), (4, 4), (2, 1)]
    images = [np.ones((*shape, 1)) for shape in shapes]
    canvas = Canvas.of_images(images, [image[..., 0] > 0 for image in images], margin=1)
    assert canvas.values.shape == (6 + 5 + 3, 6, 1)
    assert len(set(canvas.origins)) == sum(image.size for image in images)


@given(rngs, st.integers(1, 4))
def test_forest_average_equals_the_loop(rng, trees):
    tables, leaves = rng.random((trees, 4, 3)), rng.integers(4, size=(trees, 5))
    assert forest_average(tables, leaves) == pytest.approx(loops.forest_average(tables, leaves))


@given(rngs, st.integers(1, 3))
def test_covariance_equals_the_loop_even_far_from_zero(rng, m):
    values = rng.normal(1e8, 1, (6, m))
    member = np.array([rng.permutation(6) < size for size in range(7)])
    empty, *found = covariance(values, member)
    assert not empty.any()
    for spread, subset in zip(found, member[1:]):
        assert spread == pytest.approx(loops.covariance(values[subset]), abs=1e-6)


@given(rngs, st.sampled_from([2, 40]))
def test_the_two_sides_share_out_each_class(rng, classes):
    labels, present = rng.integers(classes, size=(3, 50)), rng.random((3, 50)) < 0.9
    right = rng.random((3, 50, 2)) < 0.5
    member = one_hot(labels, present)
    assert member.shape[1] == max(len(set(row)) for row in labels)
    for side, found in zip([~right, right], side_sums(member, right.astype(np.float32))):
        for n, c in np.ndindex(3, 2):
            there = labels[n, present[n] & side[n, :, c]].tolist()
            expected = [there.count(y) for y in np.unique(labels[n])]
            assert found[n, c].tolist() == expected + [0] * (member.shape[1] - len(expected))


@given(rngs)
def test_a_leaf_counts_its_classes_and_averages_its_images(rng):
    leaves, labels, images = np.arange(12) % 3, *rng.integers(4, size=(2, 12))
    shares = rng.dirichlet(np.ones(2), 4)
    counts, means = leaf_histograms(leaves, labels, 3, 4), global_labels(leaves, images, shares)
    assert len(counts) == len(means) == 3
    for leaf in range(3):
        assert counts[leaf].tolist() == [labels[leaves == leaf].tolist().count(y) for y in range(4)]
        relative = sum(shares[images[leaves == leaf]]) / sum(shares)
        assert means[leaf] == pytest.approx(loops.normalised(relative))


@given(rngs, st.integers(1, 3))
def test_entropies_take_batches_and_weights_of_any_size(rng, m):
    roots, weights = rng.normal(size=(1, 4, m, m + 2)), rng.random((4, m)) / m
    spreads = roots @ roots.swapaxes(2, 3)
    assert gaussian_entropy(spreads)[0] == pytest.approx([*map(loops.gaussian_entropy, spreads[0])])
    assert entropy(weights) == pytest.approx([*map(loops.entropy, weights)])
    sides = 1.5 * weights[:2] / weights[:2].sum()
    assert information_gain(*sides) == pytest.approx(loops.information_gain(*sides))
