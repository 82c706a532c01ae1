"""The size at which a model works on an image."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from refimpl.arrays import Ints, Shape, record
from refimpl.errors import InputError
from refimpl.imaging.resizing import scaled_shape

SCALES = "native", "fit"
SIMILAR_AREA = 2  # images that differ by no more than this in area are taken to be alike


@record
class SizeScaler:
    """Under `native` a pixel is a pixel. Under `fit` each image is one whole scene."""

    areas: Ints  # (2,) pixels in the smallest and the largest training image
    working_areas: Ints  # (2,) the same, as they were worked on
    zoom: float  # what `native` multiplies each side by; 1 unless the training images were shrunk
    scale: str  # the one that training used

    @classmethod
    def fit(cls, shapes: Sequence[Shape], scale: str, max_pixels: float) -> Self:
        """For training images of `shapes`, of which the median is shrunk to `max_pixels`."""
        areas = np.sort([shape[0] * shape[1] for shape in shapes])
        median, ends = areas[(len(areas) - 1) // 2], areas[[0, -1]]
        shrinking = min(max_pixels / median, 1)
        working = np.array([median, median]) if scale == "fit" else ends
        return cls(ends, np.rint(working * shrinking).astype(int), math.sqrt(shrinking), scale)

    def working_shape(self, shape: Shape, scale: str | None) -> Shape:
        """The (h, w) at which an image is worked on. With no `scale`, its size must be familiar."""
        area, (smallest, largest) = shape[0] * shape[1], self.areas
        if scale is None and not smallest / SIMILAR_AREA <= area <= largest * SIMILAR_AREA:
            trained = f"{smallest:,} to {largest:,}" if 0 < smallest < largest else f"{largest:,}"
            raise InputError(
                f"the image has {area:,} pixels, and the training images had {trained}; give "
                'scale="native" if a pixel is as large as in training, or scale="fit" if the '
                "image is a whole scene like those"
            )
        if (scale or self.scale) == "fit":
            return scaled_shape(shape, math.sqrt(np.clip(area, *self.working_areas) / area))
        return scaled_shape(shape, self.zoom)
