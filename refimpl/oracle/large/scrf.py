"""Large inputs for SCRF."""

import numpy as np
from numpy.random import RandomState

from refimpl.forest.splits import SUM, VALUE
from refimpl.oracle.adapters.trees import split_scores
from refimpl.oracle.large.cases import LONG, MEDIUM, SHORT, pushed
from refimpl.oracle.large.trees import BYTE_STEP, deepest, image_and_forest, random_tests
from refimpl.oracle.large.values import (
    LONG_SUM,
    OFFSET,
    PHOTO,
    SQUARE,
    blobs,
    faint_terms,
    fractions,
    split_samples,
)

NARROWLY = 0.005  # a share of the weight; the winner leads by a few tolerances
IMAGES = {
    "a photo": PHOTO,
    "one long row": {"H": 1, "W": 70_001},
    "one long column": {"H": 70_001, "W": 1},
}


@pushed(m=SHORT, styles=2)
def gaussian_entropy(rng: RandomState, m: int = 3, style: int = 0) -> tuple:
    """The determinant soon underflows in one style, and overflows in the other."""
    root = rng.randint(-4, 5, size=(m, m))
    return ((root @ root.T / m + 4 * np.eye(m)) * [1 / 1024, 64][style],)


@pushed(
    {
        OFFSET: {"N": 301, "offset": 256},
        f"{OFFSET}, in a long sum": {"N": LONG, "offset": 256},
        f"{OFFSET}, in one channel": {"N": 70_001, "m": 1, "offset": 256},
        LONG_SUM: {"N": LONG, "m": 1, "faint": 1},
    },
    N=LONG,
    m=SHORT,
)
def log_det_gain(
    rng: RandomState, N: int = 41, m: int = 2, offset: int = 0, faint: int = 0
) -> tuple:
    values, right = split_samples(rng, N, m, offset, faint)
    return values, right ^ (faint and np.arange(N) < N // 2), 1 / 16


@pushed(
    IMAGES | {"the widest window of a model": {"H": 131, "W": 133, "window": 99}},
    H=MEDIUM,
    W=MEDIUM,
    window=SHORT,
)
def coherency(rng: RandomState, H: int = 13, W: int = 11, window: int = 9) -> tuple:
    return *node_edges.make(rng, H, W), window | 1


@pushed({LONG_SUM: {"N": LONG, "faint": 1}}, N=LONG)
def split_score(rng: RandomState, N: int = 5, faint: int = 0) -> tuple:
    rising = fractions(rng, (N,)) * np.linspace(0.5, 1, N)
    return rng.rand(), faint_terms(rng, (N,)) if faint else rising, 8


@pushed(
    {
        "sides of more than 65,536 pixels": {"H": 391, "W": 481, "C": 3},
        OFFSET: SQUARE | {"offset": 256},
        "1,000 candidates": {"C": 1001},
    },
    styles=4,
    **dict.fromkeys(["H", "W", "C"], SHORT),
    window=40,
)
def best_split(
    rng: RandomState,
    H: int = 13,
    W: int = 11,
    C: int = 5,
    window: int = 5,
    offset: int = 0,
    style: int = 0,
) -> tuple:
    """Noisy copies of one good split, the best of them last, or in odd styles in the middle.

    In style 1 they differ only at the image's far end. In styles 2 and 3, one split has the best
    gain and another the best coherency, and the weight lets one or the other just win.
    """
    node, right = blobs(rng, (H, W), 0.9), blobs(rng, (H, W), 0.5)
    node[-1] = node[:, -1] = True
    rising = np.outer(np.linspace(0.3, 0.8, H), np.linspace(0.3, 0.8, W))
    speckled = right & (fractions(rng, (H, W)) >= rising * (style > 1))
    layer = offset + (fractions(rng, (H, W)) + 2 * speckled) / 4
    noise = fractions(rng, (C, H, W)) < np.linspace(0.1, 0.3, C)[:, None, None]
    if style == 1:
        noise[:, : H - 1 - H // 16, :] &= H <= W
        noise[:, :, : W - 1 - W // 16] &= W < H
    rights, weight, ridge = right ^ noise, 8.0, 1 / 16
    if style > 1:
        rights[-2:] = right, speckled
        gain, coherent = (
            np.diff(split_scores(layer, node, rights[-2:], window | 1, each, ridge)).item()
            for each in (0, np.inf)
        )
        if gain > 0 > coherent:
            weight = gain / -coherent * (1 + NARROWLY if style == 2 else 1 - NARROWLY)
    order = split_scores(layer, node, rights, window | 1, weight, ridge).argsort()
    return layer, node, rights[np.roll(order, C // 2 * (style % 2))], window | 1, weight, ridge


@pushed(
    {
        "a photo": PHOTO | {"L": 6},
        OFFSET: SQUARE | {"offset": 65_536},
        "1,000 candidates": {"C": 1001},
        "far probes inside the image": {"H": 67, "W": 69, "reach": 49},
    },
    **dict.fromkeys(["H", "W", "L", "C"], SHORT),
    window=99,
    reach=SHORT,
)
def candidate_scores(
    rng: RandomState,
    H: int = 13,
    W: int = 11,
    L: int = 3,
    C: int = 5,
    window: int = 5,
    reach: int = 2,
    offset: int = 0,
) -> tuple:
    node = blobs(rng, (H, W), 0.9)
    node[-1, -1] = True
    image = rng.randint(128, size=(H, W, L)) + 128 * blobs(rng, (H, W), 0.5)[..., None]
    kind, first, second, bias, threshold = random_tests(rng, C, L, reach)
    threshold += offset * np.select([kind == VALUE, kind == SUM], [1, 2])
    tests = kind, first, second, offset + bias, threshold
    return offset + image * BYTE_STEP, node, window | 1, 8, 64, *tests


@pushed(IMAGES, H=MEDIUM, W=MEDIUM)
def node_edges(rng: RandomState, H: int = 13, W: int = 11) -> tuple:
    return blobs(rng, (H, W), 0.9), blobs(rng, (H, W), 0.7)


@pushed({"a photo": PHOTO | {"M": 17}}, M=MEDIUM, H=MEDIUM, W=MEDIUM)
def level_edges(rng: RandomState, M: int = 3, H: int = 7, W: int = 9) -> tuple:
    edges = rng.rand(M, H, W) < 0.7 / M
    edges[:, 0, 0] = np.arange(M) < 256  # a count in a byte comes round to 0
    edges[:, -1, -1] = np.arange(M) == M - 1
    return (edges,)


@pushed({"a photo": PHOTO}, D=SHORT, H=MEDIUM, W=MEDIUM)
def tree_edges(rng: RandomState, D: int = 5, H: int = 7, W: int = 9) -> tuple:
    return (rng.rand(D, H, W) < rng.rand(H, W),)


@pushed(
    {
        "a photo, and the paper's trees": PHOTO | {"C": 6, "M": 63, "reach": 2},
        "far probes inside the image": {"H": 141, "W": 151, "reach": 140},
        "a large tree on many pixels": {"H": 19, "W": 21, "T": 1, "M": LONG},
        "a tree deeper than 256": {"T": 1, "depth": 261},
    },
    **dict.fromkeys(["H", "W", "C", "T", "M", "reach"], SHORT),
    depth=80,
)
def contour_map(
    rng: RandomState,
    H: int = 9,
    W: int = 11,
    C: int = 3,
    T: int = 2,
    M: int = 7,
    depth: int = 0,
    reach: int = 3,
) -> tuple:
    image, *forest = image_and_forest(rng, H, W, C, T, M, depth, reach)
    return image, deepest(forest[0]), *forest


@pushed({"many pairs": {"P": 70_001, "T": 2}}, P=MEDIUM, T=SHORT, D=SHORT)
def affinity(rng: RandomState, P: int = 21, T: int = 3, D: int = 5) -> tuple:
    """Where two paths part, their nodes still agree in the low 16 bits."""
    first_end, second_end = D - rng.randint(2, size=(2, P, T, 1)) * rng.randint(D, size=(P, T, 1))
    shared = np.minimum(rng.randint(D + 1, size=(P, T, 1)), np.minimum(first_end, second_end) - 1)
    first, second = (
        np.minimum(np.arange(D + 1), first_end),
        np.minimum(np.arange(D + 1), second_end),
    )
    same_leaf = rng.rand(P, T, 1) < 0.2
    return first, np.where(same_leaf, first, second + 2**16 * (second > shared))
