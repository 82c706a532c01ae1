"""SCRF's coherency, score, edges and affinity."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from refimpl.oracle.compare import Close, Exact, at_most
from refimpl.oracle.operation import Call, Case, Operation, close, exact
from refimpl.oracle.strategies import fractions, integers, masks, scrambled, sizes, windows

weights = st.sampled_from([0, 0.5, 8, 20.25, np.inf])


@st.composite
def split_nodes(draw: DrawFn) -> tuple:
    """`right` is also set outside the node, where it means nothing."""
    shape = draw(sizes(10, 10))
    return ~draw(masks(shape)), draw(masks(shape))


@st.composite
def scored_splits(draw: DrawFn) -> tuple:
    return 4 * draw(fractions(())), draw(fractions(draw(sizes(20)))), draw(weights)


@st.composite
def path_pairs(draw: DrawFn) -> tuple:
    """Paths through trees numbered like a heap, in which the node `leaf` ends a path early."""
    P, T, D = draw(sizes(4, 3, 5))
    turns, leaf = draw(masks((D, 2, P, T))), draw(integers([T], 8))
    path = [np.zeros((2, P, T), int)]
    for turn in turns:
        path.append(np.where(path[-1] == 7 - leaf, path[-1], 2 * path[-1] + 1 + turn))
    return tuple(np.stack(path, axis=-1))


def coherency_lies_between_0_and_1(port: Call, case: Case) -> None:
    Close(port().clip(0, 1)).verify(port())


def coherency_ignores_a_swap_of_sides(port: Call, case: Case) -> None:
    Close(port()).verify(port(right=~case.right))


def edges_ignore_a_swap_of_sides(port: Call, case: Case) -> None:
    Exact(port()).verify(port(right=~case.right))


def affinity_is_symmetric(port: Call, case: Case) -> None:
    Close(port()).verify(port(first=case.second, second=case.first))


def distance_in_one_tree_is_an_ultrametric(port: Call, case: Case) -> None:
    """d = 1 - affinity = 2^-depth(LCA) obeys d(a, c) ≤ max(d(a, b), d(b, c))."""
    paths = np.concatenate([case.first, case.second])[:, :1]
    a, b = np.indices((len(paths), len(paths))).reshape(2, -1)
    d = 1 - port(first=paths[a], second=paths[b]).reshape(len(paths), -1)
    at_most(d[:, None, :], np.maximum(d[:, :, None], d[None, :, :]))


ROWS = [
    Operation(
        "coherency",
        ["SCRF eq. 7"],
        "node:bool[H,W] right:bool[H,W] window:int",
        "float[H,W]",
        st.builds(lambda split, window: (*split, window), split_nodes(), windows),
        {
            "the divisor is r² at the border too": ([[1, 1, 1]], [[0, 1, 1]], 3),
            "pixels outside the node do not count": ([[1], [0], [1], [1]], [[0], [0], [1], [1]], 3),
            "a window larger than the image": (np.ones((2, 3)), [[0, 1, 1], [0, 0, 1]], 9),
            "an empty node": ([[0, 0]], [[0, 1]], 3),
            "a window of more than 255 pixels": (np.ones((17, 17)), np.eye(17), 17),
            "an image of more than 2,048 pixels": (
                np.ones((50, 67)),
                scrambled((50, 67), 9) > 0,
                9,
            ),
        },
        invariants=[coherency_lies_between_0_and_1, coherency_ignores_a_swap_of_sides],
    ),
    Operation(
        "split_score",
        ["SCRF eq. 8"],
        "gain:float coherencies:float[N] weight:float",
        "float",
        scored_splits(),
        {
            "the mean of the coherencies, not their sum": (0.5, [1, 0.5], 8),
            "no weight leaves the gain": (0.5, [1, 0.5], 0),
            "an infinite weight leaves the coherency": (0.5, [1, 0.5], np.inf),
            "a forbidden split stays forbidden": (-np.inf, [1], 8),
        },
    ),
    Operation(
        "node_edges",
        ["SCRF eq. 9"],
        "node:bool[H,W] right:bool[H,W]",
        "bool[H,W]",
        split_nodes(),
        {
            "both sides are marked, and the border is not": ([[1, 1, 1, 1]], [[0, 0, 1, 1]]),
            "diagonal pixels are no neighbours": (np.ones((2, 2)), [[1, 0], [0, 0]]),
            "the node's own outline is no edge": ([[1, 1, 0]], [[1, 1, 0]]),
            "one pixel": ([[1]], [[1]]),
        },
        exact,
        [edges_ignore_a_swap_of_sides],
    ),
    Operation(
        "level_edges",
        ["SCRF eq. 10"],
        "edges:bool[M,H,W]",
        "bool[H,W]",
        st.tuples(sizes(4, 5, 5).flatmap(masks)),
        {
            "an edge of two nodes counts once": ([[[1, 1, 0, 0]], [[1, 0, 1, 0]]],),
            "a level with no nodes": (np.zeros((0, 1, 2)),),
        },
        exact,
    ),
    Operation(
        "tree_edges",
        ["SCRF eq. 11"],
        "levels:bool[D,H,W]",
        "float[H,W]",
        st.tuples(sizes(7, 5, 5).flatmap(masks)),
        {
            "the root weighs 1, and the last level 1 / D": (np.eye(3)[:, None],),
            "an edge at every level": (np.ones((5, 1, 1)),),
        },
    ),
    Operation(
        "affinity",
        ["SCRF eq. 12"],
        "first:int[P,T,D+1] second:int[P,T,D+1]",
        "float[P]",
        path_pairs(),
        {
            "pixels that part at the root": ([[[0, 1]]], [[[0, 2]]]),
            "a pixel's affinity to itself is below 1": ([[[0, 1, 3]]], [[[0, 1, 3]]]),
            "a repeated leaf adds no depth": ([[[0, 1, 1]]], [[[0, 1, 1]]]),
            "the mean over trees": ([[[0, 1, 3], [0, 2, 5]]], [[[0, 1, 3], [0, 1, 4]]]),
            "a path deeper than 32": ([[range(34)]], [[range(34)]]),
        },
        close(),
        [affinity_is_symmetric, distance_in_one_tree_is_an_ultrametric],
    ),
]
