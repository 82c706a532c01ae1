"""The location prior: where in an image each class tends to lie, as the sky does at the top."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats, Ints
from refimpl.imaging.resizing import resize_labels

GRID = 32  # places along each side
BLUR = 1.5, 2.5  # in places, down and across; height says more than the side does
ANYWHERE = 0.1  # any class may turn up where it was never seen


def location_prior(masks: Sequence[Ints], class_count: int) -> Floats:
    """How many times more common each class is at each place than on average: (32, 32, K)."""
    counts = np.zeros((GRID, GRID, class_count), np.float32)
    for mask in masks:
        counts += resize_labels(mask, (GRID, GRID))[..., None] == np.arange(class_count)
    counts = ndimage.gaussian_filter(counts, (*BLUR, 0), mode="nearest")
    counts += ANYWHERE * counts.mean(axis=(0, 1)) + 1 / GRID  # a tiny class may have no count
    return counts / counts.mean(axis=(0, 1))
