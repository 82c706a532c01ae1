"""The priors (eqs. 8 to 14), each uniform where it has no evidence, and their product (eq. 1).

A prior becomes one of the choices of `predictors` through its entry in `predictors.PREDICTORS`.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull

from refimpl.arrays import Bools, Floats, Ints
from refimpl.forest.histograms import normalise
from refimpl.imaging.filters import window_sums

# Widening each point to a speck gives even one point, or points in a line, a proper hull.
_SPECK = 1e-5 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])


def posterior(factors: Sequence[Floats]) -> Floats:
    """Appearance times context; its argmax is the label [Structured eq. 1].

        p(y | x) ∝ p(x | y) p(y)

    The factors are distributions (..., K) that broadcast.

    >>> posterior([np.array([0.6, 0.4]), np.array([0.25, 0.75])]).round(2)
    array([0.33, 0.67])
    """
    return normalise(reduce(np.multiply, factors))


def hull_prior(voters: Ints, likelihood: Floats, shape: tuple[int, int]) -> Floats:
    """One hypothesis's prior (H, W, K), from the convex hull of its voters [Structured eq. 8].

        p(y | h, u) = 1/|V| Σ_v p_l(y | v)   inside the hull or on it, and uniform outside

    `voters` (n, 2) has their rows and columns, and `likelihood` (n, K) their local distributions.
    """
    return normalise(inside_hull(voters, shape)[..., None] * likelihood.sum(axis=0))


def ism_prior(
    voters: Ints, masks: Bools, likelihood: Floats, support: Floats, shape: tuple[int, int]
) -> Floats:
    """One hypothesis's prior (H, W, K), from the segmentation masks that its voters carry.

        p(y | h, u) = Σ_x p(y | h, u, x) p(x | h, u)               [Structured eq. 10]
                    = Σ_{x whose mask covers u} p(y | h, x) p(x | h)   [Structured eq. 11]
                    ∝ Σ_{x whose mask covers u} p(y | h, x) p(h | x)   [Structured eq. 12]

    `voters` is (n, 2), with `masks` (n, r, r) centred on them. `likelihood` (n, K) is
    p(y | h, x), and `support` (n,) is p(h | x).
    """
    x, *within = np.nonzero(masks)
    row, column = voters[x].T + within - masks.shape[-1] // 2
    seen = (row >= 0) & (row < shape[0]) & (column >= 0) & (column < shape[1])
    u, x = (row * shape[1] + column)[seen], x[seen]
    covers = sparse.coo_array((support[x], (u, x)), (shape[0] * shape[1], len(voters)))
    return normalise(covers @ likelihood).reshape(*shape, -1)


def mix_hypotheses(priors: Iterable[Floats], strengths: Floats, shape: tuple[int, ...]) -> Floats:
    """The large-scale prior of `shape` (..., K), from L hypotheses' priors [Structured eq. 9].

    p(y | u) = Σ_l H(h_l) p(y | h_l, u) / Σ_l H(h_l)
    """
    weighted = (strength * prior for strength, prior in zip(strengths, priors))
    return normalise(sum(weighted, np.zeros(shape, strengths.dtype)))


def global_prior(histograms: Floats) -> Floats:
    """Which classes the image holds: the mean of its N predicted histograms [Structured eq. 13].

        p(y) = 1/N Σ_v ŷ(v)

    `histograms` is (..., N, K), and the result is (..., K).
    """
    return normalise(histograms.sum(axis=-2))


def consensus(likelihood: Floats, window: int | None) -> Floats:
    """The uninformed prior: the mean local distribution around each pixel [Structured eq. 14].

        p(y | u) = 1/|r| Σ_{v in r} p_l(y | v)

    `likelihood` is (H, W, K). r is the part of the window around u that lies in the image, or
    with no window the whole image; then the result is (1, 1, K).
    """
    if window is None:
        return normalise(likelihood.sum(axis=0).sum(axis=0)[None, None])
    return normalise(window_sums(likelihood, window))


def inside_hull(points: Ints, shape: tuple[int, int]) -> Bools:
    """Which pixels of an image lie in or on the convex hull of points (n, 2)."""
    if len(points) == 0:
        return np.zeros(shape, bool)
    faces = ConvexHull((points[:, None] + _SPECK).reshape(-1, 2)).equations[..., None, None]
    rows, columns = np.indices(shape, sparse=True)
    return (faces[:, 0] * rows + faces[:, 1] * columns + faces[:, 2] <= 0).all(axis=0)
