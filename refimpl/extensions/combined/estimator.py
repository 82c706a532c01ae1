"""`CombinedSegmenter`: the most accurate segmenter here, and the slowest."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import parameter
from refimpl.base.report import TrainingReport
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.combined.edge_patterns import learn_words
from refimpl.extensions.combined.model import CombinedModel
from refimpl.extensions.combined.region_terms import (
    FLOOR,
    LabelledRegions,
    joint_beliefs,
    learn_node_terms,
    node_terms,
    region_prior,
)
from refimpl.extensions.combined.scene import Scene
from refimpl.extensions.combined.storage import STORAGE
from refimpl.extensions.context.choice_search import ChoiceSearch
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.context.model import ContextModel
from refimpl.extensions.context.training_pixels import FOLDS, fold_map
from refimpl.extensions.region_sources import CONTOUR_METHODS, RandomForestField
from refimpl.forest.histograms import normalise
from refimpl.imaging.resizing import resize
from refimpl.imaging.textons import Codebook
from refimpl.rf2.descriptors import Vocabulary
from refimpl.rf2.region_forest import RegionModel
from refimpl.rf2.samples import RegionSamples
from refimpl.rf2.storage import FORMAT_1_FIELD
from refimpl.structured.product import ProductSegmenter

PAIR_BALANCE = 0.8  # under 1, since the node terms already favour the rare classes
REGION_WEIGHTS = 0.0, 2.0, 1.0, 0.5  # in order of preference; joint inference gains from no more
REGION_GAIN = 0.01  # in mean Jaccard; for less, regions are not worth their time


@dataclass(kw_only=True, eq=False)
class CombinedSegmenter(ProductSegmenter[CombinedModel]):
    """Context evidence is pooled in regions, which are then labelled jointly."""

    method = "combined"
    max_pixels = 500_000
    storage = STORAGE

    trees: int = parameter(40, "trees of the context forest, and of (RF)²", low=1)
    regions: int = parameter(65, "most regions at the finest scale of an image", low=1, high=150)
    sweeps: int = parameter(5, "SW-cut steps for each region", low=1, high=1000)
    contours: str = parameter("refined", "where regions come from", choices=tuple(CONTOUR_METHODS))
    pooled_weight: float = parameter(0.0, "power of the pooled labels in the node terms", high=4)
    region_weight: float | None = parameter(
        None, "power of the regions' prior; if unset, it is measured", float, high=8
    )

    @property
    def rf2(self) -> RandomForestField:
        return RandomForestField(**FORMAT_1_FIELD).set_params(
            seed=self.seed,
            trees=self.trees,
            regions=self.regions,
            sweeps=self.sweeps,
            balance=PAIR_BALANCE,
            contours=self.contours,
        )

    def scene(self, image: Array) -> Scene:
        """The regions of a `working_image`, described."""
        learned = self.learned
        return Scene.of(image, self.rf2, self._context, learned.regions.vocabulary, learned.words)

    def pixel_factors(self, image: Array, scene: Scene, beliefs: Floats) -> dict[str, Floats]:
        """The context forest's factors, and the prior from the regions' `beliefs` (N, K)."""
        factors = self._context.factors_from(image, scene.local, scene.image_wide)
        for name, factor in factors.items():
            factors[name] = factor if factor.shape[:2] == (1, 1) else resize(factor, image.shape)
        prior = region_prior(beliefs, self.learned.region_given_pixel, self.learned.region_weight)
        return factors | {"local": factors["local"] + FLOOR, "regions": scene.graph.paint(prior)}

    def _priors(self, image: Array) -> dict[str, Floats]:
        if not self.learned.region_weight:
            return self._context.factors(image) | {"regions": np.ones((1, 1, 1), np.float32)}
        scene = self.scene(image)
        alone = node_terms(scene, self.learned.logistic, self.pooled_weight)
        beliefs = joint_beliefs(scene, alone, self.learned.regions.forest, self.rf2)
        return self.pixel_factors(image, scene, beliefs)

    def _learn(self, data: TrainingSet, workers: Workers) -> CombinedModel:
        forest = ContextForest(trees=self.trees, seed=self.seed, scale=self.scale)
        context, search = forest.learn_and_measure(data, workers)
        vocabulary = Vocabulary.learn(data.images, self.seed, workers)
        words = learn_words(data.images, self.seed, workers)
        describe = partial(self._training_scene, context, vocabulary, words, len(data.images))
        described = workers.stream(describe, [*enumerate(data.images)], "regions")
        labelled, scenes, measured = [], {}, search.held_out.images
        for index, scene in enumerate(described):
            labelled.append(LabelledRegions.of(scene, data.labels[index]))
            if index in measured:
                scenes[index] = scene

        region_given_pixel = normalise(np.sum([each.pixels for each in labelled], axis=0))
        weight = self._choose_weight(search, labelled, scenes, region_given_pixel)
        samples = RegionSamples.join([each.samples for each in labelled])
        return CombinedModel(
            replace(context, class_weights=search.weights, jaccard=search.unseen_jaccard),
            words,
            learn_node_terms(labelled, self.seed),
            RegionModel(vocabulary, self.rf2.grow(samples, workers)),
            region_given_pixel,
            weight,
        )

    def _training_scene(
        self,
        context: ContextModel,
        vocabulary: Vocabulary,
        words: list[Codebook],
        image_count: int,
        item: tuple[int, Array],
    ) -> Scene:
        index, image = item
        folds = partial(fold_map, index, image_count)
        return Scene.of(image, self.rf2, context, vocabulary, words, folds)

    def _choose_weight(
        self,
        search: ChoiceSearch,
        labelled: list[LabelledRegions],
        scenes: dict[int, Scene],
        region_given_pixel: Floats,
    ) -> float:
        """See what regions add at the held-out pixels, by node terms that have not seen them."""
        if len(labelled) < FOLDS or search.has_strokes:  # no whole image can show what they add
            return self.region_weight or 0.0
        others = ([x for i, x in enumerate(labelled) if i % FOLDS != f] for f in range(FOLDS))
        by_fold = [learn_node_terms(images, self.seed) for images in others]
        beliefs = {
            i: node_terms(scene, by_fold[i % FOLDS], self.pooled_weight)
            for i, scene in scenes.items()
        }
        finest = {i: scene.graph.finest for i, scene in scenes.items()}
        at_pixels, so_far = search.held_out.read_regions(beliefs, finest), search.evidence
        weights = REGION_WEIGHTS if self.region_weight is None else [self.region_weight]
        options = (so_far * region_prior(at_pixels, region_given_pixel, w) for w in weights)
        return weights[search.best(options, REGION_GAIN)]

    @property
    def report(self) -> TrainingReport:
        chosen = {"region_weight": self.learned.region_weight}
        jaccard = dict(zip(self.classes.tolist(), self._context.jaccard.tolist()))
        return TrainingReport(super().report.choices | chosen, jaccard)

    @property
    def _context(self) -> ContextModel:
        learned = self.learned
        is_alone = self.scale == "native" and not learned.region_weight
        return learned.context.native() if is_alone else learned.context
