"""What a model remembers about its training images, to bring new images into the same terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.errors import InputError
from refimpl.imaging.colour import as_floats, channel_count, is_grey
from refimpl.imaging.resizing import shape_within, shrink

SIMILAR_AREA = 2  # an image up to this many times the largest training image is left as it is
_GLANCE_PIXELS = 20_000  # enough to judge an image's brightness


@dataclass(frozen=True)
class IntensityScaler:
    """Turns any checked image into uint8 (H, W, C), on one scale for all of a model's images."""

    black: Floats  # (C,): the values in [0, 1] that become 0
    white: Floats  # (C,): and 255
    takes_grey: bool  # some training images were grey files
    dimmest: float  # the brightest value of the dimmest training image

    @classmethod
    def of(cls, images: Sequence[Array]) -> Self:
        counts = [channel_count(image) for image in images]
        channels = max(counts)
        if set(counts) not in ({channels}, {1, 3}):
            raise InputError(
                f"the images have different numbers of channels, {sorted(set(counts))}; "
                "give them all the same"
            )
        if all(is_grey(image) for image in images):
            channels = 1
        ends = [np.broadcast_to(_ends(image, channels), (2, channels)) for image in images]
        low, high = np.min(ends, axis=0)[0], np.max(ends, axis=0)[1]
        if channels == 3:  # one scale, so that colours keep their hue
            low, high = np.full(3, low.min()), np.full(3, high.max())
        # Data that uses little of its type's range (12 bits in 16, say) is stretched, with room
        # on both sides for brighter and darker images.
        narrow, room = (low < high) & (high - low < 0.5), (high - low) / 2
        black = np.where(narrow, np.maximum(low - room, 0), 0).astype(np.float32)
        white = np.where(narrow, np.minimum(high + room, 1), 1).astype(np.float32)
        return cls(black, white, 1 in counts, float(np.max(ends, axis=(1, 2)).min()))

    def levels(self, image: Array) -> Array:
        """The image on the model's scale."""
        image = self._with_own_channels(image)
        stretched = (self.white - self.black < 1).any()
        if image.dtype == np.uint8 and image.shape[2] != 4 and not stretched:
            return image
        values = as_floats(image)
        values -= self.black
        values *= 255 / (self.white - self.black)
        return np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8)

    def check_depth(self, image: Array) -> None:
        """Refuse an image whose values are on another scale than the training images' were."""
        middle = np.median(_glance(image), axis=0)[: len(self.white)]
        too_bright = (middle > 3 * self.white).all()
        too_dark = image.dtype == np.uint16 and 0 < image.max() < 2**12 and self.dimmest > 0.25
        if too_bright or too_dark:
            raise InputError(
                f"the image's values are far {'above' if too_bright else 'below'} those that the "
                "model was trained on; save it with the bit depth of the training images"
            )

    def _with_own_channels(self, image: Array) -> Array:
        have, need = channel_count(image), len(self.black)
        if have == need:
            return image
        if (have, need) == (1, 3) and self.takes_grey:
            return np.repeat(image, 3, axis=2)
        if (have, need) == (3, 1) and is_grey(image):
            return as_floats(image)[..., :1]
        raise InputError(
            f"the image has {have} channel(s), and the model was trained on {need}; "
            "convert the image, or train on images like it"
        )


@dataclass(frozen=True)
class Magnification:
    """Tells whether a large image shows the same scenes in more pixels, or a wider field."""

    largest: int  # pixels in the largest training image
    grains: Floats  # (training images, 3)

    @classmethod
    def of(cls, images: Sequence[Array]) -> Self:
        some = images[:: -(-len(images) // 100)]
        return cls(max(image[..., 0].size for image in images), np.array([*map(_grain, some)]))

    def matched(self, image: Array, max_pixels: int) -> Array:
        """The image, shrunk to the training images' size unless its grain says it should not be."""
        if image[..., 0].size <= SIMILAR_AREA * self.largest:
            return shrink(image, shape_within(image.shape, max_pixels))  # as in training
        small = shrink(image, shape_within(image.shape, self.largest))
        as_is, shrunk = (
            np.linalg.norm(self.grains - _grain(version), axis=1).min()
            for version in (image, small)
        )
        spread = float(np.linalg.norm(self.grains.std(axis=0)))
        return image if shrunk > max(2 * as_is, spread) else small


def _grain(image: Array) -> Floats:
    """How the contrast between pixels grows with their distance: from 1 to 2, 4 and 8 pixels."""
    rows = image[:: -(-len(image) // 64)].astype(np.int16)
    contrasts = [np.abs(rows[:, lag:] - rows[:, :-lag]).sum() / rows.size for lag in (1, 2, 4, 8)]
    logs = np.log(np.add(contrasts, 0.1))
    return logs[1:] - logs[0]


def _glance(image: Array) -> Floats:
    step = int(np.sqrt(image[..., 0].size / _GLANCE_PIXELS)) + 1
    return as_floats(image[::step, ::step]).reshape(-1, channel_count(image))


def _ends(image: Array, channels: int) -> Floats:
    """The darkest and the brightest value of each channel, but for a few dead or hot pixels."""
    values = np.sort(np.ascontiguousarray(_glance(image).T[:channels]))
    stray = values.shape[1] // 2000
    return values[:, [stray, -1 - stray]].T
