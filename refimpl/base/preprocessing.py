"""From a user's images and class ids to those that a method works with."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from refimpl.arrays import Array, Ints, record
from refimpl.base.intensity import IntensityScaler
from refimpl.base.scale import SizeScaler
from refimpl.base.tiling import tiles
from refimpl.base.training_set import TrainingSet
from refimpl.base.validation import RGBA_CHANNELS, checked_image
from refimpl.imaging.resizing import resize_bytes, shrink_labels


@record
class Preprocessor:
    """What a model remembers of its training data, to treat new images as it treated those."""

    intensity: IntensityScaler
    size: SizeScaler
    classes: Ints  # (K,) the user's id of each of the labels 0 to K - 1

    @classmethod
    def fit(
        cls,
        images: Sequence[Array],
        labels: Sequence[Ints],
        classes: Ints,
        scale: str,
        max_pixels: float,
    ) -> Self:
        """For checked images. Without masks, `labels` is empty."""
        size = SizeScaler.fit([image.shape for image in images], scale, max_pixels)
        return cls(IntensityScaler.fit(images, labels), size, classes)

    def training_image(self, image: Array) -> Array:
        """One of the images that `fit` saw, as uint8 (h, w, C)."""
        shape = self.size.working_shape(image.shape, self.size.scale)
        return resize_bytes(self.intensity.transform(image), shape)

    def new_image(self, image: Array, scale: str | None, rgba: bool) -> Array:
        """Any image as uint8 (h, w, C), or an error if it is unlike the training images."""
        image = checked_image(image, rgba and len(self.intensity.black) != RGBA_CHANNELS)
        shape = self.size.working_shape(image.shape, scale)
        levels = self.intensity.transform(image)
        self.intensity.check(image)
        return resize_bytes(levels, shape)

    def training_set(
        self, images: Sequence[Array], labels: Sequence[Ints], max_pixels: int
    ) -> TrainingSet:
        """The images that have labels. One that is still past `max_pixels` is cut into tiles."""
        data = TrainingSet([], [], len(self.classes))
        for image, label in zip(images, labels):
            image = self.training_image(image)
            label = shrink_labels(label, image.shape[:2])
            for tile, core in tiles(label.shape, max_pixels):
                if label[tile][core].max() >= 0:
                    data.images.append(image[tile][core])
                    data.labels.append(label[tile][core])
        return data


def numbered(mask: Ints, classes: Ints) -> Ints:
    """A mask's ids as int16 positions in `classes`. -1 stays -1.

    >>> numbered(np.array([300, -1, 7]), np.array([7, 300]))
    array([ 1, -1,  0], dtype=int16)
    """
    if classes[-1] == len(classes) - 1:
        return mask.astype(np.int16, copy=False)
    return (np.searchsorted(classes, mask, side="right") - 1).astype(np.int16)
