"""The BSDS500 boundary benchmark (Arbeláez, Maire, Fowlkes and Malik, TPAMI 2011)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from refimpl.arrays import Bools, Counts, Floats, Ints
from refimpl.errors import InputError
from refimpl.metrics.matching import match
from refimpl.metrics.thinning import thin
from refimpl.metrics.thresholds import threshold_levels

TOLERANCE = 0.0075
"""How far a predicted pixel may lie from its true one, as a share of the image's diagonal."""
MAX_TOLERANCE = 0.1  # anything more was probably meant in pixels


@dataclass(frozen=True)
class ContourScores:
    """F at the best common threshold (ODS) and at each image's best (OIS), and average precision.

    The curve has one precision and one recall for each threshold.
    """

    ods: float
    ois: float
    ap: float
    thresholds: Floats
    precision: Floats
    recall: Floats

    @property
    def has_curve(self) -> bool:
        """False if all thresholds give one recall, as in a binary map. Then `ap` means nothing."""
        return bool(np.ptp(self.recall) > 0)


def boundary_counts(
    strength: Floats,
    annotations: Sequence[Bools],
    thresholds: int = 99,
    tolerance: float = TOLERANCE,
) -> Counts:
    """Compare one (H, W) contour map in [0, 1] with (H, W) boundaries, one for each annotator.

    Returns shape (thresholds, 4): matched true pixels and all true pixels, both summed over
    annotations; predicted pixels matched in any annotation, and all predicted pixels.

    >>> line = np.eye(200, dtype=bool)
    >>> boundary_counts(0.5 * line, [line, line], thresholds=2)
    array([[400, 400, 200, 200],
           [  0, 400,   0,   0]])
    """
    _check(strength, annotations)
    check_tolerance(tolerance)
    radius = max(tolerance * float(np.hypot(*strength.shape)), 0.5)  # under 1, all radii are alike
    points, present = _edge_points(strength, thresholds)
    nearest = len(annotations) > 1  # with one, it does not matter which pixels are the matched ones
    matchings = [
        match(points, present, np.argwhere(truth), radius, nearest) for truth in annotations
    ]
    true, count = np.count_nonzero(annotations), np.count_nonzero
    return np.array(
        [
            [count(matched), true, count(np.any(matched, axis=0)), count(predicted)]
            for predicted, matched in zip(present, zip(*matchings))
        ]
    )


def segmentation_boundary_counts(
    segs: Sequence[Ints], annotations: Sequence[Bools], tolerance: float = TOLERANCE
) -> Counts:
    """`boundary_counts`, with the borders of one segmentation (H, W) in place of each threshold."""
    maps = (borders(regions).astype(float) for regions in segs)
    return np.concatenate([boundary_counts(each, annotations, 1, tolerance) for each in maps])


def borders(regions: Ints) -> Bools:
    """The pixels at whose lower right corner two regions meet, as the benchmark marks them.

    >>> borders(np.array([[1, 1, 2, 2]]))
    array([[False,  True, False, False]])
    """
    padded = np.pad(regions, [(0, 1), (0, 1)], mode="edge")
    return (regions != padded[1:, :-1]) | (regions != padded[:-1, 1:]) | (regions != padded[1:, 1:])


def check_tolerance(tolerance: float) -> None:
    """Refuse a tolerance that cannot be a share of the diagonal."""
    if not 0 <= tolerance <= MAX_TOLERANCE:
        raise InputError(
            f"the tolerance is {tolerance:g}; give a share of the image's diagonal, from 0 to "
            f"{MAX_TOLERANCE}"
        )


def contour_scores(counts_per_image: Iterable[Counts]) -> ContourScores:
    """Pool the `boundary_counts` of a set of images."""
    counts = np.array(list(counts_per_image))
    if not len(counts):
        raise InputError("there is no image to score; give at least one")
    precision, recall = precision_recall(counts.sum(axis=0))
    best = f_measure(*precision_recall(counts)).argmax(axis=1)
    counts_at_best = counts[np.arange(len(counts)), best].sum(axis=0)
    return ContourScores(
        ods=float(f_measure(_refine(precision), _refine(recall)).max()),
        ois=float(f_measure(*precision_recall(counts_at_best))),
        ap=average_precision(precision, recall),
        thresholds=threshold_levels(len(recall)),
        precision=precision,
        recall=recall,
    )


def precision_recall(counts: Counts) -> tuple[Floats, Floats]:
    """From counts of shape (..., 4). Either is 0 where there is nothing to count."""
    recalled, true, correct, predicted = np.moveaxis(counts, -1, 0)
    return correct / np.maximum(predicted, 1), recalled / np.maximum(true, 1)


def f_measure(precision: Floats, recall: Floats) -> Floats:
    """The harmonic mean 2PR / (P + R), and 0 where both are 0."""
    total = precision + recall
    return 2 * precision * recall / np.where(total > 0, total, 1)


def average_precision(precision: Floats, recall: Floats) -> float:
    """The area under the curve, sampled at recalls 0, 0.01, ..., 1, and zero beyond its ends."""
    distinct, first = np.unique(recall, return_index=True)
    if len(distinct) < 2:
        return 0.0
    samples = np.interp(np.arange(101) / 100, distinct, precision[first], left=0, right=0)
    return float(samples.sum() / 100)


def _edge_points(strength: Floats, thresholds: int) -> tuple[KDTree, list[Bools]]:
    """The N pixels that are on a thinned edge at any threshold, and an (N,) choice for each."""
    maps = thin(strength >= level for level in threshold_levels(thresholds))
    packed = np.array([np.packbits(edges) for edges in maps])
    pixels = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(packed)))
    points = KDTree(np.transpose(np.unravel_index(pixels, strength.shape)), balanced_tree=False)
    return points, [np.unpackbits(edges).view(bool)[pixels] for edges in packed]


def _refine(curve: Floats) -> Floats:
    """Interpolate 100 points from each threshold to the next, both included."""
    steps = np.arange(len(curve))
    return np.interp(np.linspace(0, steps[-1], 99 * steps[-1] + 1), steps, curve)


def _check(strength: Floats, annotations: Sequence[Bools]) -> None:
    shapes = {annotation.shape for annotation in annotations}
    if strength.ndim != 2 or shapes != {strength.shape}:
        raise InputError(
            f"the contour map has shape {strength.shape} and its truth {sorted(shapes)}; "
            "give (H, W) arrays of one size"
        )
    if not (strength.min() >= 0 and strength.max() <= 1):
        raise InputError("the contour map has values outside [0, 1]; divide 8-bit values by 255")
