"""The random field of one image, from the votes of the leaves that its regions reach."""

from typing import Self

import numpy as np

from refimpl.arrays import Counts, Floats, Ints, record
from refimpl.forest.histograms import rebalance
from refimpl.rf2.chain import Field
from refimpl.rf2.estimates import bond_probability, log_count_ratio, pair_probability
from refimpl.rf2.graph import RELATIONS, VARIANTS, as_variant
from refimpl.rf2.region_forest import RegionForest

NODE_SMOOTHING, PAIR_SMOOTHING = 0.5, 4
"""Imagined examples in each leaf, and pairs in each two leaves, spread like the prior."""
MAX_STATES = 5000
"""The most regions × classes in a field, whose pair terms take the square of this."""


@record
class LeafCounts:
    """Φ and Ψ as seen by the N regions of an image, for k of the K classes."""

    classes: Ints  # (k,)
    prior: Floats  # (k,)
    node_counts: Counts  # (T, N, K)
    pair_counts: Counts  # (3, N, N, k, k), summed over the trees, for each of `RELATIONS`

    @classmethod
    def of(cls, forest: RegionForest, descriptors: Floats, classes: Ints | None = None) -> Self:
        """The votes on descriptors (N, D), by default for the `plausible_classes`."""
        reached = forest.route(descriptors)
        counts = forest.node_counts(reached)
        if classes is None:
            classes = plausible_classes(rebalance(counts.sum(0), forest.prior))
        prior = forest.prior[classes].astype(np.float32)
        return cls(classes, prior, counts, forest.pair_counts(reached, classes))


def plausible_classes(probabilities: Floats) -> Ints:
    """All K classes if a field has room, or else those most probable in some region of (N, K)."""
    room = max(MAX_STATES // len(probabilities), 2)
    return np.sort(np.argsort(-probabilities.max(0), kind="stable")[:room])


def node_terms(votes: LeafCounts, balance: float) -> Floats:
    """log p_i(y), relative to the first label, (N, k). Counts are divided by prior^balance."""
    smoothing = NODE_SMOOTHING * len(votes.node_counts) * votes.prior
    counts = (votes.node_counts.sum(0)[:, votes.classes] + smoothing) / votes.prior**balance
    return log_count_ratio(counts, counts[:, :1])


def degree_weights(relations: Ints) -> Floats:
    """1 over the nodes' mean number of neighbours in each pair's relation, (N, N).

    Each relation then weighs about as much as a node's own evidence, and not N times more.
    """
    return len(relations) / np.bincount(relations.ravel())[relations]


def region_field(
    votes: LeafCounts, relations: Ints, variant: int, balance: float, weighted: bool
) -> Field:
    """The potentials of (RF)²-`variant`. With `balance` 0 and no weights, they are the paper's."""
    seen = as_variant(relations, variant)
    counts = np.zeros(votes.pair_counts.shape[1:], np.float32)
    for relation, psi in zip(RELATIONS, votes.pair_counts):
        pairs = seen == VARIANTS[variant][relation]
        counts[pairs] += psi[pairs]
    bonds = bond_probability(pair_probability(counts, votes.node_counts))

    prior = np.outer(votes.prior, votes.prior)
    counts += PAIR_SMOOTHING * len(votes.node_counts) * prior
    counts /= prior**balance
    weights = ~np.eye(len(seen), dtype=bool) * (degree_weights(seen) if weighted else 1)
    pair = log_count_ratio(counts, counts[..., :1, :1])
    pair *= weights.astype(np.float32)[..., None, None]
    return Field(node_terms(votes, balance), pair, bonds)
