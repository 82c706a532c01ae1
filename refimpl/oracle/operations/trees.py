"""Whole trees: routing, the forest's average and contours, choosing a split, and growing."""

from functools import partial

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from refimpl.arrays import Array
from refimpl.oracle import audit
from refimpl.oracle.adapters.trees import candidate_sides, split_scores
from refimpl.oracle.compare import Close, Judged, OneOf, Rule, nearly_best
from refimpl.oracle.operation import Call, Case, Operation, exact
from refimpl.oracle.operations.contours import weights
from refimpl.oracle.operations.splits import log_det_terms, ridges
from refimpl.oracle.strategies import (
    distributions,
    fractions,
    integers,
    masks,
    scrambled,
    sizes,
    windows,
)

FOREST = (
    "children:int[T,M,2] kind:int[T,M] first:int[T,M,3] second:int[T,M,3] "
    "bias:float[T,M] threshold:float[T,M]"
)
STORED_TYPES = {"image": np.uint8, "bias": np.int16, "threshold": np.int16}


@st.composite
def reached_leaves(draw: DrawFn) -> tuple:
    T, L, K, N = draw(sizes(4, 4, 4, 4))
    return draw(distributions((T, L, K))), draw(integers((T, N), L))


@st.composite
def forests(draw: DrawFn) -> tuple:
    """An image, a depth that no tree passes, and trees of any shape."""
    H, W, C, T, splits = draw(sizes(7, 7, 3, 3, 6))
    M = 2 * splits + 1
    children, depths = np.tile(np.arange(M)[:, None], (T, 1, 2)), np.zeros((T, M), int)
    for tree, depth, picks in zip(children, depths, draw(integers((T, splits), 256))):
        leaves = [0]
        for new, pick in zip(range(1, M, 2), picks):
            parent = leaves.pop(pick % len(leaves))
            tree[parent] = (new, new + 1) if pick < 128 else (new + 1, new)
            depth[new : new + 2] = depth[parent] + 1
            leaves += [new, new + 1]
    offsets = np.array([0, 1, -1, 2, -2])[draw(integers((2, T, M, 2), 5))]
    probes = np.concatenate([offsets, draw(integers((2, T, M, 1), C))], axis=-1)
    tests = draw(integers((T, M), 5)), *probes, *draw(integers((2, T, M), 4)) / 4
    return draw(integers((H, W, C), 5)) / 4, depths.max() + draw(st.booleans()), children, *tests


@st.composite
def candidate_splits(draw: DrawFn) -> tuple:
    C, H, W = draw(sizes(6, 6, 6))
    node = ~draw(masks((H, W)))
    node[0, 0] = True
    splits = draw(fractions((H, W))), node, draw(masks((C, H, W)))
    return *splits, draw(windows), draw(weights), draw(ridges)


@st.composite
def tested_nodes(draw: DrawFn) -> tuple:
    image, _, _, *tests = draw(forests())
    node = ~draw(masks(image.shape[:2]))
    node[0, 0] = True
    return image, node, draw(windows), draw(weights), draw(ridges), *(each[0] for each in tests)


@st.composite
def training_sets(draw: DrawFn) -> tuple:
    N, F, K, depth, min_leaf = draw(sizes(30, 3, 4, 4, 3))
    return draw(fractions((N, F))), draw(integers([N], K)), depth, min_leaf


def any_best_split(reference: Call, case: Case) -> Rule:
    values = case.layer[case.node, None]
    terms = [Case(values=values, right=r[case.node], ridge=case.ridge) for r in case.rights]
    scores = split_scores(**vars(case))
    return OneOf(nearly_best(scores, max(map(log_det_terms, terms)) + np.abs(scores).max()))


def close_scores(reference: Call, case: Case) -> Rule:
    scores = reference()
    rights = candidate_sides(
        case.image, case.kind, case.first, case.second, case.bias, case.threshold
    )
    values = case.image[case.node]
    splits = [
        Case(values=values[:, [layer]], right=right[case.node], ridge=case.ridge)
        for layer, right in zip(case.first[:, 2], rights)
    ]
    return Close(scores, np.abs(scores) + [*map(log_det_terms, splits)])


def audited(reference: Call, case: Case) -> Rule:
    candidates, score = audit.every_threshold(case.features), audit.entropy_score(case.labels)
    limits = {"max_depth": case.depth, "min_leaf": case.min_leaf}
    return Judged(partial(audit.audit_tree, candidates=candidates, score=score, **limits))


