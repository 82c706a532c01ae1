"""SCRF's Table 1 and Figs. 4, 6 and 7, on BSDS500. BSD300's test images are its `val` folder."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from refimpl.arrays import Counts
from refimpl.base.workers import Workers
from refimpl.experiments import Row, Settings, Table, one_at_a_time, timed
from refimpl.files.datasets.bsds import read_boundaries
from refimpl.files.datasets.folders import IMAGE_OR_MAT_SUFFIXES, pair_files
from refimpl.files.images import read_image
from refimpl.metrics.contours import boundary_counts, contour_scores, f_measure, precision_recall
from refimpl.scrf.estimator import ContourForest

Pairs = list[tuple[Path, Path]]
"""The file of each image, and that of its true boundaries."""

COLUMNS = "ods", "ois", "ap"
WEIGHTS = {"lambda ~ N(8, 4)": None, "lambda = 8": 8, "lambda = 0": 0}
TABLE_1 = {
    ("BSDS500", "test"): [(0.60, 0.64, 0.53), (0.60, 0.63, 0.52), (0.55, 0.62, 0.42)],
    ("BSD300", "val"): [(0.57, 0.62, 0.51), (0.57, 0.62, 0.51), (0.53, 0.61, 0.40)],
}
SWEEPS = {
    "depth": (2, 3, 5, 7),
    "candidates": (10, 100, 1000),
    "trees": (1, 4, 12, 24),
    "coherency": (0, 2, 8, 32),
}
DEPARTURES: dict[str, Settings] = {
    "a thorough screen": {"exhaustive": False, "thorough": True},
    "the mean in eq. 8": {"mean_coherency": True},
    "a larger ridge": {"ridge": ContourForest.ridge},
    "a quick screen": {"thorough": False},
    "guards for odd images": {
        "min_leaf": None,
        "despeckle": True,
        "max_pixels": ContourForest.max_pixels,
    },
}
THRESHOLDS = 99  # the benchmark's own number, for Table 1
FEW_IMAGES, FEW_THRESHOLDS = 6, 24  # for sweeps and ablations, which have many rows


def reproduce(data: Path, workers: Workers, seed: int = 0, as_printed: bool = False) -> list[Table]:
    """`data` holds BSDS500's `images` and `groundTruth` folders."""
    make = partial(ContourForest.as_printed if as_printed else ContourForest, seed=seed)
    pairs = {split: _pairs(data, split) for _, split in TABLE_1}
    tables, figures = [], []
    for (name, split), printed in TABLE_1.items():
        rows = []
        for (row, weight), paper in zip(WEIGHTS.items(), printed):
            counts, _ = _run(make(coherency=weight, thorough=True), pairs[split], workers, row)
            rows.append(Row(row, _scores(counts), dict(zip(COLUMNS, paper))))
            if weight is None:
                by_image = counts
        if not as_printed:
            by_image, _ = _run(make(), pairs[split], workers, "the default")
            rows.append(Row("the default, with its quick screen", _scores(by_image)))
        tables.append(Table(f"SCRF Table 1: {name}, {len(by_image)} images", rows))
        figures += image_tables(name, [image.stem for image, _ in pairs[split]], by_image)
    return [*tables, sweeps(make, data, workers), *figures]


def image_tables(name: str, stems: list[str], counts: Counts) -> list[Table]:
    """Figs. 6 and 7: each image's precision and recall, at the best threshold for the whole set."""
    best = f_measure(*precision_recall(counts.sum(axis=0))).argmax()
    precision, recall = precision_recall(counts[:, best])
    rows = [Row(s, {"precision": p, "recall": r}) for s, p, r in zip(stems, precision, recall)]
    extremes = []
    for column, values in ("precision", precision), ("recall", recall):
        for end, index in ("highest", values.argmax()), ("lowest", values.argmin()):
            extremes.append(Row(f"{end} {column}: {stems[index]}", rows[index].ours))
    return [Table(f"SCRF Fig. 6: {name}", extremes), Table(f"SCRF Fig. 7: {name}", rows)]


def sweeps(make: Callable[..., ContourForest], data: Path, workers: Workers) -> Table:
    """Fig. 4: one parameter varies, and the others keep the paper's values, with λ = 8."""
    if not (data / "images" / "train").is_dir():
        return Table("SCRF Fig. 4: left out, because there is no images/train folder", [])
    pairs = _few(_pairs(data, "train"))
    measured: dict[str, Row] = {}  # each sweep passes through the paper's own settings
    rows = []
    for parameter, values in SWEEPS.items():
        for value in values:
            name, forest = f"{parameter} {value}", make(**{"coherency": 8, parameter: value})
            if repr(forest) not in measured:
                measured[repr(forest)] = _timed_row(name, forest, pairs, workers)
            rows.append(replace(measured[repr(forest)], name=name))
    return Table(f"SCRF Fig. 4: {len(pairs)} training images", rows)


def ablation(data: Path, workers: Workers, seed: int = 0) -> list[Table]:
    """The exhaustive search takes minutes for each image, so its table has single trees."""
    pairs = _few(_pairs(data, "test"))
    steps = dict(one_at_a_time(DEPARTURES))

    def table(title: str, names: list[str], pairs: Pairs, **fixed: float) -> Table:
        forests = {n: ContourForest.as_printed(seed=seed, **steps[n] | fixed) for n in names}
        rows = [_timed_row(name, forest, pairs, workers) for name, forest in forests.items()]
        return Table(f"SCRF ablation: {title}", rows)

    printed, screened, mean, ridge, *rest = steps
    return [
        table(f"{len(pairs)} test images", [screened, mean, ridge, *rest], pairs),
        table("the same images, with lambda = 0", [mean, ridge], pairs, coherency=0),
        table("the first three of them, with one tree", [printed, screened], pairs[:3], trees=1),
    ]


def _pairs(data: Path, split: str) -> Pairs:
    images, truths = data / "images" / split, data / "groundTruth" / split
    return pair_files(images, truths, suffixes=IMAGE_OR_MAT_SUFFIXES)


def _few(pairs: Pairs) -> Pairs:
    return pairs[:: max(len(pairs) // FEW_IMAGES, 1)][:FEW_IMAGES]


def _timed_row(name: str, forest: ContourForest, pairs: Pairs, workers: Workers) -> Row:
    counts, seconds = _run(forest, pairs, workers, name, FEW_THRESHOLDS)
    return Row(name, _scores(counts), seconds={"image": seconds})


def _run(
    forest: ContourForest, pairs: Pairs, workers: Workers, stage: str, thresholds: int = THRESHOLDS
) -> tuple[Counts, float]:
    """The benchmark's counts (images, thresholds, 4), and the mean CPU seconds for an image."""
    counts, seconds = zip(*workers.map(partial(_counts, forest, thresholds), pairs, stage))
    return np.array(counts), float(np.mean(seconds))


def _counts(
    forest: ContourForest, thresholds: int, pair: tuple[Path, Path]
) -> tuple[Counts, float]:
    contours, seconds = timed(forest.contours, read_image(pair[0]))
    as_written = np.rint(255 * contours).astype(np.uint8) / 255
    return boundary_counts(as_written, read_boundaries(pair[1]), thresholds), seconds


def _scores(counts: Counts) -> dict[str, float]:
    scores = contour_scores(counts)
    return {column: getattr(scores, column) for column in COLUMNS}
