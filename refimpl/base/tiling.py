"""Working on a large image a tile at a time."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from refimpl.arrays import Array, Shape

SLACK = 1.25  # an image only this much too large is not worth its seams
MARGINS_IN_A_SIDE = 16  # so that under a quarter of a tile is overlap

Window = tuple[slice, ...]


def tiles(shape: Shape, max_pixels: int) -> Iterator[tuple[Window, Window]]:
    """Overlapping tiles of about `max_pixels` at most, each with its core within it.

    The cores cover the image once. A small image is one tile.
    """
    if shape[0] * shape[1] <= SLACK * max_pixels:
        yield np.s_[:, :], np.s_[:, :]
        return
    side = math.isqrt(max_pixels)
    for (rows, core_rows), (columns, core_columns) in product(
        *(_spans(n, side) for n in shape[:2])
    ):
        yield (rows, columns), (core_rows, core_columns)


def _spans(length: int, side: int) -> Iterator[tuple[slice, slice]]:
    margin = side // MARGINS_IN_A_SIDE
    count = math.ceil(length / (side - 2 * margin))
    for index in range(count):
        start, stop = index * length // count, (index + 1) * length // count
        before = min(margin, start)
        yield slice(start - before, stop + margin), slice(before, before + stop - start)


def by_tiles(function: Callable[[Array], Array], image: Array, max_pixels: int) -> Array:
    """`function(image)`, for a function that gives something for each pixel of a tile."""
    result: Array = np.empty(0)
    for tile, core in tiles(image.shape, max_pixels):
        piece = function(image[tile])
        if piece.shape[:2] == image.shape[:2]:
            return piece
        if not result.size:
            result = np.empty(image.shape[:2] + piece.shape[2:], piece.dtype)
        result[tile][core] = piece[core]
    return result
