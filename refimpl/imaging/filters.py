"""Smoothing and resizing, for arrays (H, W) or (H, W, C)."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from PIL import Image
from scipy import ndimage

from refimpl.arrays import Array, Floats, Ints

Shape = tuple[int, ...]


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


def shape_within(shape: Shape, pixels: float) -> Shape:
    """The (H, W) of `shape`, scaled down if need be to about that many pixels."""
    scale = min(math.sqrt(pixels / (shape[0] * shape[1])), 1)
    return max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)


def resize(values: Floats, shape: Shape) -> Floats:
    """Bilinear resizing to (H, W), which averages when it shrinks."""
    if values.shape[:2] == shape[:2]:
        return values
    if values.ndim == 3:
        return np.stack([resize(plane, shape) for plane in np.moveaxis(values, -1, 0)], axis=-1)
    picture = Image.fromarray(np.ascontiguousarray(values, np.float32))
    return np.array(picture.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def resize_labels(labels: Array, shape: Shape) -> Array:
    """Nearest-neighbour resizing to (H, W), which invents no values."""
    if labels.shape[:2] == shape[:2]:
        return labels
    rows, columns = (
        ((np.arange(new) + 0.5) * (old / new)).astype(np.intp)
        for old, new in zip(labels.shape, shape[:2])
    )
    return labels[rows][:, columns]


def shrink_labels(labels: Ints, shape: Shape) -> Ints:
    """Like `resize_labels`, but thin strokes on an unlabelled (-1) ground are not lost."""
    if labels.shape == shape:
        return labels
    nearest = resize_labels(labels, shape)
    for axis, size in enumerate(shape):
        labels = np.maximum.reduceat(labels, np.arange(size) * labels.shape[axis] // size, axis)
    return np.where(nearest >= 0, nearest, labels)


def resized_argmax(values: Floats, shape: Shape) -> Ints:
    """`resize(values, shape).argmax(-1)`, with only one enlarged channel in memory at a time."""
    if values.shape[:2] == shape[:2]:
        return values.argmax(axis=-1)
    best, winner = np.full(shape[:2], -np.inf, np.float32), np.zeros(shape[:2], np.uint8)
    for channel in range(values.shape[2]):
        plane = resize(values[..., channel], shape)
        winner[plane > best] = channel
        np.maximum(best, plane, out=best)
    return winner


def tiles(shape: Shape, side: int) -> Iterator[tuple[tuple[slice, ...], tuple[slice, ...]]]:
    """Overlapping tiles of at most side × side, each with its core. The cores cover the image."""
    margin = side // 16

    def spans(length: int) -> Iterator[tuple[slice, slice]]:
        count = -(-length // (side - 2 * margin))
        for index in range(count):
            start, stop = index * length // count, (index + 1) * length // count
            before = min(margin, start)
            yield slice(start - before, stop + margin), slice(before, before + stop - start)

    for (rows, core_rows), (columns, core_columns) in product(spans(shape[0]), spans(shape[1])):
        yield (rows, columns), (core_rows, core_columns)
