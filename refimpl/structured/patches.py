"""Small-scale context: label patches, the one that speaks for a set, and their fusion (eq. 6)."""

import math

import numpy as np

from refimpl.arrays import Floats, Ints
from refimpl.forest.histograms import normalise

VOID = 255  # an unlabelled place in a patch, which is uint8


def most_representative(patches: Ints) -> Ints:
    """Of n label patches (n, ..., P), the one with the highest joint probability: (..., P).

        argmax_i Π_j p_j(patch i's label at j),   p_j the share of the patches with that label at j

    A VOID agrees with no other, so a patch of them can pad a set. The first of equals wins.

    >>> most_representative(np.array([[0, 1], [1, 1], [1, 1], [1, 0]]))
    array([1, 1])
    """
    agreeing = np.ones(patches.shape, np.min_scalar_type(len(patches)))  # n · p_j, itself included
    for i in range(1, len(patches)):
        same = ((patches[:i] == patches[i]) & (patches[i] != VOID)).view(np.uint8)
        agreeing[:i] += same
        agreeing[i] += same.sum(axis=0, dtype=agreeing.dtype)
    log_joint = np.einsum("...j->...", np.log(agreeing.astype(np.float32)))
    best = log_joint.argmax(axis=0).ravel()
    rows = patches.reshape(len(patches), len(best), -1)
    return rows[best, np.arange(len(best))].reshape(patches.shape[1:])


def fusion_weights(patches: Ints, class_count: int) -> Floats:
    """What makes up for the votes that each class loses in eq. 6, from patches (n, r²): (K,).

    A patch centred on a thin line says "line" at few of its places, so the line is outvoted. The
    weight is a class's share of the centres, divided by its share of all places.

    >>> fusion_weights(np.array([[0, 1, 0], [0, 0, 0]]), class_count=2)
    array([0.6, 3. ], dtype=float32)
    """
    area = patches.shape[1]
    at_centre = np.bincount(patches[:, area // 2], minlength=class_count)[:class_count]
    anywhere = np.bincount(patches.ravel(), minlength=class_count)[:class_count] / area
    return np.divide(at_centre, anywhere, out=np.ones(class_count, np.float32), where=at_centre > 0)


def simple_fusion(patches: Ints, class_count: int) -> Floats:
    """Let the patches that cover a pixel vote on its class [Structured eq. 6].

        p(y | u) = the share of the patches v around u with ŷ(v, u) = y

    `patches` is (H, W, r²), the patch predicted at each pixel. The result is (H, W, K).
    VOID abstains, and a pixel with no votes is uniform.

    >>> says_0, says_1 = np.zeros(9, int), np.ones(9, int)
    >>> simple_fusion(np.array([[says_0, says_1, says_1]]), 2)[0, :, 1].round(2)
    array([0.5 , 0.67, 1.  ], dtype=float32)
    """
    height, width, area = patches.shape
    side = math.isqrt(area)
    classes = np.arange(class_count, dtype=patches.dtype)[:, None, None]
    votes = np.zeros((class_count, height + side - 1, width + side - 1), np.min_scalar_type(area))
    for j, (row, column) in enumerate(np.ndindex(side, side)):
        says = patches[..., j].copy() == classes
        votes[:, row : row + height, column : column + width] += says.view(np.uint8)
    inside = votes[:, side // 2 : side // 2 + height, side // 2 : side // 2 + width]
    return normalise(np.moveaxis(inside, 0, -1).astype(np.float32, order="C"))
