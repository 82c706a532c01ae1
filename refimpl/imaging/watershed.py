"""The basins of a contour map, and the borders between the regions of a label image."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats, Ints

SMOOTHING = 1.0
"""Deviation, in pixels, of the blur that keeps specks of noise from becoming basins."""


def basins(contours: Floats) -> Ints:
    """Number each pixel by the minimum that it drains into: (H, W) to (H, W) ids from 0.

    Every basin is 4-connected.

    >>> basins(np.array([[0, 0, 0, 1, 1, 0, 0, 0.0]]))
    array([[0, 0, 0, 0, 1, 1, 1, 1]])
    """
    drain = _lowest_neighbour(_relief(contours))
    is_minimum = drain == np.arange(drain.size)
    minima, _ = ndimage.label(is_minimum.reshape(contours.shape))
    while not is_minimum[drain].all():
        drain = drain[drain]
    return minima.ravel()[drain].reshape(contours.shape).astype(np.intp) - 1


def borders(regions: Ints, contours: Floats) -> tuple[Ints, Floats, Ints]:
    """The pairs of regions that touch, (E, 2), and each border's summed strength and length, (E,).

    A border is made of the cracks between 4-neighbours. A crack is as strong as the stronger of
    its two pixels, so contours may be one or two pixels thick.
    """
    count = int(regions.max()) + 1
    keys, strengths = [], []
    for ids, values in ((regions, contours), (regions.T, contours.T)):
        crack = ids[:-1] != ids[1:]
        a, b = ids[:-1][crack].astype(np.int64), ids[1:][crack].astype(np.int64)
        keys.append(np.minimum(a, b) * count + np.maximum(a, b))
        strengths.append(np.maximum(values[:-1][crack], values[1:][crack]))
    key, border, length = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    total = np.bincount(border, np.concatenate(strengths), minlength=len(key))
    return np.stack(np.divmod(key, count), axis=-1), total, length


def _relief(contours: Floats) -> Floats:
    """The blurred map, with its flat floors sloping gently away from the contours.

    The slope divides a floor at its narrowest places, which closes the gaps in a contour.
    """
    floor = contours == contours.min()
    if floor.all():
        return np.zeros(contours.shape)
    blurred = ndimage.gaussian_filter(contours.astype(float), SMOOTHING)
    return blurred - 1e-6 * np.ptp(blurred) * ndimage.distance_transform_edt(floor)


def _lowest_neighbour(relief: Floats) -> Ints:
    """For each pixel, the flat index of the lowest among itself and its 4-neighbours, (H·W,)."""
    height, width = relief.shape
    padded = np.pad(relief, 1, constant_values=np.inf)
    lowest, offset = relief, np.zeros(relief.shape, np.intp)
    for down, right in ((-1, 0), (0, -1), (0, 1), (1, 0)):
        neighbour = padded[1 + down : 1 + down + height, 1 + right : 1 + right + width]
        offset[neighbour < lowest] = down * width + right
        lowest = np.minimum(lowest, neighbour)
    return np.arange(relief.size) + offset.ravel()
