"""Images and labels in the one form that every method learns from."""

import numpy as np

from refimpl.arrays import Array, Counts, Ints, record


@record
class TrainingSet:
    """Images as uint8 (H, W, C), and labels as int16 (H, W): 0 to K - 1, or -1 for none."""

    images: list[Array]
    labels: list[Ints]
    class_count: int

    def class_pixels(self) -> Counts:
        """The labelled pixels of each class in each image, (images, K)."""
        bins = self.class_count + 1
        return np.array([np.bincount(y.ravel() + 1, minlength=bins)[1:] for y in self.labels])
