"""What the regions say: each one alone, then jointly, and then about its pixels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from refimpl.arrays import Counts, Floats, Ints, record
from refimpl.extensions.combined.logistic import LogisticRegression
from refimpl.extensions.combined.scene import Scene
from refimpl.forest.histograms import normalise
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.rf2.potentials import LeafCounts, plausible_classes
from refimpl.rf2.region_forest import RegionForest
from refimpl.rf2.samples import RegionSamples, mask_labels
from refimpl.structured.priors import posterior

FEWEST_CLASSES = 8  # a field has this many likely classes, and each region's likeliest
PAIR_WEIGHT = 0.15  # the node terms are far better than those that the pair terms were made for
FLOOR = 1e-4  # so that no one source of evidence has a veto


@record
class LabelledRegions:
    """The M labelled regions of one training image."""

    samples: RegionSamples
    features: Floats  # (M, F)
    pixels: Counts  # (K, K) pixels of class y in a finest region that is mostly z

    @classmethod
    def of(cls, scene: Scene, mask: Ints) -> Self:
        graph, class_count = scene.graph, scene.pooled.shape[1]
        has_label = mask_labels(graph, mask, class_count)
        regions, _ = has_label.nonzero()
        histograms = graph.histograms(mask + 1, class_count + 1)
        finest = histograms[: graph.members.shape[1], 1:]
        return cls(
            RegionSamples.of_image(graph, scene.descriptors, has_label),
            scene.features[regions],
            finest.T @ np.eye(class_count)[finest.argmax(axis=1)],
        )


def learn_node_terms(images: Sequence[LabelledRegions], seed: int) -> LogisticRegression:
    labels = np.concatenate([each.samples.labels for each in images])
    features = np.concatenate([each.features for each in images])
    return LogisticRegression.learn(features, labels, images[0].samples.class_count, seed)


def node_terms(scene: Scene, logistic: LogisticRegression, pooled_weight: float) -> Floats:
    """Each region's distribution (N, K), judged alone."""
    own = logistic.probabilities(scene.features)
    return posterior([own + FLOOR, (scene.pooled + FLOOR) ** pooled_weight])


def joint_beliefs(
    scene: Scene, alone: Floats, forest: RegionForest, rf2: BaseRandomForestField
) -> Floats:
    """The same, after (RF)² inference with `alone` as its node terms."""
    best = alone.argmax(axis=1)
    wanted = np.union1d(best, np.argsort(-alone.max(axis=0), kind="stable")[:FEWEST_CLASSES])
    classes = np.intersect1d(wanted, plausible_classes(alone))
    field = rf2.field(scene.graph, LeafCounts.of(forest, scene.descriptors, classes))
    field = replace(field, node=np.log(alone[:, classes]), pair=PAIR_WEIGHT * field.pair)
    beliefs = np.zeros_like(alone)
    beliefs[:, classes] = rf2.beliefs(field)
    return np.where(np.isin(best, classes)[:, None], beliefs, alone)  # if the field was full


def region_prior(beliefs: Floats, region_given_pixel: Floats, power: float) -> Floats:
    """What each region says of its pixels, (N, K). It is weak on classes too thin for a region."""
    return normalise((beliefs @ region_given_pixel.T + FLOOR) ** power).astype(np.float32)
