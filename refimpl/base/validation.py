"""Checking the arrays that users pass."""

from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.errors import MAX_PIXELS, InputError

MAX_CHANNELS = 512
_ROUNDING = 1e-5  # resizing and filtering overshoot [0, 1] by about this much


def checked_image(image: Any) -> Array:
    """The image as (H, W, C) without a copy, or an error that says what is wrong with it."""
    array = np.asarray(image)
    shape = array.shape
    if array.ndim not in (2, 3) or array.size == 0:
        raise InputError(f"an image has shape {shape}; give an array (H, W) or (H, W, C)")
    if array.ndim == 3 and min(shape[1:]) > 4 and shape[0] <= max(4, min(*shape[1:], 32) // 2):
        raise InputError(
            f"an image of shape {shape} has its channels first; use np.moveaxis(image, 0, -1)"
        )
    array = np.atleast_3d(array)
    if shape[0] * shape[1] > MAX_PIXELS or array.shape[2] > MAX_CHANNELS:
        raise InputError(
            f"an image of shape {shape} is past the limit of {MAX_PIXELS:,} pixels and "
            f"{MAX_CHANNELS} channels; shrink or crop it"
        )
    if array.dtype.kind == "f":
        low, high = array.min(), array.max()
        if np.isnan(low):
            raise InputError("an image holds NaN; replace it, for instance with np.nan_to_num")
        if low < -_ROUNDING or high > 1 + _ROUNDING:
            raise InputError(
                f"a float image runs from {low:g} to {high:g}; scale it to [0, 1], or use uint8"
            )
    elif array.dtype.kind not in "bu" or array.dtype.itemsize > 2:
        raise InputError(
            f"an image has dtype {array.dtype}; convert it to uint8, uint16, or floats in [0, 1]"
        )
    return array
