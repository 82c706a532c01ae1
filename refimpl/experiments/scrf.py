"""Table 1 of SCRF, on BSDS500's test images and on BSD300's, which are its `val` folder."""

from functools import partial
from pathlib import Path

import numpy as np

from refimpl.arrays import Counts
from refimpl.base.workers import Workers
from refimpl.experiments import Row, Table
from refimpl.files.datasets.bsds import read_boundaries
from refimpl.files.datasets.folders import IMAGE_OR_MAT_SUFFIXES, pair_files
from refimpl.files.images import read_image
from refimpl.metrics.contours import boundary_counts, contour_scores
from refimpl.scrf.estimator import ContourForest

COLUMNS = "ods", "ois", "ap"
ROWS = {"lambda ~ N(8, 4)": None, "lambda = 8": 8, "lambda = 0": 0}
PAPER = {
    ("BSDS500", "test"): [(0.60, 0.64, 0.53), (0.60, 0.63, 0.52), (0.55, 0.62, 0.42)],
    ("BSD300", "val"): [(0.57, 0.62, 0.51), (0.57, 0.62, 0.51), (0.53, 0.61, 0.40)],
}


def reproduce(data: Path, workers: Workers, seed: int = 0, as_printed: bool = False) -> list[Table]:
    """`data` holds BSDS500's `images` and `groundTruth` folders."""
    pairs = {
        split: pair_files(
            data / "images" / split, data / "groundTruth" / split, suffixes=IMAGE_OR_MAT_SUFFIXES
        )
        for _, split in PAPER
    }
    tables = []
    for (title, split), printed in PAPER.items():
        rows = []
        for (name, weight), paper in zip(ROWS.items(), printed):
            count = partial(_counts, ContourForest(coherency=weight, seed=seed))
            scores = contour_scores(workers.map(count, pairs[split], f"{title}, {name}"))
            ours = {column: getattr(scores, column) for column in COLUMNS}
            rows.append(Row(name, ours, dict(zip(COLUMNS, paper))))
        tables.append(Table(f"SCRF Table 1: {title}, {len(pairs[split])} images", rows))
    return tables


def _counts(forest: ContourForest, pair: tuple[Path, Path]) -> Counts:
    as_written = np.rint(255 * forest.contours(read_image(pair[0]))).astype(np.uint8)
    return boundary_counts(as_written / 255, read_boundaries(pair[1]))
