"""What each leaf keeps of the samples that reached it."""

from collections.abc import Collection, Sequence
from typing import Self

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.forest.grower import evenly_spaced
from refimpl.forest.histograms import global_labels, leaf_histograms, rebalance
from refimpl.forest.tree import Tree
from refimpl.structured.label_spaces import StructuredLabels
from refimpl.structured.patches import VOID, most_representative

KEPT = 8  # a larger leaf takes its patch and its votes from this many of its samples
PATCH_BATCH = 400  # sets of patches compared at once, so that they stay in the cache


@record
class LeafTables:
    """One row for each of a tree's L leaves. A label space that is not used has no columns."""

    likelihood: Floats  # (L, K) the re-balanced class distribution
    patch: Ints  # (L, r²) the most representative label patch
    votes: Ints  # (L, V, 2) offsets to object centres
    vote_weights: Floats  # (L, V) p(v | x); the share of samples on backdrops does not vote
    histogram: Floats  # (L, K) the mean global label, re-balanced
    prior: Floats  # (K,) the classes' shares of all samples

    @classmethod
    def of(cls, labels: StructuredLabels, leaves: Ints, spaces: Collection[str]) -> Self:
        """`leaves` has the leaf of each sample of `labels`."""
        count, class_count = leaves.max() + 1, labels.histograms.shape[1]
        counts = leaf_histograms(leaves, labels.local, count, class_count)
        prior = counts.sum(axis=0) / len(leaves)
        likelihood = rebalance(counts, prior).astype(np.float32)

        patch = np.zeros((count, 0), np.uint8)
        if "patch" in spaces or "binary patch" in spaces:
            # Re-balancing, for patches: only those centred on the leaf's likeliest class compete.
            kept, present = _some_of_each(leaves, labels.local == likelihood.argmax(axis=1)[leaves])
            patches = labels.patches[kept.T]
            patches[~present.T] = VOID
            patch = representatives(patches, np.broadcast_to(np.arange(count), kept.T.shape))

        votes, weights = np.zeros((count, 0, 2), np.int16), np.zeros((count, 0), np.float32)
        if "hough" in spaces:
            kept, present = _some_of_each(leaves, labels.on_object)
            share = np.bincount(leaves, labels.on_object) / counts.sum(axis=1)
            votes = labels.offsets[kept] * present[..., None]
            each = share / np.maximum(present.sum(axis=1), 1)
            weights = (present * each[:, None]).astype(np.float32)

        histogram = np.zeros((count, 0), np.float32)
        if "global" in spaces:
            histogram = global_labels(leaves, labels.image, labels.histograms).astype(np.float32)
        return cls(likelihood, patch, votes, weights, histogram, prior.astype(np.float32))


@record
class StructuredTrees:
    """A grown forest: T trees, and what the leaves of each keep."""

    trees: list[Tree]
    tables: list[LeafTables]


def representatives(tables: Sequence[Ints] | Ints, rows: Ints) -> Ints:
    """For each of N sets, the most representative of the patches `tables[i][rows[i]]`: (N, r²)."""
    batches = np.array_split(rows, -(-rows.shape[1] // PATCH_BATCH), axis=1)
    return np.concatenate(
        [
            most_representative(np.array([t.take(r, axis=0) for t, r in zip(tables, batch)]))
            for batch in batches
        ]
    )


def _some_of_each(leaves: Ints, eligible: Bools) -> tuple[Ints, Bools]:
    """Up to KEPT evenly spaced eligible samples of each leaf, (L, KEPT), and which are present."""
    samples = np.flatnonzero(eligible)
    by_leaf = np.append(samples[np.argsort(leaves[samples], kind="stable")], 0)
    sizes = np.bincount(leaves[samples], minlength=leaves.max() + 1)[:, None]
    place = evenly_spaced(sizes, count=KEPT)
    return by_leaf.take(np.cumsum(sizes, axis=0) - sizes + place, mode="clip"), place < sizes
