"""Large inputs for the features, and for the final prediction."""

import numpy as np
from numpy.random import RandomState

from refimpl.errors import MAX_CLASSES
from refimpl.oracle.large.cases import MEDIUM, SHORT, pushed
from refimpl.oracle.large.values import (
    LONG_SUM,
    OFFSET,
    PHOTO,
    SQUARE,
    blobs,
    distributions,
    faint_terms,
    fractions,
)
from refimpl.rf2.descriptors import COLOURS, TEXTONS

WIDEST_DISC = 20  # SCRF's has a radius of 6


@pushed({"a photo": PHOTO}, H=MEDIUM, W=MEDIUM)
def lab(rng: RandomState, H: int = 5, W: int = 7) -> tuple:
    return (fractions(rng, (H, W, 3)) ** 2,)  # many are dark, where the curves change


@pushed(
    {"a whole image, and the paper's disc": SQUARE | {"radius": 6}},
    H=MEDIUM,
    W=MEDIUM,
    C=SHORT,
    radius=WIDEST_DISC,
)
def bilateral(rng: RandomState, H: int = 7, W: int = 9, C: int = 3, radius: int = 2) -> tuple:
    image = blobs(rng, (H, W), 0.5)[..., None] / 2 + fractions(rng, (H, W, C)) / 4
    return image, radius / 2, np.sqrt(C) / 8


@pushed({"a photo": PHOTO, OFFSET: SQUARE | {"offset": 256}}, H=MEDIUM, W=MEDIUM)
def orientation_energy(rng: RandomState, H: int = 11, W: int = 13, offset: int = 0) -> tuple:
    return (offset + fractions(rng, (H, W)),)


@pushed(
    {"a whole image": SQUARE | {"V": 30}, "textons": {"H": 67, "W": 69, "F": 18, "V": 250}},
    **dict.fromkeys(["H", "W", "F", "V"], SHORT),
)
def nearest_words(rng: RandomState, H: int = 11, W: int = 13, F: int = 3, V: int = 5) -> tuple:
    return fractions(rng, (H, W, F)), fractions(rng, (V, F)), 0.75 + fractions(rng, (F,)) / 2


@pushed(
    {"a photo": PHOTO | {"N": 99, "n": 50}, LONG_SUM: PHOTO | {"n": 1, "faint": 1}},
    **dict.fromkeys(["H", "W", "N", "n"], SHORT),
)
def region_descriptor(
    rng: RandomState, H: int = 19, W: int = 21, N: int = 3, n: int = 3, faint: int = 0
) -> tuple:
    """The finest regions are the cells of n random points. The last region is the whole image."""
    points = rng.permutation(H * W)[:n]
    rows, columns = np.indices((H, W), np.int32, sparse=True)
    distances = np.abs(rows[..., None] - points // W) + np.abs(columns[..., None] - points % W)
    members = rng.rand(N, len(points)) < 1 / n
    members[np.arange(N), rng.randint(len(points), size=N)] = members[-1] = True
    # Half of the pixels have the last word, so that its count passes 16 bits.
    colours, textons = (
        np.minimum(rng.randint(2 * V, size=(H, W)), V - 1) for V in (COLOURS, TEXTONS)
    )
    contours = fractions(rng, (H, W)) * blobs(rng, (H, W), 0.5)
    if faint:
        contours = faint_terms(rng, (H, W)) * (columns % 5 < 3)
    return distances.argmin(axis=-1), members, colours, textons, contours


@pushed(
    {
        "a photo from a small posterior": {"h": 81, "w": 121, "K": 21, "zoom": 4},
        "a whole image at its own size": {"h": 259, "w": 263, "zoom": 1},
        "the most classes": {"K": MAX_CLASSES},
    },
    h=SHORT,
    w=SHORT,
    K=MAX_CLASSES,
    zoom=40,
)
def predict_labels(rng: RandomState, h: int = 5, w: int = 7, K: int = 3, zoom: int = 2) -> tuple:
    return distributions(rng, (h, w, K)), h * zoom - (zoom > 1), w * zoom + (zoom > 1)
