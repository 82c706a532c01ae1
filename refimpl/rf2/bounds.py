"""The error analysis of a two-class (RF)²: eq. 6, theorem 1, propositions 1 and 2.

The paper's C is `leaf_size`, T is `trees`, γ is `margin` and π is `related`, the share of the
pairs that stand in a given relation. Arguments are numbers, or arrays that broadcast.
"""

import numpy as np
from scipy.special import k1

from refimpl.arrays import Floats

Values = Floats | float


def error_rate(node_ratios: Floats, pair_ratios: Floats) -> Floats:
    """The share of S samples in which a wrong jump looks no worse than staying [RF2 eq. 6].

        P(ε) = P(Π Z_i · Π W_ij ≥ 1)

    `node_ratios` (..., S, n) are the Z_i and `pair_ratios` (..., S, m) the W_ij. Returns (...).

    >>> error_rate(np.array([[2, 0.5], [2, 0.25]]), np.array([[1.0], [1.0]])).item()
    0.5
    """
    return (node_ratios.prod(-1) * pair_ratios.prod(-1) >= 1).mean(-1)


def error_probability(node_rate: Values, pair_rate: Values) -> Floats:
    """Eq. 6 for exponential Z_i and W_ij, of rates λ₁ and λ₂ [RF2 theorem 1].

        P(ε) = λ K₁(λ),   λ = 2 √(λ₁ λ₂)

    >>> error_probability(np.array([0, 1, 1e9]), np.array(1)).round(4)
    array([1.    , 0.2797, 0.    ])
    """
    # K₁ has a pole at 0. Beyond either limit, λ K₁(λ) is 1 or 0 to the last digit.
    lam = np.clip(2 * np.sqrt(node_rate) * np.sqrt(pair_rate), 1e-12, 1e3, dtype=float)
    return np.minimum(lam * k1(lam), 1)


def node_rate(leaf_size: Values, trees: Values, margin: Values) -> Floats:
    """λ₁ = 8 C T γ⁴."""
    return 8 * leaf_size * trees * np.power(margin, 4)


def pair_rate(leaf_size: Values, trees: Values, margin: Values, related: Values) -> Floats:
    """λ₂ = 8 C² T π⁴ γ⁸."""
    return 8 * leaf_size**2 * trees * np.power(related, 4) * np.power(margin, 8)


def node_error_bound(leaf_size: Values, trees: Values, margin: Values) -> Floats:
    """Bound on mislabelling a region, if its C T votes are independent [RF2 proposition 1].

    P(ε₁) ≤ exp(-8 C T γ⁴)
    """
    return np.exp(-node_rate(leaf_size, trees, margin))


def pair_error_bound(leaf_size: Values, trees: Values, margin: Values, related: Values) -> Floats:
    """Bound on mislabelling a pair, if its C² T votes are independent [RF2 proposition 2].

    P(ε₂) ≤ exp(-8 C² T π⁴ γ⁸)
    """
    return np.exp(-pair_rate(leaf_size, trees, margin, related))
