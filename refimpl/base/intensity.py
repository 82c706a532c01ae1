"""One scale of 256 levels for all of a model's images, whatever their type and range."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.imaging.colour import as_floats, has_white, is_grey

SAMPLED_PIXELS = 20_000  # enough to judge an image's brightness
STRAY_ONE_IN = 2000  # this many of an image's pixels may be dead or hot
CLASS_QUANTILES = np.linspace(0.02, 0.98, 17)  # the values of a class, less its own strays
FEWEST_LEVELS = 8  # a class that gets fewer has lost its texture
UNLIKE_COLOURS = 8  # red, green and blue never differ this many times in range
OTHER_SCALE = 2.5  # the nearest bit depths, 14 and 16, are 4 apart; exposures seldom this far


@record
class IntensityScaler:
    """Turns any checked image into uint8 (H, W, C). Values are in the units of `as_floats`."""

    black: Floats  # (C,) the values that become 0
    white: Floats  # (C,) and 255
    knots: Floats  # (C, n) levels that are then moved to be evenly spaced; often n = 0
    takes_grey: bool  # whether some training images had one channel
    saw_16_bits: bool  # whether some were uint16
    darkest: Floats  # (2,) the least median, and the least bright end, of a training image
    brightest: Floats  # (2,) and the greatest

    @classmethod
    def fit(cls, images: Sequence[Array], labels: Sequence[Ints] = ()) -> Self:
        """The scale that spans the images, and each class of their `labels` however rare it is."""
        channels = _common_channels(images)
        samples = [_sample(image)[:, :channels] for image in images]
        ends = np.array([np.broadcast_to(_ends(sample), (2, channels)) for sample in samples])
        by_class = _class_quantiles(images, labels, channels)
        values = np.concatenate([*ends, *by_class]).astype(ends.dtype)
        has_finer_steps = any(image.itemsize > 1 for image in images)
        ranges = np.ptp(values, axis=0)
        are_bands = has_finer_steps and ranges.max() > UNLIKE_COLOURS * ranges.min()
        are_colours = channels == 3 and not are_bands
        if are_colours:  # one scale, so that colours keep their hue
            values = np.repeat(values.reshape(-1, 1), 3, axis=1)
        black, white = _with_room(values.min(axis=0), values.max(axis=0), _have_white(images))

        # Classes that are orders of magnitude apart cannot share 256 even steps.
        knots = np.zeros((channels, 0))
        spans = np.ptp(by_class, axis=1) * 255 / (white - black)
        if has_finer_steps and ((spans > 0) & (spans < FEWEST_LEVELS)).all(axis=1).any():
            levels = (np.vstack([black, *by_class, white]) - black) * 255 / (white - black)
            knots = np.sort(levels.T)
            if are_colours:
                knots = np.tile(np.sort(knots, axis=None), (3, 1))

        brightness = np.array([_brightness(sample) for sample in samples])
        return cls(
            black,
            white,
            knots,
            takes_grey=any(image.shape[2] == 1 for image in images),
            saw_16_bits=any(map(_is_16_bit, images)),
            darkest=brightness.min(axis=0),
            brightest=brightness.max(axis=0),
        )

    def transform(self, image: Array) -> Array:
        """The image on the model's scale."""
        image = self._with_own_channels(image)
        if image.dtype == np.uint8 and self._is_identity:
            return image
        values = as_floats(image)
        values -= self.black
        values *= 255 / (self.white - self.black)
        if self.knots.size:
            evenly_spaced = np.linspace(0, 255, self.knots.shape[1])
            for channel, knots in enumerate(self.knots):
                values[..., channel] = np.interp(values[..., channel], knots, evenly_spaced)
        return np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8)

    def check(self, image: Array) -> None:
        """Refuse an image whose values are on another scale than the training images' were."""
        brightness = _brightness(_sample(image))
        too_bright = (brightness >= OTHER_SCALE * self.brightest).all() and not (
            self._is_identity and has_white(image)
        )
        too_dark = (OTHER_SCALE * brightness <= self.darkest).all() and (
            _is_16_bit(image) or not has_white(image) or self.white.max() > 1
        )
        if _is_16_bit(image) and not self.saw_16_bits:
            # A camera's 12 or 14 bits cannot be told from a dark picture, unless that was 8-bit.
            too_dark |= image.max() < 2**15 and (image % 257).any()
        if brightness.any() and (too_bright or too_dark):
            raise InputError(
                f"the image's values are far {'above' if too_bright else 'below'} those that the "
                "model was trained on; save it with the bit depth and range of the training images"
            )

    @property
    def _is_identity(self) -> bool:
        return not self.knots.size and bool((self.black == 0).all() and (self.white == 1).all())

    def _with_own_channels(self, image: Array) -> Array:
        have, need = image.shape[2], len(self.black)
        if have == need:
            return image
        if (have, need) == (1, 3) and self.takes_grey:
            return np.repeat(image, 3, axis=2)
        if (have, need) == (3, 1) and is_grey(image):
            return image[..., :1]
        raise InputError(
            f"the image has {have} channel(s), and the model was trained on {need}; "
            "convert the image, or train on images like it"
        )


