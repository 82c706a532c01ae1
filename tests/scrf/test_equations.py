import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from refimpl import ContourForest
from refimpl.forest.gains import log_det_gain
from refimpl.scrf.affinity import affinity
from refimpl.scrf.coherency import coherency, printed_split_score, sampled_coherency, split_score
from refimpl.scrf.edges import forest_edges, level_edges, node_edges, tree_edges
from refimpl.scrf.node import NodePixels
from specs.ports import loops
from tests.drawn import rngs


@st.composite
def splits(draw):
    rng, shape = draw(rngs), draw(st.tuples(st.integers(1, 8), st.integers(1, 8)))
    return rng.random(shape) < 0.8, rng.random(shape) < 0.5


@given(splits(), st.sampled_from([1, 3, 5, 9]))
def test_coherency_equals_the_window_loop(split, window):
    assert np.array_equal(coherency(*split, window), loops.coherency(*split, window))


@pytest.mark.parametrize("window", [15, 17])
def test_coherency_is_exact_where_a_count_fills_or_outgrows_a_byte(window):
    everything = np.ones((300, 300), bool)
    assert (coherency(everything, everything, window)[8:-8, 8:-8] == 1).all()


@given(splits(), st.sampled_from([1, 3, 5]))
def test_the_sampled_coherency_is_unbiased(split, window):
    """Every partner of every pixel, enumerated."""
    node, right = split
    pixels = np.flatnonzero(node)
    offsets = np.array(loops.offsets(window // 2))

    sample = np.repeat(pixels, len(offsets))
    every_offset = np.tile(offsets, (len(pixels), 1)).T
    partner, in_node = NodePixels(pixels, node.shape).partners(sample, every_offset)
    estimates = sampled_coherency(right.flat[sample], right.flat[partner], in_node)
    exact = coherency(node, right, window).flat[pixels]
    assert estimates.reshape(-1, len(offsets)).mean(axis=1) == pytest.approx(exact)


@given(splits())
def test_a_node_gives_the_coherency_of_the_whole_picture(split):
    node, right = split
    assume(node.any())
    found = NodePixels(np.flatnonzero(node), node.shape).coherencies(right[None, node], 3)
    assert found[0].tolist() == coherency(node, right, 3)[node].tolist()


def test_split_score_adds_the_mean_coherency():
    gain, C = np.array([1.0, 2.0]), np.array([[0.5, 1.0, 0.0], [0.25, 0.25, 0.25]])
    assert split_score(gain, C, 8).tolist() == [5, 4]
    assert split_score(gain, C, 0).tolist() == [1, 2]
    assert split_score(gain, C, np.inf).tolist() == [0.5, 0.25]


def test_eq_8_as_printed_prefers_a_sliver_to_an_object():
    image = np.zeros((100, 100))
    image[30:70, 30:70] = 1
    sliver = np.zeros((100, 100), bool)
    sliver[:10, :10] = True
    right = np.array([image > 0, sliver])
    gain = log_det_gain(image.reshape(-1, 1), right.reshape(2, -1), 0.003)
    C = coherency(np.ones((100, 100), bool), right, 9).reshape(2, -1)
    assert split_score(gain, C, 8).argmax() == 0
    assert printed_split_score(gain, C, 8).argmax() == 1


@given(splits())
def test_node_edges_equal_the_neighbour_loop(split):
    assert np.array_equal(node_edges(*split), loops.node_edges(*split))


def test_a_level_counts_a_pixel_once():
    edges = np.array([[[True, True, False]], [[False, True, False]]])
    assert level_edges(edges).tolist() == [[True, True, False]]


def test_levels_near_the_root_weigh_more():
    assert tree_edges(np.eye(4, dtype=bool)[:, None]).tolist() == [[1, 0.75, 0.5, 0.25]]


def grown_paths(rng, trees):
    forest = ContourForest(trees=trees, depth=3, candidates=8, min_leaf=4, seed=rng.integers(99))
    return forest.paths(rng.random((6, 7, 2)))


@given(rngs)
def test_a_trees_edges_are_the_borders_of_its_leaves(rng):
    (path,) = paths = grown_paths(rng, 1)
    found = forest_edges(paths)
    for p in np.ndindex(6, 7):
        near = [q for q in loops.window_around(p, 3, (6, 7)) if math.dist(p, q) == 1]
        parted = {
            (path[:, *p] != path[:, *q]).argmax() - 1 for q in near if path[-1][p] != path[-1][q]
        }
        assert found[p] == pytest.approx(sum((3 - depth) / 3 for depth in parted) / 2)


@given(rngs)
def test_affinity_follows_the_last_common_ancestor(rng):
    pixels = grown_paths(rng, 3).reshape(3, 4, -1).transpose(2, 0, 1)
    a, b = pixels[rng.integers(42, size=(2, 10))]
    assert affinity(a, b) == pytest.approx(loops.affinity(a, b))
