"""Smoothing and gradients, for arrays (H, W) or (H, W, C)."""

import math

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats

HOT_PIXEL_RANGE = 1.2  # a highlight of one pixel widens the range of a photo by less than this


def box_mean(values: Floats, size: int) -> Floats:
    """The mean over the size × size window around each pixel, mirrored at the border."""
    return ndimage.uniform_filter(values, (size, size, 1)[: values.ndim])


def window_sums(values: Floats, size: int) -> Floats:
    """The sum of (H, W, C) over the part of each pixel's window that lies in the image."""
    for axis in (0, 1):  # not a running sum, whose rounding would leave dust where there is nothing
        values = ndimage.correlate1d(values, np.ones(size), axis, mode="constant")
    return values


def gradient(plane: Floats) -> tuple[Floats, Floats]:
    """Differences between the pixels below and above, and right and left, of each in (H, W)."""
    padded = np.pad(plane, 1, mode="edge")
    return padded[2:, 1:-1] - padded[:-2, 1:-1], padded[1:-1, 2:] - padded[1:-1, :-2]


def bilateral(image: Floats, spatial: float, tonal: float) -> Floats:
    """Smooth (H, W, C) with Gaussian weights on both distance and difference in value."""
    radius = math.ceil(2 * spatial)
    height, width, _ = image.shape
    centre = np.ascontiguousarray(np.moveaxis(image, -1, 0))
    padded = np.pad(centre, [(0, 0), (radius, radius), (radius, radius)], mode="edge")
    pull, total = np.zeros_like(centre), np.zeros_like(centre[0])
    for row, column in np.ndindex(2 * radius + 1, 2 * radius + 1):
        distance = math.hypot(row - radius, column - radius)
        if distance <= radius:
            step = padded[:, row : row + height, column : column + width] - centre
            contrast = np.einsum("chw,chw->hw", step, step)
            weight = np.exp(contrast / (-2 * tonal**2) - distance**2 / (2 * spatial**2))
            pull += weight * step
            total += weight
    return np.moveaxis(centre + pull / total, 0, -1)


def spread_within_edges(values: Floats, guide: Floats, tonal: float, reach: int) -> Floats:
    """Even out (H, W, K) between pixels up to about `reach` apart that are alike in (H, W, C)."""
    for step in 2 ** np.arange(int(reach).bit_length()):
        for _ in ("down", "across"):
            contrast = guide[step:] - guide[:-step]
            alike = np.exp(np.einsum("hwc,hwc->hw", contrast, contrast) / (-2 * tonal**2))
            flow = alike[..., None] / 3 * (values[step:] - values[:-step])
            values = values.copy()
            values[:-step] += flow
            values[step:] -= flow
            values, guide = values.swapaxes(0, 1), guide.swapaxes(0, 1)
    return values


def without_hot_pixels(image: Floats) -> Floats:
    """Clip each channel of (H, W, C) whose range is much widened by isolated pixels."""
    if image[..., 0].size == 1:
        return image
    low, high = _reached_by_a_pair(image)
    full_range = _highest(image) - _lowest(image)
    widened = full_range > HOT_PIXEL_RANGE * np.abs(high - low).max()
    if not (widened.any() and (low < high).any()):  # if all else is flat, they are the picture
        return image
    return np.where(widened, image.clip(low, high), image)


def _reached_by_a_pair(image: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest value, in each channel, that two touching pixels both reach."""
    touching = [
        (image[1:], image[:-1]),
        (image[:, 1:], image[:, :-1]),
        (image[1:, 1:], image[:-1, :-1]),
        (image[1:, :-1], image[:-1, 1:]),
    ]
    lows = [_lowest(np.maximum(a, b)) for a, b in touching if a.size]
    highs = [_highest(np.minimum(a, b)) for a, b in touching if a.size]
    return np.min(lows, axis=0), np.max(highs, axis=0)


def _lowest(image: Floats) -> Floats:
    return image.min(axis=0).min(axis=0)  # ten times as fast as both axes at once


def _highest(image: Floats) -> Floats:
    return image.max(axis=0).max(axis=0)
