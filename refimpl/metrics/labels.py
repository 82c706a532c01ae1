"""Scores for pixel labels, pooled over all the labelled pixels of a set of images."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from refimpl.arrays import Counts, Floats, Ints
from refimpl.errors import InputError


@dataclass(frozen=True)
class LabelScores:
    """`confusion[i, j]` counts the pixels of class `classes[i]` that were called `classes[j]`.

    Averages run over the classes that occur in the truth. All scores are fractions.
    """

    classes: Ints
    confusion: Counts

    @property
    def in_truth(self) -> Ints:
        """The rows of `confusion` that hold pixels."""
        return np.flatnonzero(self.confusion.sum(axis=1))

    @property
    def recalls(self) -> Floats:
        """TP / (TP + FN) for each class in the truth."""
        return self.confusion.diagonal()[self.in_truth] / self.confusion.sum(axis=1)[self.in_truth]

    @property
    def jaccards(self) -> Floats:
        """TP / (TP + FN + FP) for each class in the truth."""
        hits = self.confusion.diagonal()
        unions = self.confusion.sum(axis=0) + self.confusion.sum(axis=1) - hits
        return hits[self.in_truth] / unions[self.in_truth]

    @property
    def global_recall(self) -> float:
        """GR, the share of labelled pixels that are right."""
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def average_recall(self) -> float:
        """AR, which weighs every class alike."""
        return float(self.recalls.mean())

    @property
    def average_jaccard(self) -> float:
        """AJ, also known as mean intersection over union."""
        return float(self.jaccards.mean())

    @property
    def per_class(self) -> dict[int, dict[str, float]]:
        """`{id: {"recall": ..., "jaccard": ...}}` for each class in the truth."""
        return {
            int(label): {"recall": float(recall), "jaccard": float(jaccard)}
            for label, recall, jaccard in zip(
                self.classes[self.in_truth], self.recalls, self.jaccards
            )
        }


def label_scores(predictions: Iterable[Ints], truths: Iterable[Ints]) -> LabelScores:
    """Score id arrays against true ones of the same shapes, one pair in memory at a time.

    Pixels whose truth is -1 are left out. A prediction of -1 is a miss.

    >>> scores = label_scores([np.array([7, 7, 9, 9])], [np.array([7, 9, 9, -1])])
    >>> scores.average_recall, scores.average_jaccard
    (0.75, 0.5)
    """
    pixels: Counter[tuple[int, int]] = Counter()
    for prediction, truth in zip_longest(predictions, truths):
        if prediction is None or truth is None:
            raise InputError("predictions and truths differ in number; give one of each per image")
        pixels.update(_count_pairs(np.asarray(prediction), np.asarray(truth)))
    if not pixels:
        raise InputError("the truth has no labelled pixel; check what is ignored")
    classes, cells = np.unique(list(pixels), return_inverse=True)
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    confusion[tuple(cells.reshape(-1, 2).T)] = list(pixels.values())
    return LabelScores(classes, confusion)


def _count_pairs(prediction: Ints, truth: Ints) -> dict[tuple[int, int], int]:
    """How many labelled pixels have each (true id, predicted id)."""
    if prediction.shape != truth.shape:
        raise InputError(
            f"a prediction has shape {prediction.shape} and its truth {truth.shape}; "
            "give arrays of one size"
        )
    labelled = truth != -1
    truth, prediction = truth[labelled], prediction[labelled]
    rows, columns = np.unique(truth), np.unique(prediction)
    cells = np.searchsorted(rows, truth) * len(columns) + np.searchsorted(columns, prediction)
    return {
        (int(rows[cell // len(columns)]), int(columns[cell % len(columns)])): int(count)
        for cell, count in zip(*np.unique(cells, return_counts=True))
    }
