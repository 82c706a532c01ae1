"""Multinomial logistic regression. On long histograms it does better than a forest."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from refimpl.arrays import Floats, Ints, record

PENALTY = 1e-3  # there are about as many features as regions, so the weights need holding back
ITERATIONS = 60  # the labels settle long before the loss does


@record
class LogisticRegression:
    weights: Floats  # (F, K)
    bias: Floats  # (K,)

    @classmethod
    def learn(cls, features: Floats, labels: Ints, importance: Floats, class_count: int) -> Self:
        """Minimise the weighted log loss of examples (M, F), plus a penalty on the weights."""
        mean = features.mean(axis=0)
        x, truth = features - mean, np.eye(class_count, dtype=np.float32)[labels]
        share = (importance / importance.sum()).astype(np.float32)[:, None]

        def loss(flat: Floats) -> tuple[float, Floats]:
            table = flat.astype(np.float32).reshape(-1, class_count)
            bias, weights = table[0], table[1:]
            log_p = log_softmax(x @ weights + bias, axis=1)
            error = share * (np.exp(log_p) - truth)
            value = PENALTY / 2 * (weights**2).sum() - (share * truth * log_p).sum()
            slope = np.vstack([error.sum(axis=0), x.T @ error + PENALTY * weights])
            return float(value), slope.ravel().astype(float)

        start = np.zeros((1 + x.shape[1]) * class_count)
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
        table = best.x.astype(np.float32).reshape(-1, class_count)
        return cls(table[1:], table[0] - mean @ table[1:])

    def probabilities(self, features: Floats) -> Floats:
        """From (N, F) to (N, K)."""
        return softmax(features @ self.weights + self.bias, axis=1)
