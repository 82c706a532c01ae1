"""What the contour methods share: how an image is prepared, and the size of the result."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import Estimator, parameter
from refimpl.base.validation import checked_image
from refimpl.base.workers import Progress, Workers
from refimpl.imaging.colour import as_floats, is_grey, lab
from refimpl.imaging.filters import without_hot_pixels
from refimpl.imaging.resizing import resize, shape_within


@dataclass(kw_only=True, eq=False)
class ContourDetector(Estimator):
    """A method that finds the contours of one image, with no training."""

    despeckle: bool = parameter(True, "clip hot and dead pixels, which would dim the contours")
    max_pixels: int = parameter(500_000, "larger images are worked on at this size", low=1)

    def contours(
        self,
        image: Array,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Floats:
        """Contour strength (H, W) in [0, 1]."""
        edges = self._edges(self.layers(image), Workers(jobs, executor, progress))
        return resize(edges.astype(np.float32), np.shape(image))

    def layers(self, image: Array) -> Floats:
        """Lab (H, W, 3), at the size that the image is worked on.

        A grey or many-channel image gives its channels instead of Lab. All are stretched alike,
        so that the widest spans [0, 1], and a dim image has the contours of a bright one.
        """
        values = as_floats(checked_image(image, self.rgba))
        values = values[..., :1] if is_grey(values) else values
        if self.despeckle:
            values = without_hot_pixels(values)
        if values.dtype != np.float32:  # measurements, and not colours in [0, 1]
            values = values - values.min(axis=(0, 1))
            values = (values / (values.max() or 1)).astype(np.float32)
        plain = lab(resize(values, shape_within(values.shape, self.max_pixels)))
        plain -= plain.min(axis=(0, 1))
        plain /= plain.max() or 1
        return plain

    def _edges(self, layers: Floats, workers: Workers) -> Floats:
        """Contour strength at the size of `layers`."""
        raise NotImplementedError
