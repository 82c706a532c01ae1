"""The training samples, and their labels in the four label spaces (the paper's Fig. 2)."""

from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.base.training_set import TrainingSet
from refimpl.forest.histograms import normalise
from refimpl.structured.patches import VOID

FEWEST_SAMPLES = 500  # a class with fewer on the grid, such as a scribble, gets more
BACKDROP_SPAN = 0.95  # a region this wide or tall, as a share of its image, has no centre to find


@record
class StructuredLabels:
    """N samples, in reading order, image after image."""

    local: Ints  # (N,) the class at the sample
    patches: Ints  # (N, r²) the classes around it, with VOID for unlabelled
    offsets: Ints  # (N, 2) from it to the centre of its object
    on_object: Bools  # (N,) false on backdrops such as sky, which have no offset
    image: Ints  # (N,) which image it is from
    histograms: Floats  # (images, K) each image's class shares

    @classmethod
    def of(cls, data: TrainingSet, sampled: list[Bools], patch: int) -> Self:
        parts = [
            (labels[mask], _patches(labels, mask, patch), *_offsets(labels, mask))
            for labels, mask in zip(data.labels, sampled)
        ]
        local, patches, offsets, on_object = map(np.concatenate, zip(*parts))
        image = np.repeat(np.arange(len(sampled)), [mask.sum() for mask in sampled])
        histograms = normalise(data.class_pixels()).astype(np.float32)
        return cls(local, patches, offsets, on_object, image, histograms)


def sample_grid(data: TrainingSet, step: int, rng: np.random.Generator) -> list[Bools]:
    """Which pixels of each image are samples: the labelled ones on a regular grid."""
    grid = np.s_[step // 2 :: step, step // 2 :: step]
    on_grid = sum(
        np.bincount(y[grid][y[grid] >= 0], minlength=data.class_count) for y in data.labels
    )
    extra = np.maximum(FEWEST_SAMPLES - on_grid, 0) / np.maximum(data.class_pixels().sum(axis=0), 1)
    sampled = []
    for labels in data.labels:
        mask = rng.random(labels.shape) < extra[labels]
        mask[grid] = True
        sampled.append(mask & (labels >= 0))
    return sampled


def _patches(labels: Ints, sampled: Bools, side: int) -> Ints:
    padded = np.pad(np.where(labels < 0, VOID, labels).astype(np.uint8), side // 2, mode="edge")
    return sliding_window_view(padded, (side, side))[sampled].reshape(-1, side**2)


def _offsets(labels: Ints, sampled: Bools) -> tuple[Ints, Bools]:
    """Masks have no instances, so each connected region of a class stands for one object."""
    places = np.argwhere(sampled)
    offsets, on_object = np.zeros(places.shape, np.int16), np.zeros(len(places), bool)
    for label in np.unique(labels[sampled]):
        regions, _ = ndimage.label(labels == label)
        boxes = np.array(
            [[(s.start, s.stop) for s in box] for box in ndimage.find_objects(regions)]
        )
        region = regions[sampled]
        start, stop = np.moveaxis(boxes[region[region > 0] - 1], -1, 0)
        offsets[region > 0] = (start + stop - 1) // 2 - places[region > 0]
        on_object[region > 0] = (stop - start < BACKDROP_SPAN * np.array(labels.shape)).all(axis=1)
    return offsets, on_object
