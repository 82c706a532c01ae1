"""How much a split tells: about class labels, or about the values themselves."""

import numpy as np

from refimpl.arrays import Bools, Counts, Floats


def entropy(counts: Counts) -> Floats:
    """Shannon entropy in nats of class counts, shape (..., K). An empty set has none.

        H(S) = -Σ_c p_c log p_c

    >>> entropy(np.array([5, 5, 0])).round(3).item()
    0.693
    """
    size = counts.sum(axis=-1, keepdims=True)
    p = counts / np.where(size > 0, size, 1)
    return -p_log_p(p).sum(axis=-1)


def p_log_p(p: Floats) -> Floats:
    """p log p, with 0 log 0 = 0. SciPy's `entr` is the same, but several times slower."""
    is_zero = p == 0
    return p * np.log(p + is_zero)  # log 1 = 0


def information_gain(left: Counts, right: Counts) -> Floats:
    """Entropy that a split removes, in nats [SCRF eq. 4] [Structured eq. 4].

        I = H(S) - Σ_a |S_a| / |S| · H(S_a),   a in {L, R}

    `left` and `right` are class counts, shape (..., K). An empty side weighs nothing.

    >>> information_gain(np.array([4, 0]), np.array([0, 4])).round(3).item()
    0.693
    """
    both = left + right
    size = np.maximum(both.sum(axis=-1), 1)
    return entropy(both) - sum(side.sum(axis=-1) / size * entropy(side) for side in (left, right))


def covariance(values: Floats, member: Bools) -> Floats:
    """Maximum-likelihood covariance Λ(S) of each of C subsets of N values in m channels.

    `values` is (..., N, m), `member` is (..., C, N), and the result is (..., C, m, m). The
    divisor is |S|: with |S| - 1, eq. 6 could be negative. An empty subset gives zeros.
    """
    x = values - values.mean(axis=-2, keepdims=True)  # centred, so that less cancels below
    *batch, n, m = x.shape
    weight = member.astype(x.dtype)
    size = np.maximum(weight @ np.ones((n, 1), x.dtype), 1)
    mean = weight @ x / size
    products = weight @ (x[..., :, None] * x[..., None, :]).reshape(*batch, n, m * m) / size
    return products.reshape(*mean.shape, m) - mean[..., :, None] * mean[..., None, :]


def gaussian_entropy(covariance: Floats) -> Floats:
    """Differential entropy of a Gaussian with covariance Λ, shape (..., m, m) [SCRF eq. 5].

        H(S) = ½ log((2πe)^m |Λ(S)|)

    >>> gaussian_entropy(np.eye(1)).round(3).item()
    1.419
    """
    m = covariance.shape[-1]
    return (m * np.log(2 * np.pi * np.e) + np.linalg.slogdet(covariance).logabsdet) / 2


def log_det_gain(values: Floats, right: Bools, ridge: float) -> Floats:
    """The gain of a split of N unlabelled values [SCRF eq. 6].

        I = log|Λ(S)| - Σ_a |S_a| / |S| · log|Λ(S_a)|

    This is twice eq. 4 with eq. 5 put in. `values` is (..., N, m) and `right` is (..., N).
    Every Λ has `ridge` added to its diagonal, so flat sets stay finite.

    >>> values = np.array([[0.0], [2.0], [6.0], [8.0]])  # variance 10; each half has 1
    >>> np.exp(log_det_gain(values, values[:, 0] > 4, ridge=0)).round(6).item()
    10.0
    """
    sets = np.stack([np.ones_like(right), ~right, right], axis=-2)
    H = gaussian_entropy(covariance(values, sets) + ridge * np.eye(values.shape[-1]))
    share = np.count_nonzero(right, axis=-1) / right.shape[-1]
    return 2 * (H[..., 0] - (1 - share) * H[..., 1] - share * H[..., 2])
