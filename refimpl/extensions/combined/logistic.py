"""Multinomial logistic regression. On long histograms it does better than a forest."""

from typing import Self

import numpy as np
from scipy.special import softmax

from refimpl.arrays import Floats, Ints, record

DROPOUT = 0.6  # there are more features than images, so no few of them may decide alone
BATCH, PASSES = 256, 10  # the labels settle in this many passes over the samples
FEWEST_STEPS = 200  # which a few samples need all the same
RATE, MOMENTUM = 0.2, 0.9  # the rate falls to 0, so that the weights come to rest
USUAL_VARIANCE = 25  # of all the features together; more calls for a lower rate
MASKS = 4 * BATCH  # drawing new masks at each step would cost more than the step


@record
class LogisticRegression:
    """p(y | x) = softmax(x · weights + bias)"""

    weights: Floats  # (F, K)
    bias: Floats  # (K,)

    @classmethod
    def learn(
        cls, features: Floats, labels: Ints, class_count: int, seed: int, dropout: float = DROPOUT
    ) -> Self:
        """Stochastic gradient descent on the log loss of (M, F), with the classes balanced."""
        rng, mean = np.random.default_rng(seed), features.mean(axis=0)
        steps = max(PASSES * len(labels) // BATCH, FEWEST_STEPS)
        rarity = 1 / np.bincount(labels)[labels]
        batches = rng.choice(len(labels), (steps, BATCH), p=rarity / rarity.sum())
        masks = (rng.random((MASKS, len(mean))) >= dropout) / np.float32(1 - dropout)
        rates = np.linspace(RATE, 0, steps) / max(features.var(axis=0).sum() / USUAL_VARIANCE, 1)

        truth = np.eye(class_count, dtype=np.float32)
        table, velocity = np.zeros((2, 1 + len(mean), class_count), np.float32)
        bias, weights = table[0], table[1:]
        for batch, rate, start in zip(batches, rates, rng.integers(MASKS - BATCH, size=steps)):
            x = (features[batch] - mean) * masks[start : start + BATCH]
            error = (softmax(x @ weights + bias, axis=1) - truth[labels[batch]]) / BATCH
            velocity = MOMENTUM * velocity + np.vstack([error.sum(axis=0), x.T @ error])
            table -= np.float32(rate) * velocity
        return cls(weights, bias - mean @ weights)

    def probabilities(self, features: Floats) -> Floats:
        """From (N, F) to (N, K)."""
        return softmax(features @ self.weights + self.bias, axis=1)
