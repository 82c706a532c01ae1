"""Large inputs for the structured forest."""

import numpy as np
from numpy.random import RandomState

from refimpl.errors import MAX_CLASSES
from refimpl.oracle.large.cases import LONG, MEDIUM, SHORT, pushed
from refimpl.oracle.large.values import (
    LONG_SUM,
    OFFSET,
    PHOTO,
    SQUARE,
    distributions,
    fractions,
    split_samples,
)
from refimpl.structured.patches import VOID

MOST_FACTORS = 70  # the product of more would underflow float32
WIDEST_PATCH = 40  # a model's label patch has a side of at most 31


@pushed(
    {
        OFFSET: {"N": 301, "offset": 256},
        f"{OFFSET}, in a long sum": {"N": LONG, "K": 1, "offset": 256},
        LONG_SUM: {"N": LONG, "D": 1, "K": 1, "faint": 1},
    },
    N=LONG,
    D=SHORT,
    K=SHORT,
)
def class_variance(
    rng: RandomState, N: int = 41, D: int = 2, K: int = 3, offset: int = 0, faint: int = 0
) -> tuple:
    targets, right = split_samples(rng, max(N, 6 * K), D, offset, faint)
    return targets, rng.randint(K, size=len(right)), right


@pushed(
    {
        "a whole image": SQUARE,
        "the paper's patches and classes": {"H": 67, "W": 69, "r": 11, "K": 21},
        "more than 255 votes for a class": {"H": 37, "W": 39, "r": 35},
        "the most classes": {"K": MAX_CLASSES},
    },
    H=MEDIUM,
    W=MEDIUM,
    r=WIDEST_PATCH,
    K=MAX_CLASSES,
)
def simple_fusion(rng: RandomState, H: int = 7, W: int = 9, r: int = 3, K: int = 3) -> tuple:
    labels = [*range(K), VOID, *[K - 1] * K]  # half of the votes go to the last class
    return rng.choice(labels, (H, W, (r | 1) ** 2)), K


@pushed(
    {LONG_SUM: {"N": LONG, "faint": 1}, "many voters and cells": {"N": 1031, "V": 1033, "K": 21}},
    N=LONG,
    K=SHORT,
    V=LONG,
)
def hough_space(rng: RandomState, N: int = 5, K: int = 3, V: int = 3, faint: int = 0) -> tuple:
    return distributions(rng, (N, K), faint), np.maximum(fractions(rng, (N, V)), faint)


@pushed(
    {
        "a hull of more than 128 corners": {"H": 481, "W": 521, "K": 2, "style": 1},
        "long sides on a photo": PHOTO | {"N": 7},
        LONG_SUM: {"N": 100_001, "faint": 1},
    },
    N=MEDIUM,
    K=SHORT,
    H=MEDIUM,
    W=MEDIUM,
)
def hull_prior(
    rng: RandomState,
    N: int = 9,
    K: int = 3,
    H: int = 21,
    W: int = 19,
    faint: int = 0,
    style: int = 0,
) -> tuple:
    """Voters within an ellipse, and the last in a corner. Style 1 has the ellipse's whole rim."""
    rows = np.arange(H).repeat(2) if style else rng.randint(H, size=N)
    across = np.tile([-1, 1], H) if style else rng.uniform(-1, 1, N)
    half_width = np.sqrt(1 - ((2 * rows + 1) / H - 1) ** 2) * (W - 1) / 2
    columns = (W - 1) // 2 + np.trunc(across * half_width)
    voters = rng.permutation(np.column_stack([rows, columns]))
    if not style:
        voters[-1] = H - 1, W - 1
    return voters, distributions(rng, (len(voters), K), faint), H, W


@pushed({"a whole image": SQUARE | {"L": 5}}, L=SHORT, H=MEDIUM, W=MEDIUM, K=SHORT)
def mix_hypotheses(rng: RandomState, L: int = 3, H: int = 3, W: int = 5, K: int = 3) -> tuple:
    return distributions(rng, (L, H, W, K)), 8 * fractions(rng, (L,))


@pushed(
    {
        "a photo, and the paper's patches": PHOTO | {"N": 3001, "r": 11},
        "wide masks inside the image": {"H": 67, "W": 69, "r": 31},
        LONG_SUM: {"N": LONG, "H": 1, "W": 1, "r": 1, "faint": 1},
    },
    N=MEDIUM,
    r=WIDEST_PATCH,
    K=SHORT,
    H=SHORT,
    W=SHORT,
)
def ism_prior(
    rng: RandomState, N: int = 61, r: int = 5, K: int = 3, H: int = 7, W: int = 9, faint: int = 0
) -> tuple:
    voters = rng.randint((H, W), size=(N, 2))
    voters[-1] = H - 1, W - 1
    masks, support = rng.rand(N, r | 1, r | 1) < 0.7 + faint, np.maximum(rng.rand(N), faint)
    return voters, masks, distributions(rng, (N, K), faint), support, H, W


@pushed({LONG_SUM: {"N": LONG, "faint": 1}}, N=LONG, K=SHORT)
def global_prior(rng: RandomState, N: int = 5, K: int = 3, faint: int = 0) -> tuple:
    return (distributions(rng, (N, K), faint),)


@pushed(
    {
        "a photo, where a float32 summed-area table fails": PHOTO,
        "the paper's window and classes": {"H": 67, "W": 69, "window": 11, "K": 21},
        "a wide window inside the image": {"H": 67, "W": 69, "window": 31},
        "the whole of a photo": PHOTO | {"window": 0},
        LONG_SUM: PHOTO | {"window": 0, "faint": 1},
    },
    H=MEDIUM,
    W=MEDIUM,
    K=SHORT,
    window=SHORT,
)
def consensus(
    rng: RandomState, H: int = 7, W: int = 9, K: int = 3, window: int = 3, faint: int = 0
) -> tuple:
    return distributions(rng, (H, W, K), faint), window and window | 1


@pushed({"a whole image": {"N": 68_001, "K": 21}}, F=MOST_FACTORS, N=LONG, K=SHORT)
def posterior(rng: RandomState, F: int = 3, N: int = 5, K: int = 2) -> tuple:
    factors = distributions(rng, (F, N, K))
    return (factors if F <= 4 else (factors + 3 / K) / 4,)  # many must be mild, or they underflow
