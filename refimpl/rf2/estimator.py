"""(RF)² as a segmenter: a hierarchy of regions, and a random field that labels them jointly."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from refimpl.arrays import Array, Bools, Floats, Ints
from refimpl.base.preprocessing import Preprocessor
from refimpl.base.saving import FittedModel
from refimpl.base.segmenter import Segmenter
from refimpl.base.training_set import TrainingSet
from refimpl.base.validation import checked_pairs
from refimpl.base.workers import Progress, Workers
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.rf2 import boxes as box
from refimpl.rf2 import potentials
from refimpl.rf2.ancestry import LinearDiscriminant
from refimpl.rf2.chain import Field, annealed_beliefs, sampled_beliefs
from refimpl.rf2.descriptors import Vocabulary, describe
from refimpl.rf2.graph import RegionGraph, as_variant, region_graph
from refimpl.rf2.potentials import LeafCounts
from refimpl.rf2.region_forest import RegionForest, RegionModel
from refimpl.rf2.samples import ImageExamples, RegionSamples, learn_ancestry, mask_labels
from refimpl.rf2.settings import (
    AS_PRINTED,
    BONDS,
    PAIRS,
    PAPER_LEAF,
    SAMPLERS,
    STARTS,
    FieldSettings,
)
from refimpl.rf2.storage import STORAGE

SMALL_REGION = 0.01  # of the image; smaller regions merge sooner, or specks would take all places
LEAVES_PER_CLASS = 50  # with little data, leaves shrink so that a tree can still have this many

Labeller = Callable[[RegionGraph], Bools]
"""Says which labels each region of a training image has, (N, K)."""


@dataclass(kw_only=True, eq=False)
class BaseRandomForestField(FieldSettings, Segmenter[RegionModel]):
    """Labels the regions of an image jointly."""

    method = "rf2"
    max_pixels = 250_000
    storage = STORAGE

    @classmethod
    def as_printed(cls, **parameters: Any) -> Self:
        """The paper's own formulas and settings, errata included, but for `parameters`."""
        return cls(**AS_PRINTED | parameters)

    def fit_boxes(
        self,
        images: Sequence[Array],
        boxes: Sequence[Ints],
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Like `fit`, from each image's rows of (top, left, bottom, right, class id).

        Class ids start at 1. What lies in no box is the background, 0.
        """
        images, boxes = checked_pairs(images, boxes, self.rgba, box.checked_boxes, "list of boxes")
        classes = box.box_classes(boxes)
        scale = self.scale or "native"
        preprocessor = Preprocessor.fit(images, [], classes, scale, self._shrinks_to)
        working = [preprocessor.training_image(image) for image in images]
        labellers = []
        for rows, image, small in zip(boxes, images, working):
            scaled = box.working_boxes(rows, image.shape, small.shape, classes)
            labellers.append(partial(box.box_labels, boxes=scaled, class_count=len(classes)))
        workers = Workers(jobs, executor, progress)
        learned = self._learn_images(working, labellers, workers, background=False)
        self.fitted = FittedModel(self.get_params(), preprocessor, learned, metadata={})
        return self

    @abstractmethod
    def find_contours(self, image: Array) -> Floats:
        """The contour map (H, W) of a uint8 image (H, W, C). The paper takes gPb's."""

    def graph(self, image: Array) -> tuple[RegionGraph, Floats]:
        """The regions of an image (H, W, C), and the contours (H, W) that they come from."""
        contours = self.find_contours(image)
        return region_graph(region_hierarchy(contours, self.regions, SMALL_REGION)), contours

    def described(self, vocabulary: Vocabulary, image: Array) -> tuple[RegionGraph, Floats]:
        """The regions of a `working_image`, and their descriptors (N, D)."""
        graph, contours = self.graph(image)
        return graph, describe(graph, image, contours, vocabulary)

    def labeller(self, mask: Ints, class_count: int) -> Labeller:
        """The rule by which a training image's regions take labels from its mask."""
        rule = box.mask_box_labels if self.boxes else mask_labels
        return partial(rule, mask=mask, class_count=class_count)

    def grow(self, examples: RegionSamples, workers: Workers) -> RegionForest:
        """The forest, with its histograms."""
        affordable = max(len(examples.labels) // (LEAVES_PER_CLASS * examples.class_count), 1)
        return RegionForest.learn(
            examples,
            self.trees,
            self.seed,
            workers,
            candidates=self.candidates,
            max_depth=self.depth,
            min_leaf=self.min_leaf or min(PAPER_LEAF, affordable),
        )

    def learn(
        self, examples: Sequence[ImageExamples], workers: Workers
    ) -> tuple[RegionForest, LinearDiscriminant | None]:
        """The forest and, if `ancestry` gives it any weight, the discriminant."""
        forest = self.grow(RegionSamples.join([each.samples for each in examples]), workers)
        return forest, learn_ancestry(examples) if self.ancestry else None

    def field(self, graph: RegionGraph, votes: LeafCounts, ancestry: Floats | None = None) -> Field:
        """The random field over the regions, whose labels stand for `votes.classes`.

        `ancestry` (N, K) is further evidence for the nodes, in logarithms.
        """
        node = potentials.node_terms(votes, self.balance, self.pseudocounts)
        if ancestry is not None:
            node += self.ancestry * ancestry[:, votes.classes]
        counts = potentials.related_counts(PAIRS[self.pairs](votes), graph.relations, self.variant)
        pair = potentials.pair_terms(counts, votes, self.balance, self.pseudocounts)
        weights = potentials.degree_weights if self.weighted else potentials.equal_weights
        pair *= weights(as_variant(graph.relations, self.variant))[..., None, None]
        label_bonds = potentials.label_bonds(counts, votes)
        return Field(node, pair, BONDS[self.bonds](counts, label_bonds), label_bonds)

    def beliefs(self, field: Field) -> Floats:
        """Search for the MAP state: each region's distribution (N, k) in it."""
        search = annealed_beliefs if self.annealing else sampled_beliefs
        steps, rng = self.sweeps * len(field.node), np.random.default_rng(self.seed)
        return search(field, steps, rng, SAMPLERS[self.sampler], STARTS[self.start](field))

    def image_field(self, image: Array) -> tuple[RegionGraph, LeafCounts, Field]:
        """The regions of a `working_image`, the votes of their leaves, and the field over them."""
        graph, descriptors = self.described(self.learned.vocabulary, image)
        votes = LeafCounts.of(self.learned.forest, descriptors)
        return graph, votes, self.field(graph, votes, self.learned.ancestry(graph, descriptors))

    def _posterior(self, image: Array) -> Floats:
        graph, votes, field = self.image_field(image)
        return graph.paint(votes.class_beliefs(self.beliefs(field), self.learned.background))

    def _learn(self, data: TrainingSet, workers: Workers) -> RegionModel:
        labellers = [self.labeller(mask, data.class_count) for mask in data.labels]
        return self._learn_images(data.images, labellers, workers, background=self.boxes)

    def _learn_images(
        self, images: list[Array], labellers: Sequence[Labeller], workers: Workers, background: bool
    ) -> RegionModel:
        vocabulary = Vocabulary.learn(images, self.seed, workers)
        examples_of = partial(self._examples, vocabulary)
        examples = workers.map(examples_of, [*zip(images, labellers)], "regions")
        return RegionModel(vocabulary, *self.learn(examples, workers), background)

    def _examples(self, vocabulary: Vocabulary, item: tuple[Array, Labeller]) -> ImageExamples:
        image, labeller = item
        graph, descriptors = self.described(vocabulary, image)
        return ImageExamples.of(graph, descriptors, labeller(graph))
