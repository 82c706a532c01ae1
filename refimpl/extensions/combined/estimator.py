"""`CombinedSegmenter`: the most accurate segmenter here, and the slowest."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from refimpl.arrays import Array, Counts, Floats, Ints, record
from refimpl.base.parameters import parameter
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.combined.logistic import LogisticRegression
from refimpl.extensions.combined.model import CombinedModel
from refimpl.extensions.combined.scene import Scene
from refimpl.extensions.combined.storage import STORAGE
from refimpl.extensions.combined.words import learn_words
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.context.layout import Layout
from refimpl.extensions.context.trees import Cells, ContextTrees
from refimpl.forest.histograms import normalise
from refimpl.imaging.resizing import resize
from refimpl.imaging.textons import Codebook
from refimpl.rf2.descriptors import Vocabulary
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.rf2.potentials import LeafCounts, plausible_classes
from refimpl.rf2.region_forest import RegionModel
from refimpl.rf2.samples import RegionSamples, mask_labels
from refimpl.scrf.estimator import ContourForest
from refimpl.structured.priors import posterior
from refimpl.structured.product import ProductSegmenter

FOLDS = 5  # each context forest then sees most of the images
FEWEST_CLASSES = 8  # a field has this many likely classes, and each region's likeliest
PAIR_WEIGHT = 0.15  # the node terms are far better than those that the pair terms were made for
PAIR_BALANCE = 0.8  # under 1, since the node terms already favour the rare classes
REGION_POWER = 2  # the regions' prior counts twice, beside the local labels
AREA_POWER, RARITY_POWER = 0.3, 0.7  # large regions and rare classes matter more, but not fully
FLOOR = 1e-4  # so that no one source of evidence has a veto


class ScrfField(BaseRandomForestField):
    """The stages of (RF)² that are used here, on the regions of SCRF."""

    def find_contours(self, image: Array) -> Floats:
        return ContourForest(seed=self.seed, rgba=False, despeckle=False).contours(image)


@record
class ImageSamples:
    """The labelled regions of one training image."""

    examples: RegionSamples
    features: Floats  # (M, F)
    areas: Floats  # (M,)
    pixels: Counts  # (K, K) pixels of class y in a finest region that is mostly z


@dataclass(kw_only=True, eq=False)
class CombinedSegmenter(ProductSegmenter[CombinedModel]):
    """Context evidence is pooled in regions, which are then labelled jointly."""

    method = "combined"
    max_pixels = 500_000
    storage = STORAGE

    trees: int = parameter(40, "trees of the context forests together, and of (RF)²", low=FOLDS)
    regions: int = parameter(65, "most regions at the finest scale of an image", low=1, high=150)
    sweeps: int = parameter(5, "SW-cut steps for each region", low=1, high=1000)

    @property
    def rf2(self) -> ScrfField:
        return ScrfField(
            seed=self.seed,
            trees=self.trees,
            regions=self.regions,
            sweeps=self.sweeps,
            balance=PAIR_BALANCE,
        )

    def scene(self, image: Array) -> Scene:
        """The regions of a `working_image`, described."""
        learned = self.learned
        return Scene.of(image, self.rf2, learned.context, learned.regions.vocabulary, learned.words)

    def region_probabilities(self, scene: Scene) -> Floats:
        """Each region's distribution (N, K), judged alone."""
        own = self.learned.logistic.probabilities(scene.features)
        return posterior([own + FLOOR, np.sqrt(scene.pooled + FLOOR)])

    def joint_beliefs(self, scene: Scene, alone: Floats) -> Floats:
        """The same, after (RF)² inference with `alone` as its node terms."""
        best = alone.argmax(axis=1)
        wanted = np.union1d(best, np.argsort(-alone.max(axis=0), kind="stable")[:FEWEST_CLASSES])
        classes = np.intersect1d(wanted, plausible_classes(alone))
        votes = LeafCounts.of(self.learned.regions.forest, scene.descriptors, classes)
        field = self.rf2.field(scene.graph, votes)
        field = replace(field, node=np.log(alone[:, classes]), pair=PAIR_WEIGHT * field.pair)
        beliefs = np.zeros_like(alone)
        beliefs[:, classes] = self.rf2.beliefs(field)
        return np.where(np.isin(best, classes)[:, None], beliefs, alone)  # if the field was full

    def pixel_factors(self, scene: Scene, beliefs: Floats) -> dict[str, Floats]:
        """Local labels, and the regions' prior. It is weak on classes too thin for any region."""
        region_prior = (beliefs @ self.learned.region_given_pixel.T + FLOOR) ** REGION_POWER
        return {
            "local": normalise(resize(scene.priors["local"], scene.graph.finest.shape) + FLOOR),
            "regions": scene.graph.paint(normalise(region_prior).astype(np.float32)),
        }

    def _priors(self, image: Array) -> dict[str, Floats]:
        scene = self.scene(image)
        return self.pixel_factors(
            scene, self.joint_beliefs(scene, self.region_probabilities(scene))
        )

    def _learn(self, data: TrainingSet, workers: Workers) -> CombinedModel:
        folds = self._fold_forests(data, workers)
        vocabulary = Vocabulary.learn(data.images, self.seed, workers)
        words = learn_words(data.images, self.seed, workers)
        describe_image = partial(self._image_samples, folds, vocabulary, words)
        by_image = workers.map(
            describe_image, [*enumerate(zip(data.images, data.labels))], "regions"
        )

        examples = RegionSamples.join([each.examples for each in by_image])
        areas = np.concatenate([each.areas for each in by_image])
        frequency = np.bincount(examples.labels)[examples.labels]
        importance = areas**AREA_POWER / frequency**RARITY_POWER
        features = np.concatenate([each.features for each in by_image])
        return CombinedModel(
            ContextTrees(folds[0].layout, [tree for fold in folds for tree in fold.trees]),
            words,
            LogisticRegression.learn(features, examples.labels, importance, data.class_count),
            RegionModel(vocabulary, self.rf2.grow(examples, workers)),
            normalise(np.sum([each.pixels for each in by_image], axis=0)),
        )

    def _fold_forests(self, data: TrainingSet, workers: Workers) -> list[ContextTrees]:
        """Forest f has not seen images f, f + FOLDS, ..., so on them it errs as on new images.

        A handful of images has none to spare, and one forest sees them all.
        """
        layout = Layout.of(data)
        cells = Cells.of(data, layout, workers)
        images = np.arange(len(data.images))
        spare = len(images) >= 2 * FOLDS
        seen = [images[images % FOLDS != f] for f in range(FOLDS)] if spare else [images]
        forests = (
            ContextForest(trees=(self.trees + f) // len(seen), seed=FOLDS * self.seed + f)
            for f in range(len(seen))
        )
        return [forest.grow(cells[some], layout, workers) for forest, some in zip(forests, seen)]

    def _image_samples(
        self,
        folds: list[ContextTrees],
        vocabulary: Vocabulary,
        words: list[Codebook],
        item: tuple[int, tuple[Array, Ints]],
    ) -> ImageSamples:
        index, (image, mask) = item
        scene = Scene.of(image, self.rf2, folds[index % len(folds)], vocabulary, words)
        graph, class_count = scene.graph, scene.pooled.shape[1]
        has_label = mask_labels(graph, mask, class_count)
        regions, _ = has_label.nonzero()
        histograms = graph.histograms(mask + 1, class_count + 1)
        finest = histograms[: graph.members.shape[1], 1:]
        return ImageSamples(
            RegionSamples.of_image(graph, scene.descriptors, has_label),
            scene.features[regions],
            histograms.sum(axis=1)[regions],
            finest.T @ np.eye(class_count)[finest.argmax(axis=1)],
        )