def _common_channels(images: Sequence[Array]) -> int:
    counts = {image.shape[2] for image in images}
    if len(counts) > 1 and counts != {1, 3}:
        raise InputError(
            f"the images have different numbers of channels, {sorted(counts)}; "
            "give them all the same"
        )
    return 1 if all(map(is_grey, images)) else max(counts)


def _have_white(images: Sequence[Array]) -> bool:
    if all(map(has_white, images)):
        return True
    if any(has_white(image) and image.dtype.kind != "f" for image in images):
        types = ", ".join(sorted({image.dtype.name for image in images}))
        raise InputError(f"the images' types, {types}, share no scale; save all as one type")
    return False


def _with_room(low: Floats, high: Floats, have_white: bool) -> tuple[Floats, Floats]:
    """Black and white for values from `low` to `high`, with room for darker and brighter images."""
    if not have_white:
        room = np.where(low < high, (high - low) / 8, 1)
        return low - room, high + room
    # Only data that uses under half of its type's range (12 bits in 16, say) is stretched.
    narrow, room = (low < high) & (high - low < 0.5), (high - low) / 2
    black = np.where(narrow, np.maximum(low - room, 0), 0)
    white = np.where(narrow, np.minimum(high + room, 1), 1)
    return black.astype(np.float32), white.astype(np.float32)


def _is_16_bit(image: Array) -> bool:
    return image.dtype.kind == "u" and image.itemsize == 2


def _sample(image: Array) -> Floats:
    """An even spread of pixels, (N, C)."""
    step = int(np.sqrt(image[..., 0].size / SAMPLED_PIXELS)) + 1
    return as_floats(image[::step, ::step]).reshape(-1, image.shape[2])


def _ends(sample: Floats) -> Floats:
    """The darkest and the brightest value of each channel, (2, C), but for a few strays."""
    ordered = np.sort(np.ascontiguousarray(sample.T))
    strays = len(sample) // STRAY_ONE_IN
    return ordered[:, [strays, -1 - strays]].T


def _brightness(sample: Floats) -> Floats:
    """The median and the bright end of the values' magnitudes, (2,)."""
    ordered = np.sort(np.abs(sample), axis=None)
    return ordered[[len(ordered) // 2, -1 - len(ordered) // STRAY_ONE_IN]].astype(float)


def _class_quantiles(images: Sequence[Array], labels: Sequence[Ints], channels: int) -> Floats:
    """The `CLASS_QUANTILES` of each class's values, (classes, quantiles, C)."""
    values: dict[int, list[Floats]] = {}
    for image, label in zip(images, labels):
        for k in np.flatnonzero(np.bincount(label.ravel() + 1)[1:]).tolist():
            pixels = np.flatnonzero(label == k)
            some = pixels[:: len(pixels) * len(images) // SAMPLED_PIXELS + 1]
            found = as_floats(image[np.unravel_index(some, label.shape)])[:, :channels]
            values.setdefault(k, []).append(np.broadcast_to(found, (len(some), channels)))
    quantiles = [np.quantile(np.concatenate(v), CLASS_QUANTILES, axis=0) for v in values.values()]
    return np.reshape(quantiles, (-1, len(CLASS_QUANTILES), channels))
