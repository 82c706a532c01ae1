"""Segmenters whose posterior is a product of named factors, as in eq. 1."""

from abc import abstractmethod

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.segmenter import Learned, Segmenter
from refimpl.forest.histograms import normalise
from refimpl.imaging.resizing import resize_bytes, shape_within
from refimpl.structured.priors import posterior


class ProductSegmenter(Segmenter[Learned]):
    """A method supplies `_learn` and `_priors`."""

    @abstractmethod
    def _priors(self, image: Array) -> dict[str, Floats]:
        """The factors for a uint8 image (H, W, C). They broadcast to (h, w, K)."""

    def priors(self, image: Array) -> dict[str, Floats]:
        """The distributions whose product is the posterior, by name, each (h, w, K).

        They have the size at which the model worked. A field so wide that `predict` tiles it is
        shrunk to one tile here.
        """
        image = self.working_image(image)
        priors = self._priors(resize_bytes(image, shape_within(image.shape, self.max_pixels)))
        return dict(zip(priors, map(normalise, np.broadcast_arrays(*priors.values()))))

    def _posterior(self, image: Array) -> Floats:
        return posterior(list(self._priors(image).values()))
