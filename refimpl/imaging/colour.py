"""From the arrays that users have to floats in [0, 1], and from there to CIE Lab."""

import numpy as np

from refimpl.arrays import Array, Floats

ROUNDING = 1e-5  # resizing and filtering overshoot [0, 1] by about this much

# Linear sRGB to XYZ, with each row divided by the D65 white point.
_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_TO_XYZ = (_TO_XYZ / _TO_XYZ.sum(axis=1, keepdims=True)).astype(np.float32)


def has_white(image: Array) -> bool:
    """Whether the values say what white is: bool, uint8, uint16, and floats in [0, 1] do."""
    if image.dtype.kind == "f":
        return bool(image.min() >= -ROUNDING and image.max() <= 1 + ROUNDING)
    return image.dtype.kind in "bu" and image.itemsize <= 2


def as_floats(image: Array) -> Floats:
    """A new array: float32 in [0, 1] if the image `has_white`, or else its own values."""
    if not has_white(image):
        return image.astype(np.float64, order="C")  # float32 would lose a faint signal on an offset
    white = np.iinfo(image.dtype).max if image.dtype.kind == "u" else 1
    floats = np.divide(image, white, dtype=np.float32, order="C")
    return np.clip(floats, 0, 1, out=floats)


def on_white(image: Floats) -> Floats:
    """Lay (..., C + 1) in [0, 1], whose last channel is its opacity, over white: (..., C)."""
    colour, alpha = image[..., :-1], image[..., -1:]
    return colour * alpha + (1 - alpha)


def is_grey(image: Array) -> bool:
    """Whether (H, W, C) has one channel, or equal red, green and blue."""
    return image.shape[2] in (1, 3) and bool((image[..., 1:3] == image[..., :1]).all())


def lab(image: Floats) -> Floats:
    """sRGB (H, W, 3) as CIE Lab divided by 100: L in [0, 1], a and b in about [-1, 1].

    An image with any other number of channels has no colours to convert, and comes back as it is.

    >>> lab(np.array([[[1.0, 0.0, 0.0]]])).round(2)
    array([[[0.53, 0.8 , 0.67]]])
    """
    if image.shape[2] != 3:
        return image
    linear = np.where(image > 0.04045, ((image + 0.055) / 1.055) ** 2.4, image / 12.92)
    # Row by row: one large product would wake BLAS threads, which fight with worker processes.
    xyz = (_TO_XYZ @ linear.swapaxes(1, 2)).swapaxes(0, 1)
    x, y, z = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz * (841 / 108) + 4 / 29)
    return np.stack([1.16 * y - 0.16, 5 * (x - y), 2 * (y - z)], axis=-1)


def lightness(colours: Floats) -> Floats:
    """One plane (H, W) for what `lab` gives: L, or else the mean of the channels."""
    return colours[..., 0] if colours.shape[2] == 3 else colours.mean(axis=2)


def lab_levels(colours: Floats) -> Array:
    """What `lab` gives, as uint8 for split tests."""
    shift = np.array([0, 0.5, 0.5] if colours.shape[2] == 3 else 0, np.float32)
    return np.rint((colours + shift) * 255).clip(0, 255).astype(np.uint8)
