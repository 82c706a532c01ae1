"""Labelled pixels, drawn so that rare classes are seen, and the folds that hold them out.

Tree t never learns from fold t mod 4. So every labelled pixel has trees that have not seen it, and
each choice can be measured without growing a second forest.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from refimpl.arrays import Floats, Ints, Shape, record

FOLDS = 4  # each tree still sees three quarters of the labels
NO_FOLD = -1  # every tree may learn from these pixels, so they measure nothing
BLOCKS = 8  # along each side of an image, when there are too few images to hold out whole ones
LEAST_SHARE = 0.3  # of the mean class's samples; a split seldom sheds a class with fewer


def fold_map(index: int, image_count: int, shape: Shape) -> Ints:
    """The fold of each pixel or cell (H, W) of training image number `index`.

    >>> fold_map(5, 12, (1, 3)), fold_map(0, 1, (8, 8))[:2]
    (array([[1, 1, 1]]), array([[0, 1, 2, 3, 0, 1, 2, 3],
           [2, 3, 0, 1, 2, 3, 0, 1]]))
    """
    if image_count >= FOLDS:
        return np.broadcast_to(index % FOLDS, shape[:2])
    row, column = (np.arange(side) * BLOCKS // side for side in shape[:2])
    return (2 * row[:, None] + column) % FOLDS


def sampling_rates(areas: Floats, size: int) -> Floats:
    """Each class's share of `size` samples goes with the square root of its area, or is the least.

    >>> sampling_rates(np.array([900, 100]), size=40) * [900, 100]
    array([30., 10.])
    """
    root = np.sqrt(np.maximum(areas, 1))
    shares = np.maximum(root, LEAST_SHARE * root.mean()) * (areas > 0)
    return size * shares / max(shares.sum(), 1) / root**2


@record
class TrainingPixels:
    """N pixels of the training images, in the order of their images. Each field is (N,)."""

    images: Ints
    places: Ints  # the pixel's number in its image, in reading order
    labels: Ints
    folds: Ints
    weights: Floats  # how many pixels it stands for

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(field[index] for field in vars(self).values()))

    def of_image(self, index: int) -> Self:
        return self[slice(*np.searchsorted(self.images, [index, index + 1]))]

    @classmethod
    def draw(
        cls, labels: Sequence[Ints], folds: Sequence[Ints], rates: Floats, rng: np.random.Generator
    ) -> Self:
        """Take each pixel with the chance `rates[label]`. The last rate is for the label -1."""
        rates = np.minimum(rates, 1).astype(np.float32)
        parts = []
        for index, (label, fold) in enumerate(zip(labels, folds)):
            places = np.flatnonzero(rng.random(label.shape, np.float32) < rates.take(label))
            images = np.full(len(places), index)
            parts.append((images, places, label.flat[places], fold.flat[places]))
        images, places, label, fold = map(np.concatenate, zip(*parts))
        return cls(images, places, label, fold, 1 / rates[label])

    def with_spare_folds(self, tree_count: int) -> Self:
        """Hold out no class that lies in one fold alone, and no fold that has no tree."""
        folds = np.where(self.folds < tree_count, self.folds, NO_FOLD)
        for label in np.unique(self.labels):
            is_label = self.labels == label
            if np.ptp(self.folds[is_label]) == 0:
                folds[is_label] = NO_FOLD
        return replace(self, folds=folds)

    def for_tree(self, number: int, size: int, rng: np.random.Generator) -> Ints:
        """Which samples a tree learns from: `size` draws from outside its fold, with repeats."""
        allowed = np.flatnonzero((self.folds != number % FOLDS) & (self.labels >= 0))
        labels, weights = self.labels[allowed], self.weights[allowed]
        expected = weights * sampling_rates(np.bincount(labels, weights), size)[labels]
        # Rounding up or down at random keeps a rare class from being missed by chance.
        return np.repeat(allowed, (expected + rng.random(len(allowed))).astype(int))
