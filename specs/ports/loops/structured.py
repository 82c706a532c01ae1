"""The structured forest, eqs. 1 and 5 to 14. u and v are pixels, x is a patch and y a class."""

import math
from itertools import combinations_with_replacement

import numpy as np

from .forest import normalised
from .scrf import window_around

VOID = 255  # an unlabelled place in a label patch


def posterior(factors):
    """Eq. 1: the likelihood times the priors, at each of N pixels."""
    _, N, K = np.shape(factors)
    return [
        normalised([math.prod(factor[u][y] for factor in factors) for y in range(K)])
        for u in range(N)
    ]


def class_variance(targets, labels, right):
    """Eq. 5: Σ_sides Σ_classes Σ_d ‖d - mean‖², the mean taken within side and class."""
    total = 0.0
    for side in (False, True):
        for y in set(labels):
            group = [
                d for d, label, goes in zip(targets, labels, right) if (label, goes) == (y, side)
            ]
            for d in group:
                total += math.dist(d, sum(group) / len(group)) ** 2
    return total


def joint_probability(patch, patches):
    """The probability of a label patch among a leaf's patches, if its places are independent."""
    probability = 1.0
    for j, y in enumerate(patch):
        agreeing = 1 if y == VOID else sum(other[j] == y for other in patches)
        probability *= agreeing / len(patches)
    return probability


def most_representative(patches):
    """The one label patch that a leaf keeps."""
    return max(patches, key=lambda patch: joint_probability(patch, patches))


def place_in_patch(u, centre, r):
    """The row and column of the pixel u in the r × r patch around `centre`."""
    return u[0] - centre[0] + r // 2, u[1] - centre[1] + r // 2


def simple_fusion(patches, classes):
    """Eq. 6: p(y | u) is the share of the patches v around u that say y at u."""
    H, W, area = patches.shape
    r = math.isqrt(area)
    p = np.zeros((H, W, classes))
    for u in np.ndindex(H, W):
        said = []
        for v in window_around(u, r, (H, W)):
            said.append(patches[v].reshape(r, r)[place_in_patch(u, v, r)])
        p[u] = normalised([said.count(y) for y in range(classes)])
    return p


def hough_space(likelihood, votes):
    """Eq. 7: H(y, v) = Σ_x p(y | x) p(v | x)."""
    (N, K), cells = likelihood.shape, votes.shape[1]
    H = np.zeros((cells, K))
    for v in range(cells):
        for y in range(K):
            H[v, y] = sum(likelihood[x, y] * votes[x, v] for x in range(N))
    return H


def in_hull(u, points):
    """Whether u is in the convex hull of the points: whether three of them enclose it."""

    def turn(a, b):  # positive if u is to the left of the line from a to b, and 0 if on it
        return (b[0] - a[0]) * (u[1] - a[1]) - (b[1] - a[1]) * (u[0] - a[0])

    for a, b, c in combinations_with_replacement(points, 3):
        turns = turn(a, b), turn(b, c), turn(c, a)
        # Three points in a line have no turns, and only this tells how far their hull reaches.
        between = all(min(a[k], b[k], c[k]) <= u[k] <= max(a[k], b[k], c[k]) for k in (0, 1))
        if between and (min(turns) >= 0 or max(turns) <= 0):
            return True
    return False


def hull_prior(voters, likelihood, height, width):
    """Eq. 8: the voters' mean distribution inside their convex hull, and uniform outside."""
    N, K = likelihood.shape
    p = np.full((height, width, K), 1 / K)
    for u in np.ndindex(height, width):
        if in_hull(u, voters):
            p[u] = [sum(likelihood[v, y] for v in range(N)) / N for y in range(K)]
    return p


def mix_hypotheses(priors, strengths):
    """Eq. 9: p(y | u) = Σ_l H(h_l) p(y | h_l, u) / Σ_l H(h_l)."""
    _, height, width, K = priors.shape
    p = np.full((height, width, K), 1 / K)
    if sum(strengths) > 0:
        for u in np.ndindex(height, width):
            for y in range(K):
                p[u][y] = sum(H * prior[u][y] for H, prior in zip(strengths, priors))
        p /= sum(strengths)
    return p


def ism_prior(voters, masks, likelihood, support, height, width):
    """Eqs. 10 to 12: Σ_x p(y | h, x) p(h | x), over the voters x whose mask covers u."""
    (N, K), r = likelihood.shape, masks.shape[-1]
    p = np.zeros((height, width, K))
    for u in np.ndindex(height, width):
        for x in range(N):
            i, j = place_in_patch(u, voters[x], r)
            if 0 <= i < r and 0 <= j < r and masks[x, i, j]:
                for y in range(K):
                    p[u][y] += likelihood[x, y] * support[x]
        p[u] = normalised(p[u])
    return p


def global_prior(histograms):
    """Eq. 13: the mean of the histograms that the N patches predict for their image."""
    N, K = histograms.shape
    return [sum(histograms[v, y] for v in range(N)) / N if N else 1 / K for y in range(K)]


def consensus(likelihood, window):
    """Eq. 14: the mean local distribution over the window r around u, or if 0 over the image."""
    H, W, K = likelihood.shape
    p = np.zeros((H, W, K))
    for u in np.ndindex(H, W):
        r = list(window_around(u, window, (H, W)) if window else np.ndindex(H, W))
        for y in range(K):
            p[u][y] = sum(likelihood[v][y] for v in r) / len(r)
    return p
