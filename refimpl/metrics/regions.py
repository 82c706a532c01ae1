"""The BSDS500 region benchmark (Arbeláez, Maire, Fowlkes and Malik, TPAMI 2011)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_matrix

from refimpl.arrays import Bools, Counts, Floats, Ints
from refimpl.errors import InputError
from refimpl.metrics.thresholds import threshold_levels


@dataclass(frozen=True)
class BestScores:
    """A score at the best threshold for the whole set (ODS), and at each image's best (OIS)."""

    ods: float
    ois: float


@dataclass(frozen=True)
class RegionScores:
    """Covering and the probabilistic Rand index are better high; VI, in bits, is better low."""

    covering: BestScores
    pri: BestScores
    vi: BestScores


def region_counts(ucm2: Floats, segmentations: Sequence[Ints], thresholds: int = 99) -> Floats:
    """Compare a (2H + 1, 2W + 1) hierarchy with (H, W) region ids, one array for each annotator.

    Returns shape (thresholds, 4): the covered area and the whole area, summed over annotations;
    the Rand index and the variation of information, averaged over them.
    """
    shapes = {truth.shape for truth in segmentations}
    if {tuple(2 * side + 1 for side in shape) for shape in shapes} != {ucm2.shape}:
        raise InputError(
            f"the hierarchy has shape {ucm2.shape} and its truth {sorted(shapes)}; "
            "give (2H + 1, 2W + 1) and (H, W)"
        )
    levels = threshold_levels(thresholds)
    # Regions only merge, so the finest are counted once, and one pixel then speaks for each.
    finest = _segment(ucm2 <= levels[0]).ravel()
    _, speakers = np.unique(finest, return_index=True)
    tables = [overlaps(finest, truth.ravel()) for truth in segmentations]
    first_open = np.searchsorted(levels, ucm2).astype(np.int16)
    opened = np.bincount(first_open.ravel(), minlength=thresholds)
    counts = np.empty((thresholds, 4))
    for k in range(thresholds):
        if k == 0 or opened[k]:
            region = _segment(first_open <= k).flat[speakers]
            merged = [overlaps(region[table.row], table.col, table.data) for table in tables]
            row = _counts(merged)
        counts[k] = row
    return counts


def segmentation_counts(segs: Sequence[Ints], segmentations: Sequence[Ints]) -> Floats:
    """`region_counts`, with one array of region ids (H, W) in place of each threshold."""
    if len(shapes := {each.shape for each in (*segs, *segmentations)}) != 1:
        raise InputError(f"the regions and their truth have shapes {sorted(shapes)}; give one size")
    return np.array(
        [
            _counts([overlaps(regions.ravel(), truth.ravel()) for truth in segmentations])
            for regions in segs
        ]
    )


def region_scores(counts_per_image: Iterable[Floats]) -> RegionScores:
    """Pool the `region_counts` of a set of images."""
    counts = np.array(list(counts_per_image))
    if not len(counts):
        raise InputError("there is no image to score; give at least one")
    covered, area, pri, vi = np.moveaxis(counts, -1, 0)  # each (images, thresholds)
    total = area[:, 0].sum()
    return RegionScores(
        covering=BestScores(
            float(covered.sum(0).max() / total), float(covered.max(1).sum() / total)
        ),
        pri=BestScores(float(pri.mean(0).max()), float(pri.max(1).mean())),
        vi=BestScores(float(vi.mean(0).min()), float(vi.min(1).mean())),
    )


def overlaps(regions: Ints, truth: Ints, areas: Counts | None = None) -> coo_matrix:
    """The area that each region (a row) shares with each true region (a column), in id order."""
    cells = np.unique(regions, return_inverse=True)[1], np.unique(truth, return_inverse=True)[1]
    return coo_matrix((np.ones(len(truth)) if areas is None else areas, cells)).tocsr().tocoo()


def covered_area(table: coo_matrix) -> float:
    """Σ over true regions of their area times their best intersection over union.

    >>> covered_area(overlaps(np.array([0, 0, 0, 0]), np.array([1, 1, 1, 2])))
    2.5
    """
    areas, true_areas = _margins(table)
    jaccards = table.data / (areas[table.row] + true_areas[table.col] - table.data)
    best = np.zeros(len(true_areas))
    np.maximum.at(best, table.col, jaccards)
    return float(best @ true_areas)


def rand_index(table: coo_matrix) -> float:
    """The share of pixel pairs that both segmentations join, or both separate."""
    areas, true_areas = _margins(table)
    disagreements = _pairs(areas) + _pairs(true_areas) - 2 * _pairs(table.data)
    return 1 - disagreements / max(_pairs(areas.sum()), 1)


def variation_of_information(table: coo_matrix) -> float:
    """H(regions | truth) + H(truth | regions), in bits."""
    areas, true_areas = _margins(table)
    surprise = np.log2(areas[table.row] / table.data) + np.log2(true_areas[table.col] / table.data)
    return float(np.average(surprise, weights=table.data))


def _counts(tables: Sequence[coo_matrix]) -> Floats:
    """One row of `region_counts`, from the `overlaps` with each annotation."""
    covered, area = sum(map(covered_area, tables)), sum(table.sum() for table in tables)
    pri = np.mean([rand_index(table) for table in tables])
    vi = np.mean([variation_of_information(table) for table in tables])
    return np.array([covered, area, pri, vi])


def _margins(table: coo_matrix) -> tuple[Floats, Floats]:
    return np.bincount(table.row, table.data), np.bincount(table.col, table.data)


def _pairs(areas: Floats) -> float:
    return float(np.sum(areas * (areas - 1) / 2))


def _segment(is_open: Bools) -> Ints:
    """(H, W) regions: the connected parts of the double-size grid. A pixel is never a wall."""
    is_open[1::2, 1::2] = True
    return ndimage.label(is_open, np.ones((3, 3)))[0][1::2, 1::2]
