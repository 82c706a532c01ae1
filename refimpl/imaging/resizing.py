"""Resizing and tiling, for arrays (H, W) or (H, W, C)."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Floats, Ints, Shape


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


def shrink(image: Array, shape: Shape) -> Array:
    """Resize uint8 (H, W, C)."""
    return image if image.shape[:2] == shape else np.rint(resize(image, shape)).astype(np.uint8)
