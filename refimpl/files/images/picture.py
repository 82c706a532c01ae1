"""What every decoder returns: the numbers that a file stores, before they are given a meaning."""

import math

import numpy as np

from refimpl.arrays import Array, Shape, record
from refimpl.errors import MAX_CHANNELS, MAX_PIXELS, InputError

ORIENTATION_TAG = 274  # in EXIF and in TIFF
TOO_LARGE = f"has more pixels than the limit of {MAX_PIXELS:,}; shrink it or cut it into tiles"


@record
class Picture:
    """One upright image. Photographs, masks and contour maps all start as this."""

    samples: Array  # (H, W) or (H, W, C), of the stored type
    format: str
    alpha: Array | None = None  # (H, W), of the same type
    palette: Array | None = None  # (n, 4) uint8 RGBA, if the samples are indices
    white: int | None = None  # the largest possible sample, if that is not the type's
    lossy: str | None = None  # the name of a compression that may have changed the numbers


def check_shape(shape: Shape) -> None:
    """Refuse, from a header's (H, W) or (H, W, C), an image that is past the limits."""
    if math.prod(shape[:2]) > MAX_PIXELS:
        raise InputError(TOO_LARGE)
    if math.prod(shape[2:]) > MAX_CHANNELS:
        raise InputError(
            f"has {shape[2]} bands along its last axis, past the limit of {MAX_CHANNELS}; "
            "save fewer, as (H, W, C)"
        )


def split_alpha(samples: Array) -> tuple[Array, Array]:
    """Samples (H, W, C + 1) as colours, (H, W) or (H, W, C), and their opacity (H, W)."""
    colours = samples[..., 0] if samples.shape[2] == 2 else samples[..., :-1]
    return np.ascontiguousarray(colours), samples[..., -1]


def upright(samples: Array, orientation: object) -> Array:
    """The samples as a viewer turns them, for a value 1 to 8 of the orientation tag."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    return np.ascontiguousarray(samples, samples.dtype.newbyteorder("="))
