"""Large inputs for split tests, gains and whole trees."""

import numpy as np
from numpy.random import RandomState

from refimpl.forest.splits import KINDS
from refimpl.oracle.large.cases import LONG, MEDIUM, SHORT, pushed
from refimpl.oracle.large.trees import BYTE_STEP, image_and_forest
from refimpl.oracle.large.values import PHOTO, SQUARE, distributions, fractions


@pushed(N=LONG)
def goes_right(rng: RandomState, N: int = 5) -> tuple:
    """A third are ties, and a third differ only in their last bits."""
    response = rng.randint(-255, 511, size=N) * BYTE_STEP
    return response, response + rng.choice([0, 0, 2**-16, -(2**-16), 40, -BYTE_STEP], N)


@pushed(N=LONG)
def split_response(rng: RandomState, N: int = 5) -> tuple:
    return rng.randint(len(KINDS), size=N), *fractions(rng, (3, N)) * 256 * BYTE_STEP


@pushed({"a billion samples": {"K": 21, "count": 50_000_000}}, K=MEDIUM, count=LONG)
def information_gain(rng: RandomState, K: int = 5, count: int = 9) -> tuple:
    return tuple(np.rint(count * rng.rand(2, K) ** 2))


@pushed(
    {
        "a photo, and the structured forest's probes": PHOTO | {"C": 12, "M": 2001, "reach": 10},
        "far probes inside the image": SQUARE | {"reach": 140},
        "a deep tree on many pixels": {"H": 67, "W": 69, "depth": 99, "M": 301},
        "a large tree on many pixels": {"H": 67, "W": 69, "M": LONG},
        "regions as a column of pixels": {"H": 299, "W": 1, "C": 1430, "M": 301, "reach": 0},
        "one long row": {"H": 1, "W": 70_001, "reach": 1},
        "one long column": {"H": 70_001, "W": 1, "reach": 1},
        "values finer than bytes, and below zero": {"H": 67, "W": 69, "faint": 1},
    },
    **dict.fromkeys(["C", "T", "depth", "reach"], SHORT),
    **dict.fromkeys(["H", "W", "M"], MEDIUM),
)
def route(
    rng: RandomState,
    H: int = 9,
    W: int = 11,
    C: int = 3,
    T: int = 2,
    M: int = 15,
    depth: int = 0,
    reach: int = 3,
    faint: int = 0,
) -> tuple:
    image, *forest = image_and_forest(rng, H, W, C, T, M, depth, reach)
    return image + faint * (rng.randint(-1, 2, image.shape) / 2**14 - 4), *forest


@pushed(
    {"a whole image": {"T": 10, "L": 2001, "K": 21, "N": 68_001}}, T=SHORT, L=LONG, K=SHORT, N=LONG
)
def forest_average(rng: RandomState, T: int = 3, L: int = 5, K: int = 3, N: int = 21) -> tuple:
    return distributions(rng, (T, L, K)), rng.randint(L, size=(T, N))


@pushed(
    {
        "a tree deeper than 64": {"N": 101, "depth": 80, "faint": 1},
        "a tree deeper than 256": {"N": 281, "depth": 270, "faint": 1},
        "more than 256 nodes": {"N": 701, "depth": 12, "K": 9},
        "more than 256 thresholds on a feature": {"N": 1201, "levels": 1024},
        "more than 65,536 samples of a class": {"N": 200_001, "K": 2, "depth": 2},
        "large leaves": {"N": 1201, "min_leaf": 261},
    },
    N=LONG,
    F=SHORT,
    K=SHORT,
)
def grow_tree(
    rng: RandomState,
    N: int = 61,
    F: int = 2,
    K: int = 3,
    depth: int = 3,
    min_leaf: int = 1,
    levels: int = 8,
    faint: int = 0,
) -> tuple:
    if faint:  # where labels alternate along a line, each split peels off one sample
        places = rng.permutation(N)
        return places[:, None], places % 2, depth, min_leaf
    N = max(N, 3 * K)
    features = rng.randint(levels, size=(N, F))
    # The last feature tells most about the early samples, and the first about the late ones.
    telling = np.where(np.arange(N) < 0.47 * N, features[:, -1], features[:, 0]) / levels
    labels = (K * (telling + rng.rand(N) / 2) / 1.5).astype(int)
    if K > 8:  # most samples have one of two labels, which differ only in their highest bit
        highest_bit = 2 ** ((K - 1).bit_length() - 1)
        labels = np.where(rng.rand(N) < 0.7, highest_bit * (features[:, 0] < 2), labels)
    return features / levels, K - 1 - labels, depth, min_leaf
