"""Checking the images and masks that users pass."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from refimpl.arrays import Array, Ints, Shape
from refimpl.errors import MAX_CHANNELS, MAX_CLASSES, MAX_PIXELS, InputError
from refimpl.imaging.colour import as_floats, has_white, on_white

RGBA_CHANNELS = 4

Target = TypeVar("Target")


def checked_image(image: Any, rgba: bool = True) -> Array:
    """The image as (H, W, C), or an error that says what is wrong with it.

    With `rgba`, four channels are laid over white, unless their values could not be colours.
    """
    array = np.asarray(image)
    shape = array.shape
    if array.ndim not in (2, 3) or array.size == 0:
        raise InputError(f"an image has shape {shape}; give an array (H, W) or (H, W, C)")
    if _has_channels_first(shape):
        raise InputError(
            f"an image of shape {shape} has its channels first; use np.moveaxis(image, 0, -1)"
        )
    array = np.atleast_3d(array)
    if shape[0] * shape[1] > MAX_PIXELS or array.shape[2] > MAX_CHANNELS:
        raise InputError(
            f"an image of shape {shape} is past the limit of {MAX_PIXELS:,} pixels and "
            f"{MAX_CHANNELS} channels; shrink or crop it"
        )
    if array.dtype.kind not in "biuf":
        raise InputError(f"an image has dtype {array.dtype}; give integers or floats")
    if array.dtype.kind == "f" and not np.isfinite([array.min(), array.max()]).all():
        raise InputError(
            "an image holds NaN or infinity; replace it, for instance with np.nan_to_num"
        )
    if rgba and array.shape[2] == RGBA_CHANNELS and has_white(array):
        return on_white(as_floats(array))
    return array


def _has_channels_first(shape: Shape) -> bool:
    """Whether a shape is that of a few whole pictures. A strip such as (16, 640, 32) is not."""
    if len(shape) < 3 or min(shape[1:]) <= RGBA_CHANNELS:
        return False
    planes, short, long = shape[0], min(shape[1:]), max(shape[1:])
    return planes <= RGBA_CHANNELS or (2 * planes <= min(short, 32) and long <= 2 * short)


def checked_mask(mask: Any, shape: Shape) -> Ints:
    """The mask of an image of `shape`, as whole numbers."""
    array = np.asarray(mask)
    if array.shape != shape[:2]:
        raise InputError(
            f"the mask has shape {array.shape}; give one class id per pixel, {shape[:2]}"
        )
    if array.dtype.kind == "f" and np.isfinite(array).all() and not (array % 1).any():
        array = array.astype(np.int64)
    if array.dtype.kind not in "biu" or array.min() < -1:
        raise InputError("a mask must hold whole class ids of 0 or more, and -1 for unlabelled")
    return array


def checked_pairs(
    images: Sequence[Any],
    targets: Sequence[Any],
    rgba: bool,
    check_target: Callable[[Any, Shape], Target],
    noun: str = "mask",
) -> tuple[list[Array], list[Target]]:
    """Checked images, each with its checked mask or other target. An error names the pair."""
    if any(isinstance(given, np.ndarray) and given.ndim == 2 for given in (images, targets)):
        raise InputError("give sequences of arrays; for one image, use fit([image], [mask])")
    images, targets = list(images), list(targets)
    if len(images) != len(targets) or not images:
        raise InputError(f"give one {noun} per image, not {len(targets)} for {len(images)}")
    for index, (image, target) in enumerate(zip(images, targets)):
        try:
            images[index] = checked_image(image, rgba)
            targets[index] = check_target(target, images[index].shape)
        except InputError as error:
            raise InputError(f"pair {index}: {error}") from None
    return images, targets


def classes_in(masks: Sequence[Ints]) -> Ints:
    """The ids that the masks use, in increasing order. There must be 2 to 255."""
    classes = np.unique(np.concatenate([_ids(mask) for mask in masks]))
    if len(classes) == 0:
        raise InputError("the masks have no labelled pixels; label some with ids of 0 or more")
    if len(classes) == 1:
        raise InputError(f"the masks have only class {classes[0]}; label at least two classes")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"the masks have {len(classes)} classes, and the limit is {MAX_CLASSES}; "
            "give class masks, not instance masks"
        )
    return classes


def _ids(mask: Ints) -> Ints:
    flat = mask.ravel()
    changes = flat[1:] != flat[:-1]
    runs = np.append(flat[0], flat[1:][changes])  # far fewer to sort than the pixels
    return np.unique(runs[runs >= 0]).astype(np.int64)
