"""Resizing, for arrays (H, W) or (H, W, C)."""

import math

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Floats, Ints, Shape


def scaled_shape(shape: Shape, factor: float) -> Shape:
    """The (H, W) of `shape`, with each side multiplied by `factor`."""
    return max(round(shape[0] * factor), 1), max(round(shape[1] * factor), 1)


def shape_within(shape: Shape, pixels: float) -> Shape:
    """The (H, W) of `shape`, scaled down if need be to about that many pixels."""
    return scaled_shape(shape, min(math.sqrt(pixels / (shape[0] * shape[1])), 1))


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
    rows, columns = _nearest(labels.shape[0], shape[0]), _nearest(labels.shape[1], shape[1])
    return labels[rows][:, columns]


def _nearest(old: int, new: int) -> Ints:
    """Which of `old` pixels the centre of each of `new` pixels falls in."""
    centres = np.arange(new) + 0.5
    return (centres * (old / new)).astype(np.intp)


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


def resize_bytes(image: Array, shape: Shape) -> Array:
    """Resize uint8 (H, W, C)."""
    return image if image.shape[:2] == shape else np.rint(resize(image, shape)).astype(np.uint8)