def value_tree(children: list, thresholds: list, probe: tuple = (0, 0, 0)) -> tuple:
    """A forest of one tree, whose every test compares the value at `probe` with a threshold."""
    zeros, probes = [[0] * len(children)], [[probe] * len(children)]
    return [children], zeros, probes, probes, zeros, [thresholds]


def one_test(image: Array, probe: tuple) -> tuple:
    """A node of all the pixels, and a test that compares the value at `probe` with 2."""
    return image, np.ones(image.shape[:2]), 3, 8, 1 / 16, [0], [probe], [probe], [0], [2]


def stripes(width: int, weight: float) -> tuple:
    """A node of four striped pixels, split by value or into halves; each split is there twice."""
    x = np.arange(width)[None]
    return x % 2, x < 4, [x % 2, x >= 2] * 2, 3, weight, 1


RAMP = np.arange(4).reshape(1, 4, 1)
STUMP = [[1, 2], [1, 1], [2, 2]]
LEVELS = value_tree([[1, 2], [3, 5], [4, 6], *[[n, n] for n in range(3, 7)]], [2, 1, 3, 0, 0, 0, 0])
LONE_LEAF = value_tree([[0, 0]], [0])

ROWS = [
    Operation(
        "route",
        [],
        f"image:float[H,W,C] {FOREST}",
        "int[T,H,W]",
        forests().map(lambda drawn: (drawn[0], *drawn[2:])),
        {
            "a value equal to the threshold goes right": (RAMP, *value_tree(STUMP, [2, 0, 0])),
            "the border repeats": (RAMP + 1, *value_tree(STUMP, [1, 0, 0], (-2, -1, 0))),
            "rows come before columns": (RAMP, *value_tree(STUMP, [2, 0, 0], (0, 1, 0))),
            "siblings need not be neighbours": (RAMP, *LEVELS),
            "a root that is a leaf": (RAMP, *LONE_LEAF),
        },
        exact,
        byte_types=STORED_TYPES,
    ),
    Operation(
        "forest_average",
        ["SCRF eq. 1"],
        "tables:float[T,L,K] leaves:int[T,N]",
        "float[N,K]",
        reached_leaves(),
        {
            "trees are averaged, and do not vote": ([[[1, 0]], [[0.25, 0.75]]], [[0], [0]]),
            "more than 256 leaves": (np.eye(2)[None, np.arange(258) // 256], [[1, 257]]),
        },
    ),
    Operation(
        "contour_map",
        ["SCRF eq. 9", "SCRF eq. 10", "SCRF eq. 11"],
        f"image:float[H,W,C] depth:int {FOREST}",
        "float[H,W]",
        forests(),
        {
            "two levels of edges": (RAMP, 2, *LEVELS),
            "D is the given depth, not the tree's": (RAMP, 5, *value_tree(STUMP, [2, 0, 0])),
            "a root that is a leaf": (RAMP, 1, *LONE_LEAF),
        },
        byte_types=STORED_TYPES,
    ),
    Operation(
        "best_split",
        ["SCRF eq. 6", "SCRF eq. 7", "SCRF eq. 8"],
        "layer:float[H,W] node:bool[H,W] rights:bool[C,H,W] window:int weight:float ridge:float",
        "int",
        candidate_splits(),
        {
            "gain wins, in a tie": stripes(4, weight=1),
            "coherency wins, in a tie": stripes(4, weight=8),
            "coherency is averaged over the node alone": stripes(12, weight=4),
        },
        any_best_split,
    ),
    Operation(
        "candidate_scores",
        ["SCRF eq. 3", "SCRF eq. 6", "SCRF eq. 7", "SCRF eq. 8"],
        "image:float[H,W,L] node:bool[H,W] window:int weight:float ridge:float "
        "kind:int[C] first:int[C,3] second:int[C,3] bias:float[C] threshold:float[C]",
        "float[C]",
        tested_nodes(),
        {
            "the gain is on the pixel's own value": one_test(RAMP, (0, 1, 0)),
            "the gain is on the probed layer": one_test(np.dstack([RAMP % 2, RAMP]), (0, 0, 1)),
        },
        close_scores,
    ),
    Operation(
        "grow_tree",
        ["Structured eq. 2", "Structured eq. 4"],
        "features:float[N,F] labels:int[N] depth:int min_leaf:int",
        "int[N,depth+1]",
        training_sets(),
        {
            "equal values cannot be parted": ([[1], [1], [2]], [0, 1, 1], 2, 1),
            "a side of exactly min_leaf": ([[0], [1], [2], [3]], [0, 1, 1, 1], 2, 2),
            "200 samples": (scrambled((200, 3), 32), scrambled([200], 4), 5, 2),
        },
        audited,
    ),
]
