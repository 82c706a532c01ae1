"""Whether training images of mixed sizes share a pixel size, or are each a whole scene."""

from collections.abc import Callable, Sequence

import numpy as np

from refimpl.arrays import Array, Ints
from refimpl.base.scale import SCALES, SIMILAR_AREA
from refimpl.errors import InputError
from refimpl.metrics.labels import label_scores

TRIAL_IMAGES = 4  # on each side of the trial, so that it costs little beside the training
CLEAR_GAIN = 0.02  # in Jaccard; a smaller lead is chance, and no reason to resize

Trial = Callable[[str, list[Array], list[Ints]], Callable[[Array], Ints]]
"""Fits a model at a scale to images and masks, and returns its `predict`."""


def measured_scale(images: Sequence[Array], masks: Sequence[Ints], trial: Trial) -> str:
    """Learn from the smallest images at each scale, and see which labels the largest better."""
    labelled = [pair for pair in zip(images, masks) if pair[1].max() >= 0]
    pairs = sorted(labelled, key=lambda pair: pair[1].size)
    smallest, largest = pairs[0][1].size, pairs[-1][1].size
    if largest <= SIMILAR_AREA * smallest:
        return "native"
    small = [pair for pair in pairs if pair[1].size ** 2 < smallest * largest]
    large = pairs[len(small) :][-TRIAL_IMAGES:]
    small_images, small_masks = map(list, zip(*small[:TRIAL_IMAGES]))

    jaccard = {}
    for scale in SCALES:
        try:
            predict = trial(scale, small_images, small_masks)
            predictions = [predict(image) for image, _ in large]
        except InputError:  # the small images show one class, or are unlike the large ones
            return "native"
        jaccard[scale] = label_scores(
            predictions, [np.asarray(y) for _, y in large]
        ).average_jaccard
    return "fit" if jaccard["fit"] > jaccard["native"] + CLEAR_GAIN else "native"
