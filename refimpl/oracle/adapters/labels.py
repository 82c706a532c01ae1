"""The structured forest's equations, for one split or one image."""

import numpy as np

from refimpl.arrays import Bools, Floats, Ints
from refimpl.structured import objectives, priors


def class_variance(targets: Floats, labels: Ints, right: Bools) -> Floats:
    """The scatter of `targets` (N, D), within side and class, that one split leaves."""
    member = np.unique(labels)[:, None] == labels
    return objectives.class_variance(targets, 1.0 * member, 1.0 * right[:, None])[0]


def hull_prior(voters: Ints, likelihood: Floats, height: int, width: int) -> Floats:
    """The prior (H, W, K) from the convex hull of one hypothesis's voters."""
    return priors.hull_prior(voters, likelihood, (height, width))


def ism_prior(
    voters: Ints, masks: Bools, likelihood: Floats, support: Floats, height: int, width: int
) -> Floats:
    """The prior (H, W, K) from the masks of one hypothesis's voters."""
    return priors.ism_prior(voters, masks, likelihood, support, (height, width))


def mix_hypotheses(hypotheses: Floats, strengths: Floats) -> Floats:
    """The mean of L priors (L, H, W, K), weighted by their `strengths` (L,)."""
    return priors.mix_hypotheses(hypotheses, strengths, hypotheses.shape[1:])


def consensus(likelihood: Floats, window: int) -> Floats:
    """The mean distribution around each pixel, (H, W, K). Window 0 is the whole image."""
    return np.broadcast_to(priors.consensus(likelihood, window or None), likelihood.shape)
