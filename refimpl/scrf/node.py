"""The pixels S_n that reach a node, and what eq. 7 needs to know about where they lie."""

from functools import cached_property

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, Shape, record
from refimpl.scrf.coherency import coherency


@record
class NodePixels:
    """N pixels of an image, by their numbers in reading order, which increase."""

    pixels: Ints
    shape: Shape  # the image's (H, W)

    @cached_property
    def mask(self) -> Bools:
        mask = np.zeros(self.shape, bool)
        mask.ravel()[self.pixels] = True
        return mask

    @cached_property
    def box(self) -> Bools:
        """The mask, cut down to the rectangle around the node."""
        rows, columns = np.flatnonzero(self.mask.any(axis=1)), np.flatnonzero(self.mask.any(axis=0))
        return self.mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()

    @cached_property
    def places_in_box(self) -> Ints:
        return np.flatnonzero(self.box)

    def coherencies(self, right: Bools, window: int) -> Floats:
        """Eq. 7 at each of the node's pixels, for C splits of them. Both are (C, N)."""
        pictures = np.zeros((len(right), self.box.size), bool)
        for picture, sides in zip(pictures, right):
            picture[self.places_in_box] = sides
        C = coherency(self.box, pictures.reshape(-1, *self.box.shape), window)
        return C.reshape(pictures.shape).take(self.places_in_box, axis=1)

    def partners(self, pixels: Ints, offsets: Ints) -> tuple[Ints, Bools]:
        """The pixel at `offsets` (2, n) from each of n pixels, and whether it is in the node."""
        height, width = self.shape
        row, column = np.divmod(pixels, width) + offsets
        in_image = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        partners = np.where(in_image, row * width + column, pixels)
        return partners, in_image & self.mask.take(partners)
