"""Tables 1 and 2 of (RF)², on MSRC-21. All rows share one forest and one pass over the images."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.api import RandomForestField
from refimpl.arrays import Array, Ints
from refimpl.base.workers import Workers
from refimpl.experiments import Row, Table
from refimpl.files.datasets.msrc import CLASS_NAMES, read_split
from refimpl.metrics.labels import label_scores
from refimpl.rf2.potentials import node_terms

COLUMNS = "global_recall", "average_recall", "average_jaccard"
NODES_ALONE, DEFAULT = "node terms alone", "(RF)2-3, the default"
FIELDS: dict[str, dict[str, Any]] = {
    "eq. 1 as printed": {"balance": 0, "weighted": False},
    "(RF)2-1": {"variant": 1},
    "(RF)2-2": {"variant": 2},
    DEFAULT: {},
}
TABLE_2 = {"(RF)2-1": 69.5, "(RF)2-2": 80.2, DEFAULT: 82.9}  # average recall
TABLE_1 = {
    "aeroplane": 100, "bicycle": 99, "bird": 42, "boat": 69, "body": 68, "building": 74,
    "book": 95, "car": 88, "cat": 77, "chair": 80, "cow": 99, "dog": 61, "flower": 93, "face": 91,
    "grass": 99, "road": 78, "sheep": 99, "sign": 93, "sky": 96, "tree": 90, "water": 68,
}  # fmt: skip


def reproduce(data: Path, workers: Workers, seed: int = 0) -> list[Table]:
    training, (images, truths) = read_split(data, "Train"), read_split(data, "Test")
    model = RandomForestField(seed=seed)
    model.fit(*training, **workers.keywords)
    by_row = zip(*workers.map(partial(_label, model), images, "images"))
    scores = {name: label_scores(row, truths) for name, row in zip([NODES_ALONE, *FIELDS], by_row)}

    variants = [
        Row(
            name,
            {column: getattr(score, column) for column in COLUMNS},
            {"average_recall": TABLE_2[name] / 100} if name in TABLE_2 else {},
        )
        for name, score in scores.items()
    ]
    recalls = {CLASS_NAMES[k]: each["recall"] for k, each in scores[DEFAULT].per_class.items()}
    classes = [
        Row(name, {"recall": recalls[name]}, {"recall": paper / 100})
        for name, paper in TABLE_1.items()
        if name in recalls
    ]
    return [
        Table(f"RF2 Table 2: MSRC-21, {len(images)} test images", variants, percent=True),
        Table("RF2 Table 1: the default, by class", classes, percent=True),
    ]


def _label(model: RandomForestField, image: Array) -> list[Ints]:
    """The image's labels by the node terms alone, then by each of `FIELDS`."""
    graph, votes = model.votes(model.working_image(image))
    fields = (replace(model, **settings).field(graph, votes) for settings in FIELDS.values())
    beliefs = [node_terms(votes, model.balance), *map(model.beliefs, fields)]
    ids = model.classes[votes.classes].astype(np.int8)
    return [graph.paint(ids[each.argmax(axis=1)]) for each in beliefs]
