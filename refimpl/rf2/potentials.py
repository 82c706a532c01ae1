"""The terms of one image's random field, from the votes of the leaves that its regions reach."""

from typing import Self

import numpy as np

from refimpl.arrays import Counts, Floats, Ints, record
from refimpl.forest.histograms import normalise, rebalance
from refimpl.rf2.estimates import log_count_ratio, node_votes, pair_probability, pair_votes
from refimpl.rf2.graph import RELATIONS, SELF, as_variant
from refimpl.rf2.region_forest import RegionForest

NODE_SMOOTHING, PAIR_SMOOTHING = 0.5, 4
"""Imagined examples in each leaf, and pairs in each two leaves, spread like the prior. Without
them, one pair of labels that no leaf has seen would rule a whole state out."""
MAX_STATES = 5000
"""The most regions × classes in a field, whose pair terms take the square of this."""
STRONGEST_BOND = 0.9
"""A tie that is certain could never be cut."""


@record
class LeafCounts:
    """Φ and Ψ as seen by the N regions of an image, for k of the K classes."""

    classes: Ints  # (k,)
    prior: Floats  # (k,)
    node_counts: Counts  # (T, N, K)
    pair_counts: list[Counts]  # (N, N, k, k), summed over the trees, for each of `RELATIONS`

    @classmethod
    def of(cls, forest: RegionForest, descriptors: Floats, classes: Ints | None = None) -> Self:
        """The votes on descriptors (N, D), by default for the `plausible_classes`."""
        reached = forest.route(descriptors)
        phi = forest.node_counts(reached)
        if classes is None:
            classes = plausible_classes(rebalance(node_votes(phi), forest.prior))
        by_relation = forest.pair_counts(reached, classes)
        psi = [pair_votes(by_tree, len(descriptors), len(classes)) for by_tree in by_relation]
        return cls(classes, forest.prior[classes].astype(np.float32), phi, psi)

    @property
    def trees(self) -> int:
        return len(self.node_counts)

    def class_beliefs(self, beliefs: Floats, background: bool) -> Floats:
        """Beliefs in a field's labels (N, k), as a distribution over all of the user's classes.

        If label 0 is a `background` that the masks did not have, it cannot be predicted. Its
        share goes to the other classes, as their votes do.
        """
        votes = node_votes(self.node_counts)
        every_label = np.zeros(votes.shape, np.float32)
        every_label[:, self.classes] = beliefs
        if not background:
            return every_label
        return every_label[:, 1:] + every_label[:, :1] * normalise(votes[:, 1:].astype(np.float32))


def plausible_classes(probabilities: Floats) -> Ints:
    """All K classes if a field has room, or else those most probable in some region of (N, K)."""
    room = max(MAX_STATES // len(probabilities), 2)
    return np.sort(np.argsort(-probabilities.max(0), kind="stable")[:room])


def pairs_within_images(votes: LeafCounts) -> list[Counts]:
    """One reading of Ψ: two examples are a pair only if they come from one image."""
    return votes.pair_counts


def pairs_across_images(votes: LeafCounts) -> list[Counts]:
    """The other: examples from two images are far. Eq. 5 then divides by all that Ψ counts."""
    nested, touching, _ = votes.pair_counts
    phi = votes.node_counts[..., votes.classes].astype(float)
    every_pair = np.einsum("tiy,tjz->ijyz", phi, phi, optimize=True)
    return [nested, touching, (every_pair - nested - touching).astype(np.float32)]


def related_counts(pair_counts: list[Counts], relations: Ints, variant: int) -> Counts:
    """Σ_t ψ(y, y', e_ij), (N, N, k, k). Relations that the variant takes for one are added up."""
    counts = np.zeros(pair_counts[0].shape, np.float32)
    for relation, psi in zip(RELATIONS, pair_counts):
        pairs = as_variant(relations, variant) == as_variant(np.array(relation), variant)
        counts[pairs] += psi[pairs]
    return counts


def node_terms(votes: LeafCounts, balance: float, pseudocounts: float) -> Floats:
    """log p_i(y), relative to the first label, (N, k). Counts are divided by prior^balance."""
    counts = node_votes(votes.node_counts)[:, votes.classes]
    imagined = pseudocounts * NODE_SMOOTHING * votes.trees * votes.prior
    balanced = (counts + imagined) / votes.prior**balance
    return log_count_ratio(balanced, balanced[:, :1])


def pair_terms(counts: Counts, votes: LeafCounts, balance: float, pseudocounts: float) -> Floats:
    """log p_ij(y, y') from `related_counts`, in the same way, (N, N, k, k)."""
    prior = np.outer(votes.prior, votes.prior)
    imagined = pseudocounts * PAIR_SMOOTHING * votes.trees * prior
    balanced = (counts + imagined) / prior**balance
    return log_count_ratio(balanced, balanced[..., :1, :1])


def equal_weights(relations: Ints) -> Floats:
    """1 for each pair of two regions, as in eq. 1, (N, N)."""
    return (relations != SELF).astype(np.float32)


def degree_weights(relations: Ints) -> Floats:
    """1 over the nodes' mean number of neighbours in each pair's relation, (N, N).

    Each relation then weighs about as much as a node's own evidence, and not N times more.
    """
    degree = np.bincount(relations.ravel())[relations] / len(relations)
    return (equal_weights(relations) / degree).astype(np.float32)


def label_bonds(counts: Counts, votes: LeafCounts) -> Floats:
    """The paper's chance of a tie between two regions of label y: eq. 5's p_ij(y, y), (N, N, k)."""
    same_label = pair_probability(counts, votes.node_counts).diagonal(axis1=2, axis2=3)
    return np.minimum(same_label, STRONGEST_BOND)


def summed_bonds(counts: Counts, label_bonds: Floats) -> Floats:
    """Eq. 5's chance that two regions have one label, whichever: Σ_y p_ij(y, y), (N, N)."""
    return np.minimum(label_bonds.sum(axis=-1), STRONGEST_BOND)


def agreement_bonds(counts: Counts, label_bonds: Floats) -> Floats:
    """In place of eq. 5, the share of the counted pairs that have one label, (N, N).

    Unlike eq. 5 on pairs within images, it does not fall as training images are added.
    """
    agreeing, counted = np.einsum("ijyy->ij", counts), counts.sum(axis=(2, 3))
    return STRONGEST_BOND * agreeing / np.maximum(counted, 1)
