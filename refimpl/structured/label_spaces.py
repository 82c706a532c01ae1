"""The training samples, and their labels in the four label spaces (the paper's Fig. 2)."""

from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.base.training_set import TrainingSet
from refimpl.errors import InputError
from refimpl.forest.histograms import normalise
from refimpl.structured.patches import VOID

BACKDROP_SPAN = 0.95  # a region this wide or tall, as a share of its image, has no centre to find
COMMON = (
    0.8  # a class in more than this share of the images needs no hypothesis to tell it is there
)


@record
class StructuredLabels:
    """N samples, in reading order, image after image."""

    local: Ints  # (N,) the class at the sample
    patches: Ints  # (N, r²) the classes around it, with VOID for unlabelled
    offsets: Ints  # (N, 2) from it to the centre of its object
    on_object: Bools  # (N,) false on a region that is no object, which does not vote
    image: Ints  # (N,) which image it is from
    histograms: Floats  # (images, K) each image's class shares

    @classmethod
    def of(cls, data: TrainingSet, sampled: list[Bools], patch: int, select_objects: bool) -> Self:
        parts = [
            (labels[mask], _patches(labels, mask, patch), *_offsets(labels, mask))
            for labels, mask in zip(data.labels, sampled)
        ]
        local, patches, offsets, on_backdrop = map(np.concatenate, zip(*parts))
        image = np.repeat(np.arange(len(sampled)), [mask.sum() for mask in sampled])
        histograms = normalise(data.class_pixels()).astype(np.float32)
        is_shown = data.class_pixels() > 0
        is_common = is_shown[is_shown.any(axis=1)].mean(axis=0) > COMMON
        no_object = on_backdrop | is_common[local]
        on_object = ~no_object if select_objects else np.ones(len(local), bool)
        return cls(local, patches, offsets, on_object, image, histograms)


def sample_grid(data: TrainingSet, step: int, fewest: int, rng: np.random.Generator) -> list[Bools]:
    """Which pixels of each image are samples: the labelled ones on a regular grid.

    A class with under `fewest` on the grid, such as a scribble, gets random pixels to make them up.
    """
    grid = np.s_[step // 2 :: step, step // 2 :: step]
    on_grid = np.concatenate([labels[grid].ravel() for labels in data.labels])
    counts = np.bincount(on_grid[on_grid >= 0], minlength=data.class_count)
    lacking = np.maximum(fewest - counts, 0)
    if not (counts + lacking).any():
        raise InputError("no labelled pixel lies on the grid; lower grid, or raise min_class")
    chance = lacking / np.maximum(data.class_pixels().sum(axis=0), 1)
    sampled = []
    for labels in data.labels:
        mask = rng.random(labels.shape) < chance[labels]
        mask[grid] = True
        sampled.append(mask & (labels >= 0))
    return sampled


def _patches(labels: Ints, sampled: Bools, side: int) -> Ints:
    padded = np.pad(np.where(labels < 0, VOID, labels).astype(np.uint8), side // 2, mode="edge")
    return sliding_window_view(padded, (side, side))[sampled].reshape(-1, side**2)


def _offsets(labels: Ints, sampled: Bools) -> tuple[Ints, Bools]:
    """Each sample's offset to the centre of its object, and whether that spans the image.

    Masks have no instances, so each connected region of a class stands for one object.
    """
    places = np.argwhere(sampled)
    offsets, on_backdrop = np.zeros(places.shape, np.int16), np.zeros(len(places), bool)
    for label in np.unique(labels[sampled]):
        regions, _ = ndimage.label(labels == label)
        boxes = ndimage.find_objects(regions)
        first = np.array([(rows.start, columns.start) for rows, columns in boxes])
        last = np.array([(rows.stop - 1, columns.stop - 1) for rows, columns in boxes])
        of_class = labels[sampled] == label
        region = regions[sampled][of_class] - 1
        centres = (first + last) // 2
        offsets[of_class] = centres[region] - places[of_class]
        spans_image = (last - first + 1 >= BACKDROP_SPAN * np.array(labels.shape)).any(axis=1)
        on_backdrop[of_class] = spans_image[region]
    return offsets, on_backdrop
