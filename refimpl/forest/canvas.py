"""Images laid out in one array, so that probing a neighbour is one addition and one look-up."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from refimpl.arrays import Array, Ints, record


@record
class Canvas:
    """Samples whose surroundings can be probed. Sample s sits at `values.flat[origins[s]]`."""

    values: Array  # (rows, columns, channels), contiguous
    origins: Ints  # (samples,)

    def address(self, probes: Ints) -> Ints:
        """Translate probes (..., 3), each (row offset, column offset, channel), for `read`."""
        _, columns, channels = self.values.shape
        row, column, channel = (probes[..., axis].astype(np.int32) for axis in range(3))
        return (row * columns + column) * channels + channel

    def read(self, samples: Ints | slice, addresses: Ints) -> Array:
        """The value at each address, seen from each sample. The two broadcast."""
        return self.values.take(self.origins[samples] + addresses)

    @classmethod
    def of_table(cls, descriptors: Array) -> Self:
        """Descriptor vectors (N, D): an image one pixel wide, probed with no offsets."""
        count, length = descriptors.shape
        return cls(np.ascontiguousarray(descriptors)[:, None], np.arange(count) * length)

    @classmethod
    def of_image(cls, image: Array, margin: int) -> Self:
        """Every pixel of an image (H, W, C), in reading order. Its border repeats for `margin`."""
        return cls.of_images([image], [np.ones(image.shape[:2], bool)], margin)

    @classmethod
    def of_images(cls, images: Iterable[Array], sampled: Sequence[Array], margin: int) -> Self:
        """The pixels marked in `sampled`, a boolean (H, W) for each image, in reading order."""
        corners, extent = _shelve([np.add(mask.shape, 2 * margin) for mask in sampled])
        origins: list[Ints] = []
        for image, mask, (top, left) in zip(images, sampled, corners):
            padded = np.pad(image, [(margin, margin), (margin, margin), (0, 0)], mode="edge")
            height, width, channels = padded.shape
            if not origins:
                values = np.zeros((*extent, channels), image.dtype)
            values[top : top + height, left : left + width] = padded
            rows, columns = np.nonzero(mask)
            origins.append(((top + margin + rows) * extent[1] + left + margin + columns) * channels)
        return cls(values, np.concatenate(origins))


def _shelve(shapes: Sequence[Ints]) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Place rectangles side by side on shelves, tallest first: their corners, and the extent."""
    columns = max(width for _, width in shapes)
    corners = [(0, 0)] * len(shapes)
    top = left = bottom = 0
    for index in sorted(range(len(shapes)), key=lambda index: -shapes[index][0]):
        height, width = shapes[index]
        if left + width > columns:
            top, left = bottom, 0
        corners[index] = top, left
        left, bottom = left + width, max(bottom, top + height)
    return corners, (bottom, columns)
