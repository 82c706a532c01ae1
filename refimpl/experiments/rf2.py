"""(RF)² on MSRC-21: its Tables 1 and 2, and what each departure buys.

All rows share the regions and their descriptors, so those are in no row's time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from scipy.special import softmax

from refimpl.arrays import Floats, Ints
from refimpl.base.workers import Workers
from refimpl.experiments import Row, Settings, Table, one_at_a_time, timed
from refimpl.extensions.region_sources import RandomForestField
from refimpl.files.datasets.msrc import CLASS_NAMES, read_split
from refimpl.metrics.labels import LabelScores, label_scores
from refimpl.rf2.chain import Field
from refimpl.rf2.descriptors import Vocabulary
from refimpl.rf2.graph import RegionGraph
from refimpl.rf2.potentials import LeafCounts
from refimpl.rf2.region_forest import RegionModel
from refimpl.rf2.samples import ImageExamples

COLUMNS = "global_recall", "average_recall", "average_jaccard"
ABLATION_STRIDE = 4  # the printed sampler is slow, so the ablation takes every fourth test image
DEPARTURES: dict[str, Settings] = {
    "corrected sampler, 5 sweeps": {"sampler": "corrected", "sweeps": 5},
    "start from the node terms": {"start": "nodes"},
    "annealing": {"annealing": True},
    "pseudocounts": {"pseudocounts": 1},
    "masks for boxes": {"boxes": False, "min_leaf": None},
    "weights by degree": {"weighted": True},
    "balanced classes": {"balance": 1},
    "ancestry": {"ancestry": 0.2},
}
ALTERNATIVES: dict[str, Settings] = {
    "pairs across images": {"pairs": "across"},
    "bonds by agreement": {"bonds": "agreement"},
    "start at label 0": {"start": "zero"},
    "no annealing": {"annealing": False},
}
TABLE_2 = {1: 69.5, 2: 80.2, 3: 82.9}  # the average recall of each variant
TABLE_1 = {
    "aeroplane": 100, "bicycle": 99, "bird": 42, "boat": 69, "body": 68, "building": 74,
    "book": 95, "car": 88, "cat": 77, "chair": 80, "cow": 99, "dog": 61, "flower": 93, "face": 91,
    "grass": 99, "road": 78, "sheep": 99, "sign": 93, "sky": 96, "tree": 90, "water": 68,
}  # fmt: skip


Regions = tuple[RegionGraph, Floats]
"""An image's regions, and their descriptors."""


class NodeTermsAlone(RandomForestField):
    """Labels each region by itself, to show what the pair terms add."""

    def beliefs(self, field: Field) -> Floats:
        return softmax(field.node, axis=1)


@dataclass(frozen=True)
class Msrc:
    """The training and test images as described regions, with their masks."""

    vocabulary: Vocabulary
    training: list[Regions]
    training_masks: list[Ints]
    test: list[Regions]
    test_masks: list[Ints]

    @classmethod
    def read(cls, data: Path, workers: Workers, seed: int, stride: int = 1) -> Self:
        training, training_masks = read_split(data, "Train")
        test, test_masks = (each[::stride] for each in read_split(data, "Test"))
        vocabulary = Vocabulary.learn(training, seed, workers)
        described = partial(RandomForestField(seed=seed).described, vocabulary)
        regions = [workers.map(described, images, "regions") for images in (training, test)]
        return cls(vocabulary, regions[0], training_masks, regions[1], test_masks)


def reproduce(data: Path, workers: Workers, seed: int = 0, as_printed: bool = False) -> list[Table]:
    msrc = Msrc.read(data, workers, seed)
    make = RandomForestField.as_printed if as_printed else RandomForestField
    models = {f"(RF)2-{variant}": make(seed=seed, variant=variant) for variant in TABLE_2}
    results = evaluate(models, msrc, workers)
    variants = [
        replace(row, paper={"average_recall": paper / 100})
        for (row, _), paper in zip(results.values(), TABLE_2.values())
    ]
    _, scores = results["(RF)2-3"]
    recalls = {CLASS_NAMES[y]: each["recall"] for y, each in scores.per_class.items()}
    classes = [
        Row(name, {"recall": recalls[name]}, {"recall": paper / 100})
        for name, paper in TABLE_1.items()
        if name in recalls
    ]
    return [
        Table(f"RF2 Table 2: MSRC-21, {len(msrc.test)} test images", variants, percent=True),
        Table("RF2 Table 1: (RF)2-3, by class", classes, percent=True),
    ]


def ablation(data: Path, workers: Workers, seed: int = 0) -> list[Table]:
    msrc = Msrc.read(data, workers, seed, ABLATION_STRIDE)
    printed, default = RandomForestField.as_printed(seed=seed), RandomForestField(seed=seed)
    steps = {name: replace(printed, **settings) for name, settings in one_at_a_time(DEPARTURES)}
    others = {"as printed, but pairs across images": replace(printed, pairs="across")}
    for name, settings in ALTERNATIVES.items():
        others[f"the default, but {name}"] = replace(default, **settings)
    others["node terms alone"] = NodeTermsAlone(seed=seed)
    others["node terms alone, with no ancestry"] = NodeTermsAlone(seed=seed, ancestry=0)
    results = evaluate(steps | others, msrc, workers)
    tables = {"from the printed method to the default": steps, "other choices": others}
    return [
        Table(
            f"RF2, {title}: MSRC-21, {len(msrc.test)} test images",
            [results[name][0] for name in names],
            percent=True,
        )
        for title, names in tables.items()
    ]


def evaluate(
    models: Mapping[str, RandomForestField], msrc: Msrc, workers: Workers
) -> dict[str, tuple[Row, LabelScores]]:
    """Train and score each model. Those that would grow the same forest share it."""
    groups: dict[tuple[object, ...], dict[str, RandomForestField]] = {}
    for name, model in models.items():
        growth = model.boxes, model.trees, model.min_leaf, model.candidates
        groups.setdefault(growth, {})[name] = model

    results = {}
    for group in groups.values():
        learned = _train(max(group.values(), key=lambda model: model.ancestry), msrc, workers)
        by_image = workers.map(partial(_label, [*group.values()], learned), msrc.test, "images")
        for name, outcomes in zip(group, zip(*by_image)):
            labels, seconds = zip(*outcomes)
            painted = (graph.paint(each) for (graph, _), each in zip(msrc.test, labels))
            scores = label_scores(painted, msrc.test_masks)
            ours = {column: getattr(scores, column) for column in COLUMNS}
            results[name] = Row(name, ours, seconds={"image": sum(seconds) / len(seconds)}), scores
    return {name: results[name] for name in models}


def _train(model: RandomForestField, msrc: Msrc, workers: Workers) -> RegionModel:
    examples = [
        ImageExamples.of(graph, descriptors, model.labeller(mask, len(CLASS_NAMES))(graph))
        for (graph, descriptors), mask in zip(msrc.training, msrc.training_masks)
    ]
    return RegionModel(msrc.vocabulary, *model.learn(examples, workers), model.boxes)


def _label(
    models: Sequence[RandomForestField], learned: RegionModel, regions: Regions
) -> list[tuple[Ints, float]]:
    """Each model's labels for one image's regions, and the CPU seconds that they take."""
    graph, descriptors = regions
    votes, voting = timed(LeafCounts.of, learned.forest, descriptors)

    def labels(model: RandomForestField) -> Ints:
        field = model.field(graph, votes, learned.ancestry(graph, descriptors))
        return votes.class_beliefs(model.beliefs(field), learned.background).argmax(axis=1)

    return [(found, voting + seconds) for found, seconds in map(partial(timed, labels), models)]
