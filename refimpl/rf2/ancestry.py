"""A departure: more evidence for each node, from its own descriptor and those of its ancestors.

A tree asks about one value at a time, which suits long histograms badly, and given the
surroundings of a region it learns the training images by heart. A linear discriminant does neither.
"""

from typing import Self

import numpy as np

from refimpl.arrays import Floats, Ints, record
from refimpl.forest.histograms import normalise
from refimpl.rf2.graph import RegionGraph

SHRINKAGE = 0.3  # of the mean variance, added to each, since an image's regions are much alike
LEAST_VARIANCE = 1e-5  # for classes whose examples are all the same
AREA_POWER, RARITY_POWER = 0.5, 0.7  # large regions and rare classes matter more, but not fully


def ancestry_features(graph: RegionGraph, descriptors: Floats) -> Floats:
    """Each region's descriptor, then its mean over the regions that contain it: (N, 2 D).

    Both are of square roots, between which plain distance is a good distance for histograms.
    """
    roots = np.sqrt(descriptors.clip(min=0))
    shared = graph.members.astype(np.float32) @ graph.members.T
    lies_in = shared == graph.members.sum(axis=1, keepdims=True)
    return np.hstack([roots, normalise(lies_in.astype(np.float32)) @ roots])


@record
class LinearDiscriminant:
    """Equally likely classes, each a Gaussian with its own mean μ_y and a shared covariance Σ.

    log p(y | x) = xᵀ Σ⁻¹ μ_y - ½ μ_yᵀ Σ⁻¹ μ_y + a term that is the same for every y
    """

    weights: Floats  # (F, K)
    bias: Floats  # (K,)

    @classmethod
    def learn(cls, features: Floats, labels: Ints, areas: Floats, class_count: int) -> Self:
        """From M examples: their features (M, F), labels, and shares of their images."""
        importance = areas**AREA_POWER / np.bincount(labels)[labels] ** RARITY_POWER
        importance = normalise(importance).astype(np.float32)
        in_class = (labels == np.arange(class_count)[:, None]) * importance
        means = normalise(in_class) @ features
        deviations = (features - means[labels]) * np.sqrt(importance)[:, None]
        covariance = deviations.T @ deviations
        ridge = max(SHRINKAGE * covariance.diagonal().mean(), LEAST_VARIANCE)
        weights = np.linalg.solve(covariance + ridge * np.eye(len(covariance)), means.T)
        return cls(weights, -np.einsum("yf,fy->y", means, weights) / 2)

    def log_probabilities(self, features: Floats) -> Floats:
        """log p(y | x), relative to the likeliest class: (N, F) to (N, K)."""
        scores = features @ self.weights + self.bias
        return scores - scores.max(axis=1, keepdims=True)
