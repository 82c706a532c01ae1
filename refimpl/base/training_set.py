"""Checking a user's images and masks, and putting them in the form that the learners take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from refimpl.arrays import Array, Counts, Ints
from refimpl.base.intensity import IntensityScaler
from refimpl.base.validation import checked_image
from refimpl.errors import MAX_CLASSES, InputError
from refimpl.imaging.resizing import shape_within, shrink, shrink_labels


@dataclass(frozen=True)
class TrainingSet:
    """Images as uint8 (H, W, C), and labels as int16 (H, W): 0 to K - 1, or -1 for none."""

    images: list[Array]
    labels: list[Ints]
    class_count: int

    def class_pixels(self) -> Counts:
        """The labelled pixels of each class in each image, (images, K)."""
        bins = self.class_count + 1
        return np.array([np.bincount(y.ravel() + 1, minlength=bins)[1:] for y in self.labels])


def prepare(
    images: Sequence[Array], masks: Sequence[Array], max_pixels: int
) -> tuple[TrainingSet, IntensityScaler, Ints]:
    """The training set, the intake that made its images, and the user's id of each class."""
    if any(isinstance(given, np.ndarray) and given.ndim < 3 for given in (images, masks)):
        raise InputError("fit takes sequences of arrays; for one image, use fit([image], [mask])")
    images, masks = list(images), list(masks)
    if len(images) != len(masks) or not images:
        raise InputError(
            f"got {len(images)} images and {len(masks)} masks; give one mask per image"
        )
    for index, (image, mask) in enumerate(zip(images, masks)):
        try:
            images[index] = checked_image(image)
            masks[index] = _checked_mask(mask, images[index].shape[:2])
        except InputError as error:
            raise InputError(f"pair {index}: {error}") from None

    ids = [_ids(mask) for mask in masks]
    classes = np.unique(np.concatenate(ids))
    _check_classes(classes)
    intake = IntensityScaler.of(images)
    data = TrainingSet([], [], len(classes))
    for image, mask, present in zip(images, masks, ids):
        if len(present):
            shape = shape_within(mask.shape, max_pixels)
            data.images.append(shrink(intake.levels(image), shape))
            data.labels.append(shrink_labels(_numbered(mask, classes), shape))
    return data, intake, classes


def _checked_mask(mask: Any, shape: tuple[int, ...]) -> Ints:
    array = np.asarray(mask)
    if array.shape != shape:
        raise InputError(f"the mask has shape {array.shape}; give one class id per pixel, {shape}")
    if array.dtype.kind == "f" and np.isfinite(array).all() and not (array % 1).any():
        array = array.astype(np.int64)
    if array.dtype.kind not in "biu" or array.min() < -1:
        raise InputError("a mask must hold whole class ids of 0 or more, and -1 for unlabelled")
    return array


def _ids(mask: Ints) -> Ints:
    flat = mask.ravel()
    runs = np.append(flat[0], flat[1:][flat[1:] != flat[:-1]])  # far fewer to sort
    return np.unique(runs[runs >= 0]).astype(np.int64)


def _check_classes(classes: Ints) -> None:
    if len(classes) == 0:
        raise InputError("the masks have no labelled pixels; label some with ids of 0 or more")
    if len(classes) == 1:
        raise InputError(f"the masks have only class {classes[0]}; label at least two classes")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"the masks have {len(classes)} classes, and the limit is {MAX_CLASSES}; "
            "give class masks, not instance masks"
        )


def _numbered(mask: Ints, classes: Ints) -> Ints:
    if classes[-1] == len(classes) - 1:
        return mask.astype(np.int16, copy=False)
    return (np.searchsorted(classes, mask, side="right") - 1).astype(np.int16)
