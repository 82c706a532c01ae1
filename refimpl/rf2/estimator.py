"""(RF)² as a segmenter: a hierarchy of regions, and a random field that labels them jointly."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from refimpl.arrays import Array, Bools, Floats, Ints
from refimpl.base.parameters import parameter
from refimpl.base.preprocessing import Preprocessor
from refimpl.base.saving import FittedModel
from refimpl.base.segmenter import Segmenter
from refimpl.base.training_set import TrainingSet
from refimpl.base.validation import checked_pairs
from refimpl.base.workers import Progress, Workers
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.rf2.boxes import box_classes, box_labels, checked_boxes, working_boxes
from refimpl.rf2.chain import Field, map_beliefs
from refimpl.rf2.descriptors import Vocabulary, describe
from refimpl.rf2.graph import RegionGraph, region_graph
from refimpl.rf2.potentials import LeafCounts, region_field
from refimpl.rf2.region_forest import RegionForest, RegionModel
from refimpl.rf2.samples import RegionSamples, mask_labels
from refimpl.rf2.storage import STORAGE

SMALL_REGION = 0.01  # of the image; smaller regions merge sooner
PAPER_LEAF, LEAVES_PER_CLASS = 20, 50

Labeller = Callable[[RegionGraph], Bools]
"""Says which labels each region of a training image has, (N, K)."""


@dataclass(kw_only=True, eq=False)
class BaseRandomForestField(Segmenter[RegionModel]):
    """Labels the regions of an image jointly. `balance=0, weighted=False` is eq. 1 as printed."""

    method = "rf2"
    max_pixels = 250_000
    storage = STORAGE

    trees: int = parameter(100, "number of trees T", low=1)
    depth: int = parameter(29, "greatest depth of a tree", low=1)
    min_leaf: int | None = parameter(
        None, "fewest regions in a leaf; if unset, 20, or fewer for little data", int, low=1
    )
    candidates: int = parameter(300, "split tests tried at each node", low=1, high=10_000)
    regions: int = parameter(50, "most regions at the finest scale of an image", low=1, high=150)
    variant: int = parameter(3, "kinds of relation that are told apart", choices=(1, 2, 3))
    balance: float = parameter(1.0, "counts are divided by this power of the class prior", high=2)
    weighted: bool = parameter(True, "divide pair terms by the mean degree in their relation")
    sweeps: int = parameter(20, "SW-cut steps for each region", low=1, high=1000)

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
        images, boxes = checked_pairs(images, boxes, self.rgba, checked_boxes, "list of boxes")
        classes = box_classes(boxes)
        scale = self.scale or "native"
        preprocessor = Preprocessor.fit(images, [], classes, scale, self._shrinks_to)
        working = [preprocessor.training_image(image) for image in images]
        labellers = [
            partial(box_labels, boxes=working_boxes(*each, classes), class_count=len(classes))
            for each in zip(boxes, map(np.shape, images), map(np.shape, working))
        ]
        learned = self._learn_regions(working, labellers, Workers(jobs, executor, progress))
        self.fitted = FittedModel(self.get_params(), preprocessor, learned, metadata={})
        return self

    @abstractmethod
    def find_contours(self, image: Array) -> Floats:
        """The contour map (H, W) of a uint8 image (H, W, C). The paper takes gPb's."""

    def graph(self, image: Array) -> tuple[RegionGraph, Floats]:
        """The regions of an image (H, W, C), and the contours (H, W) that they come from."""
        contours = self.find_contours(image)
        return region_graph(region_hierarchy(contours, self.regions, SMALL_REGION)), contours

    def votes(self, image: Array) -> tuple[RegionGraph, LeafCounts]:
        """The regions of a `working_image`, and what the forest has counted in their leaves."""
        graph, contours = self.graph(image)
        descriptors = describe(graph, image, contours, self.learned.vocabulary)
        return graph, LeafCounts.of(self.learned.forest, descriptors)

    def field(self, graph: RegionGraph, votes: LeafCounts) -> Field:
        """The random field over the regions, whose labels stand for `votes.classes`."""
        return region_field(votes, graph.relations, self.variant, self.balance, self.weighted)

    def beliefs(self, field: Field) -> Floats:
        """Anneal the field: each region's distribution (N, k) in the MAP state."""
        return map_beliefs(field, self.sweeps * len(field.node), np.random.default_rng(self.seed))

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

    def _learn(self, data: TrainingSet, workers: Workers) -> RegionModel:
        labellers = [
            partial(mask_labels, mask=y, class_count=data.class_count) for y in data.labels
        ]
        return self._learn_regions(data.images, labellers, workers)

    def _learn_regions(
        self, images: Sequence[Array], labellers: Sequence[Labeller], workers: Workers
    ) -> RegionModel:
        vocabulary = Vocabulary.learn(images, self.seed, workers)
        parts = workers.map(
            partial(self._examples, vocabulary), [*zip(images, labellers)], "regions"
        )
        return RegionModel(vocabulary, self.grow(RegionSamples.join(parts), workers))

    def _examples(self, vocabulary: Vocabulary, item: tuple[Array, Labeller]) -> RegionSamples:
        image, labeller = item
        graph, contours = self.graph(image)
        descriptors = describe(graph, image, contours, vocabulary)
        return RegionSamples.of_image(graph, descriptors, labeller(graph))

    def _posterior(self, image: Array) -> Floats:
        graph, votes = self.votes(image)
        posterior = np.zeros((len(graph.members), len(self.classes)), np.float32)
        posterior[:, votes.classes] = self.beliefs(self.field(graph, votes))
        return graph.paint(posterior)
