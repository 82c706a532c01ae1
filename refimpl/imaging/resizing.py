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


def enlarged_part(values: Floats, shape: Shape, window: tuple[slice, ...]) -> Floats:
    """`resize(values, shape)[window]` for (h, w, C), without making the rest."""
    (top, bottom, _), (left, right, _) = (part.indices(n) for part, n in zip(window, shape))
    down, across = values.shape[0] / shape[0], values.shape[1] / shape[1]
    box = (
        left * across,
        top * down,
        min(right * across, values.shape[1]),
        min(bottom * down, len(values)),
    )
    pictures = (Image.fromarray(plane.astype(np.float32)) for plane in np.moveaxis(values, -1, 0))
    size = right - left, bottom - top
    return np.dstack([np.array(p.resize(size, Image.Resampling.BILINEAR, box)) for p in pictures])


def interpolate(values: Floats, shape: Shape, rows: Ints, columns: Ints) -> Floats:
    """`resize(values, shape)[rows, columns]` for (h, w, C), at a few places of a larger shape."""
    above, below, down = _between(rows, shape[0], values.shape[0])
    left, right, across = _between(columns, shape[1], values.shape[1])
    upper = (1 - across) * values[above, left] + across * values[above, right]
    lower = (1 - across) * values[below, left] + across * values[below, right]
    return (1 - down) * upper + down * lower


def _between(pixels: Ints, new: int, old: int) -> tuple[Ints, Ints, Floats]:
    """The two of `old` pixels that each of `new` lies between, and how far along, (N, 1)."""
    place = np.clip((pixels + 0.5) * (old / new) - 0.5, 0, old - 1)
    first = place.astype(np.intp)
    return first, np.minimum(first + 1, old - 1), (place - first).astype(np.float32)[:, None]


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
