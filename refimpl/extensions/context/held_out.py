"""The labelled pixels on which choices are measured, and how they are scored."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from refimpl.arrays import Array, Bools, Floats, Ints, Shape, record
from refimpl.base.tiling import Window, tiles
from refimpl.base.training_set import TrainingSet
from refimpl.extensions.context.training_pixels import (
    FOLDS,
    NO_FOLD,
    TrainingPixels,
    fold_map,
    sampling_rates,
)
from refimpl.imaging.resizing import interpolate

CROP_PIXELS = 512**2  # a larger image is measured in parts
PIXELS_FOR_A_CLASS, MOST_PIXELS = 900_000, 10_000_000  # in all the crops, to bound the time
SCORED = 50_000  # with this many pixels, chance moves a Jaccard index by under 0.01


@record
class Crop:
    """A part of a training image, which is all of it unless it is large."""

    image: int
    shape: Shape  # of the whole image
    window: Window
    pixels: Array  # (h, w, C)
    labels: Ints  # (h, w)
    folds: Ints  # (h, w)


@record
class HeldOut:
    """Pixels, each to be judged by trees that have not seen it. Their `images` number the crops."""

    crops: list[Crop]
    samples: TrainingPixels
    class_count: int
    unseen: Bools  # (K,) false for a class that no fold could spare

    @classmethod
    def draw(
        cls, data: TrainingSet, training: TrainingPixels, unlabelled: bool, rng: np.random.Generator
    ) -> Self:
        """Pixels of the folds that the `training` samples spare.

        A class that every tree has seen is there too, so that no choice is made that erases it.
        With `unlabelled`, it also has pixels of label -1, on which to measure the classes' areas.
        """
        crops = _crops(data, rng)
        areas = sum(
            np.bincount(c.labels.ravel() + 1, minlength=data.class_count + 1) for c in crops
        )
        areas = np.roll(areas, -1)  # so that the label -1 finds its own
        rates = np.append(sampling_rates(areas[:-1], SCORED), unlabelled * SCORED / (areas[-1] + 1))
        samples = TrainingPixels.draw(
            [c.labels for c in crops], [c.folds for c in crops], rates, rng
        )
        spare = training[training.folds != NO_FOLD]
        unseen = np.isin(np.arange(data.class_count), spare.labels)
        is_kept = np.isin(samples.folds, spare.folds) | ~np.append(unseen, False)[samples.labels]
        return cls(crops, samples[is_kept], data.class_count, unseen)

    @property
    def images(self) -> list[int]:
        return sorted({crop.image for crop in self.crops})

    def read_cells(self, grids: dict[int, Floats]) -> Floats:
        """The samples' values (N, K), from a grid of any size (h, w, K) over each of `images`."""
        values = []
        for number, crop in enumerate(self.crops):
            rows, columns = np.divmod(self.samples.of_image(number).places, crop.labels.shape[1])
            top, left = (part.start or 0 for part in crop.window)
            values.append(interpolate(grids[crop.image], crop.shape, top + rows, left + columns))
        return np.concatenate(values)

    def read_pixels(self, maps: Iterable[Floats]) -> Floats:
        """The same, from values (h, w, K) for each pixel of each crop."""
        rows = (values.reshape(-1, self.class_count) for values in maps)
        return np.concatenate([r[self.samples.of_image(n).places] for n, r in enumerate(rows)])

    def read_regions(self, values: dict[int, Floats], regions: dict[int, Ints]) -> Floats:
        """The same, from values (R, K) for the regions that (H, W) numbers, in each image."""
        return self.read_pixels(values[c.image][regions[c.image][c.window]] for c in self.crops)

    def areas(self, labels: Ints) -> Floats:
        """The pixels (K,) that each class would cover, if the samples had these labels."""
        return np.bincount(labels + 1, self.samples.weights, self.class_count + 1)[1:]

    def jaccard(self, probabilities: Floats) -> Floats:
        """Each class's Jaccard index (K,), or NaN if none of its pixels is held out."""
        truth = self.samples.labels
        found = np.where(truth >= 0, probabilities.argmax(axis=1), -1)
        both, true = self.areas(np.where(found == truth, truth, -1)), self.areas(truth)
        return both / np.where(true > 0, true + self.areas(found) - both, np.nan)


def _crops(data: TrainingSet, rng: np.random.Generator) -> list[Crop]:
    """Random crops that hold labels, and a few more for any class that those would miss."""
    crops = []
    for index, (image, labels) in enumerate(zip(data.images, data.labels)):
        folds = fold_map(index, len(data.labels), labels.shape)
        for tile, _ in tiles(labels.shape, CROP_PIXELS):
            if labels[tile].max() >= 0:
                crops.append(
                    Crop(index, labels.shape, tile, image[tile], labels[tile], folds[tile])
                )
    crops = [crops[i] for i in rng.permutation(len(crops))]
    budget = min(PIXELS_FOR_A_CLASS * data.class_count, MOST_PIXELS)
    affordable = np.cumsum([crop.labels.size for crop in crops]) <= budget
    holds = TrainingSet([], [crop.labels for crop in crops], data.class_count).class_pixels() > 0
    needed = (holds & (holds.cumsum(axis=0) <= FOLDS)).any(axis=1)
    return [crop for crop, wanted in zip(crops, affordable | needed) if wanted]
