"""Table 1 of the structured-label paper, on MSRC-21."""

from functools import partial
from pathlib import Path

import numpy as np

from refimpl.arrays import Array, Ints
from refimpl.base.workers import Workers
from refimpl.experiments import Row, Table
from refimpl.files.datasets.msrc import read_split
from refimpl.metrics.labels import label_scores
from refimpl.structured.estimator import StructuredForest
from refimpl.structured.predictors import PREDICTORS
from refimpl.structured.priors import posterior

COLUMNS = "global_recall", "average_recall", "average_jaccard"
ROWS = {  # the predictors of each row, and the paper's percentages
    "likelihood": (("local",), (57.06, 39.73, 27.86)),
    "consensus (small-scale)": (("local", "consensus-small"), (61.67, 44.20, 31.87)),
    "consensus (global)": (("local", "consensus-global"), (63.23, 44.27, 33.16)),
    "consensus (both)": (("local", "consensus-small", "consensus-global"), (65.09, 46.25, 34.88)),
    "small-scale": (("small",), (63.56, 47.17, 33.94)),
    "convex hull": (("local", "hull"), (61.50, 49.61, 34.67)),
    "ISM": (("local", "ism"), (58.27, 43.84, 30.22)),
    "global": (("local", "global"), (63.83, 49.69, 35.71)),
    "local, hull and global": (("local", "hull", "global"), (65.81, 54.09, 39.37)),
    "small, hull and global": (("small", "hull", "global"), (66.94, 57.86, 40.77)),
}


def reproduce(data: Path, workers: Workers, seed: int = 0, as_printed: bool = False) -> list[Table]:
    """A row trains only the label spaces that it uses. Rows with the same ones share a forest."""
    training, (images, truths) = read_split(data, "Train"), read_split(data, "Test")
    sharing: dict[tuple[str, ...], list[str]] = {}
    for name, (predictors, _) in ROWS.items():
        sharing.setdefault(tuple(StructuredForest(predictors=predictors).spaces), []).append(name)

    rows = []
    for names in sharing.values():
        forest = StructuredForest(predictors=ROWS[names[0]][0], seed=seed)
        forest.fit(*training, **workers.keywords)
        by_image = workers.map(partial(_label, forest, names), images, names[0])
        for name, predictions in zip(names, zip(*by_image)):
            scores = label_scores(predictions, truths)
            ours = {column: getattr(scores, column) for column in COLUMNS}
            rows.append(Row(name, ours, {c: p / 100 for c, p in zip(COLUMNS, ROWS[name][1])}))
    return [Table(f"Structured Table 1: MSRC-21, {len(images)} test images", rows, percent=True)]


def _label(forest: StructuredForest, names: list[str], image: Array) -> list[Ints]:
    evidence = forest.evidence(image)
    products = ([PREDICTORS[p].compute(evidence) for p in ROWS[name][0]] for name in names)
    return [forest.classes[posterior(each).argmax(axis=-1)].astype(np.int8) for each in products]
