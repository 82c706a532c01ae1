"""Table 1 of the structured-label paper, and our departures from it, on MSRC-21."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from refimpl.arrays import Array, Ints
from refimpl.base.workers import Workers
from refimpl.experiments import Row, Settings, Table, one_at_a_time, timed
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
DEPARTURES = {  # each departure's name, and its parameter
    "a sampled search": "exhaustive",
    "shared offsets": "share_offsets",
    "leaves of 5": "min_leaf",
    "fewer splits by eq. 5": "regression_odds",
    "only objects vote": "select_objects",
    "balanced patches": "balance_patches",
    "balanced global labels": "balance_global",
    "more samples of rare classes": "min_class",
    "balanced peaks": "balance_peaks",
    "all trees' patches": "unify_patches",
    "balanced fusion": "balance_fusion",
    "hulls of local labels": "small_base",
}
TRAIN_STEP, TEST_STEP = 4, 4  # the ablation has a forest for each row, so it takes every nth image


def reproduce(data: Path, workers: Workers, seed: int = 0, as_printed: bool = False) -> list[Table]:
    """A row trains only the label spaces that it uses. Rows with the same ones share a forest."""
    training, (images, truths) = read_split(data, "Train"), read_split(data, "Test")
    sharing: dict[tuple[str, ...], list[str]] = {}
    for name, (predictors, _) in ROWS.items():
        sharing.setdefault(tuple(StructuredForest(predictors=predictors).spaces), []).append(name)

    make = StructuredForest.as_printed if as_printed else StructuredForest
    rows = []
    for names in sharing.values():
        forest = make(predictors=ROWS[names[0]][0], seed=seed)
        forest.fit(*training, **workers.keywords)
        by_image = workers.map(partial(_label, forest, names), images, names[0])
        for name, predictions in zip(names, zip(*by_image)):
            paper = {column: percent / 100 for column, percent in zip(COLUMNS, ROWS[name][1])}
            rows.append(Row(name, _scores(predictions, truths), paper))
    return [Table(f"Structured Table 1: MSRC-21, {len(images)} test images", rows, percent=True)]


def ablation(data: Path, workers: Workers, seed: int = 0) -> list[Table]:
    """The paper's best row. Each row is one task, so that its CPU time can be told."""
    training = [each[::TRAIN_STEP] for each in read_split(data, "Train")]
    test = [each[::TEST_STEP] for each in read_split(data, "Test")]
    departures = {
        name: {parameter: getattr(StructuredForest, parameter)}
        for name, parameter in DEPARTURES.items()
    }
    steps = list(one_at_a_time(departures))
    rows = workers.map(partial(_ablation_row, training, test, seed), steps, "rows")
    title = (
        f"Structured ablation: MSRC-21, {len(training[0])} training and {len(test[0])} test images"
    )
    return [Table(title, rows, percent=True)]


def _ablation_row(
    training: list[list[Array]], test: list[list[Array]], seed: int, step: tuple[str, Settings]
) -> Row:
    (name, settings), (images, truths) = step, test
    forest, training_time = timed(StructuredForest.as_printed(seed=seed, **settings).fit, *training)
    predictions, test_time = timed(forest.predict_many, images)
    seconds = {"train": training_time, "image": test_time / len(images)}
    return Row(name, _scores(predictions, truths), seconds=seconds)


def _scores(predictions: Sequence[Ints], truths: Sequence[Ints]) -> dict[str, float]:
    scores = label_scores(predictions, truths)
    return {column: getattr(scores, column) for column in COLUMNS}


def _label(forest: StructuredForest, names: list[str], image: Array) -> list[Ints]:
    evidence = forest.evidence(image)
    products = ([PREDICTORS[p].compute(evidence) for p in ROWS[name][0]] for name in names)
    return [forest.classes[posterior(each).argmax(axis=-1)].astype(np.int8) for each in products]
