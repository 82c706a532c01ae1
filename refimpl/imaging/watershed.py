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
    sides = cracks(regions)
    pairs, border = touching_pairs(regions, sides)
    return pairs, np.bincount(border, contours.ravel()[sides].max(axis=0)), np.bincount(border)


def cracks(regions: Ints) -> Ints:
    """The 4-neighbours that are in different regions, as flat indices (2, N), the lower first.

    >>> cracks(np.array([[0, 0], [0, 1]])).T
    array([[1, 3],
           [2, 3]])
    """
    width = regions.shape[1]
    above = np.flatnonzero(regions[:-1] != regions[1:])
    columns, rows = np.nonzero(regions.T[:-1] != regions.T[1:])
    left = rows * width + columns
    return np.hstack([[above, above + width], [left, left + 1]])


def touching_pairs(regions: Ints, sides: Ints) -> tuple[Ints, Ints]:
    """The distinct pairs of regions (E, 2) at flat indices (2, N), and which pair each is, (N,)."""
    count = int(regions.max()) + 1
    a, b = regions.ravel()[sides].astype(np.int64)
    keys, pair = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_inverse=True)
    return np.stack(np.divmod(keys, count), axis=-1), pair


def border_lines(regions: Ints, strengths: Floats) -> Floats:
    """Draw the borders, whose strengths (E,) are in the order of `borders`, on (H, W) zeros.

    As in BSDS500, a pixel shows the strongest crack that meets its lower right corner.

    >>> border_lines(np.array([[0, 0, 1], [0, 0, 1]]), np.array([0.5]))
    array([[0. , 0.5, 0. ],
           [0. , 0.5, 0. ]], dtype=float32)
    """
    sides = cracks(regions)
    is_level = sides[1] - sides[0] == regions.shape[1]
    right, below = at_pixel = np.zeros((2, *regions.shape), np.float32)
    at_pixel.reshape(2, -1)[is_level * 1, sides[0]] = strengths[touching_pairs(regions, sides)[1]]
    right[:-1] = np.maximum(right[:-1], right[1:])
    below[:, :-1] = np.maximum(below[:, :-1], below[:, 1:])
    return np.maximum(right, below)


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
