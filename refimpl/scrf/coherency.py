"""The spatial coherency term, and the score of a split (eqs. 7 and 8)."""

import numpy as np

from refimpl.arrays import Bools, Counts, Floats


def window_counts(member: Bools, window: int) -> Counts:
    """How many members (..., H, W) lie in the window around each pixel.

    The paper takes these from an integral image. Adding shifted bytes is several times faster.
    """
    counts = member.astype(np.min_scalar_type(window**2))
    for _ in ("across", "down"):
        sums = counts.copy(order="K")
        for shift in range(1, window // 2 + 1):
            sums[..., shift:] += counts[..., :-shift]
            sums[..., :-shift] += counts[..., shift:]
        counts = sums.swapaxes(-1, -2)
    return counts


def coherency(node: Bools, right: Bools, window: int) -> Floats:
    """The share of each pixel's r × r window that goes the same way as it does [SCRF eq. 7].

        C(p) = |{q in w_p : p and q are both in S_L, or both in S_R}| / r²

    `node` marks the pixels that reach the node, and `right` those that its test sends right; both
    are (..., H, W). C is 0 outside the node, and the divisor is r² at the image's border too.

    >>> coherency(np.ones((1, 3), bool), np.array([[False, True, True]]), window=3) * 9
    array([[1., 2., 2.]])
    """
    left, right = node & ~right, node & right
    right_count = window_counts(right, window)
    left_count = window_counts(node, window) - right_count
    return (left * left_count + right * right_count) / window**2


def split_score(gain: Floats, coherencies: Floats, weight: float) -> Floats:
    """The objective that a node maximises [SCRF eq. 8].

        G = I + λ · mean_p C(p)

    `gain` is (...), and `coherencies` is (..., N), over the node's N pixels. With λ = ∞ the score
    is the coherency alone. The paper prints a sum; see `printed_split_score`.

    >>> split_score(np.array(0.5), np.array([1.0, 0.5]), weight=8).item()
    6.5
    """
    mean = coherencies.mean(axis=-1)
    return mean if np.isinf(weight) else gain + weight * mean


def printed_split_score(gain: Floats, coherencies: Floats, weight: float) -> Floats:
    """Eq. 8 as printed, an erratum: a sum over thousands of pixels drowns the gain."""
    total = coherencies.sum(axis=-1)
    return total if np.isinf(weight) else gain + weight * total


def sampled_coherency(right: Bools, partner_right: Bools, partner_in_node: Bools) -> Bools:
    """An unbiased estimate of C(p), from one partner q drawn uniformly from p's window."""
    return partner_in_node & (right == partner_right)
