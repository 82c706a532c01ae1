"""For `refimpl score`: from the files of a prediction and its truth to the benchmark's counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from refimpl.arrays import Array, Counts, Floats
from refimpl.base.workers import Workers
from refimpl.cli.isolation import isolated
from refimpl.errors import InputError
from refimpl.files.datasets import bsds
from refimpl.files.datasets.matlab import is_mat
from refimpl.files.images import require_same_size
from refimpl.metrics.contours import boundary_counts, segmentation_boundary_counts
from refimpl.metrics.regions import region_counts, segmentation_counts
from refimpl.metrics.thinning import thin

Pair = tuple[Path, Path]


def count_all(
    count: Callable[[Pair], Array], pairs: Sequence[Pair], workers: Workers
) -> list[Array]:
    """Each pair's counts. SciPy can crash on a damaged `.mat`, so other processes read them."""
    counts = list(isolated(count, pairs, workers, "scoring", _refuse_killer))
    for (prediction, _), each in zip(pairs, counts):
        if len(each) != len(counts[0]):
            raise InputError(
                f"{prediction} has {len(each)} segmentations or thresholds, but {pairs[0][0]} has "
                f"{len(counts[0])}; give the same number for every image"
            )
    return counts


def count_boundaries(pair: Pair, thresholds: int, tolerance: float, invert: bool) -> Counts:
    prediction, truth = pair
    are_segs = bsds.holds_segs(prediction)
    maps = bsds.read_segs(prediction) if are_segs else [bsds.read_contour_map(prediction, invert)]
    annotations = bsds.read_boundaries(truth)
    require_same_size(prediction, maps[0], truth, annotations[0])
    if not is_mat(truth):  # a thin prediction could never recall all of a thick line
        annotations = list(thin(annotations))
    with _naming(pair):
        if are_segs:
            return segmentation_boundary_counts(maps, annotations, tolerance)
        return boundary_counts(maps[0], annotations, thresholds, tolerance)


def count_regions(pair: Pair, thresholds: int) -> Floats:
    prediction, truth = pair
    is_hierarchy = is_mat(prediction) and not bsds.holds_segs(prediction)
    maps = [bsds.read_ucm2(prediction)] if is_hierarchy else bsds.read_segs(prediction)
    segmentations = bsds.read_segmentations(truth)
    with _naming(pair):
        if is_hierarchy:
            return region_counts(maps[0], segmentations, thresholds)
        return segmentation_counts(maps, segmentations)


@contextmanager
def _naming(pair: Pair) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{pair[0]} and {pair[1]}: {error}") from None


def _refuse_killer(pair: Pair) -> NoReturn:
    raise InputError(
        f"{pair[0]} and {pair[1]}: the process that read them died, so one is damaged or too large "
        "for the memory; save them again, or score smaller images"
    )
