"""What each leaf keeps of the samples that reached it."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.forest.grower import evenly_spaced
from refimpl.forest.histograms import global_labels, leaf_histograms, normalise, rebalance
from refimpl.forest.tree import Tree
from refimpl.structured.label_spaces import StructuredLabels
from refimpl.structured.patches import VOID, fusion_weights, most_representative

KEPT = 8  # a larger leaf takes its patch and its votes from this many of its samples
PATCH_BATCH = 400  # sets of patches compared at once, so that they stay in the cache


@record
class LeafTables:
    """One row for each of a tree's L leaves. A label space that is not used has no columns."""

    likelihood: Floats  # (L, K) the re-balanced class distribution
    patch: Ints  # (L, r²) the most representative label patch
    votes: Ints  # (L, V, 2) offsets to object centres
    vote_weights: Floats  # (L, V) p(v | x); the share of samples on no object does not vote
    histogram: Floats  # (L, K) the mean global label
    prior: Floats  # (K,) the classes' shares of all samples

    @cached_property
    def fusion_weights(self) -> Floats:
        return fusion_weights(self.patch, len(self.prior))

    @classmethod
    def of(
        cls,
        labels: StructuredLabels,
        leaves: Ints,
        spaces: Collection[str],
        *,
        balance_patches: bool,
        balance_global: bool,
    ) -> Self:
        """`leaves` has the leaf of each sample of `labels`."""
        count, class_count = leaves.max() + 1, labels.histograms.shape[1]
        counts = leaf_histograms(leaves, labels.local, count, class_count)
        prior = counts.sum(axis=0) / len(leaves)
        likelihood = rebalance(counts, prior).astype(np.float32)

        patch = np.zeros((count, 0), np.uint8)
        if "patch" in spaces or "binary patch" in spaces:
            of_likeliest_class = labels.local == likelihood.argmax(axis=1)[leaves]
            competing = of_likeliest_class if balance_patches else np.ones(len(leaves), bool)
            patch = _patches(labels, leaves, competing)

        votes, weights = np.zeros((count, 0, 2), np.int16), np.zeros((count, 0), np.float32)
        if "hough" in spaces:
            votes, weights = _votes(labels, leaves)

        histogram = np.zeros((count, 0), np.float32)
        if "global" in spaces:
            average = global_labels if balance_global else _mean_histograms
            histogram = average(leaves, labels.image, labels.histograms).astype(np.float32)
        return cls(likelihood, patch, votes, weights, histogram, prior.astype(np.float32))


@record
class StructuredTrees:
    """A grown forest: T trees, and what the leaves of each keep."""

    trees: list[Tree]
    tables: list[LeafTables]


def representatives(tables: Sequence[Ints] | Ints, rows: Ints) -> Ints:
    """For each of N sets, the most representative of the patches `tables[i][rows[i]]`: (N, r²)."""
    batches = np.array_split(rows, math.ceil(rows.shape[1] / PATCH_BATCH), axis=1)
    return np.concatenate(
        [
            most_representative(np.array([t.take(r, axis=0) for t, r in zip(tables, batch)]))
            for batch in batches
        ]
    )


def _patches(labels: StructuredLabels, leaves: Ints, competing: Bools) -> Ints:
    """The most representative patch of each leaf's `competing` samples."""
    kept, present = _some_of_each(leaves, competing)
    patches = labels.patches[kept.T]  # (KEPT, L, r²)
    patches[~present.T] = VOID
    return representatives(patches, rows=np.tile(np.arange(len(kept)), (KEPT, 1)))


def _votes(labels: StructuredLabels, leaves: Ints) -> tuple[Ints, Floats]:
    """Each leaf's offsets, and their weights, which sum to its share of samples on objects."""
    kept, present = _some_of_each(leaves, labels.on_object)
    share = np.bincount(leaves, labels.on_object) / np.bincount(leaves)
    weight = share / np.maximum(present.sum(axis=1), 1)
    return labels.offsets[kept] * present[..., None], (present * weight[:, None]).astype(np.float32)


def _mean_histograms(leaves: Ints, images: Ints, histograms: Floats) -> Floats:
    """The paper's global label of each leaf: the mean histogram of its samples' images."""
    shape = leaves.max() + 1, len(histograms)
    from_image = sparse.csr_array((np.ones(len(leaves)), (leaves, images)), shape)
    return normalise(from_image @ histograms)


def _some_of_each(leaves: Ints, eligible: Bools) -> tuple[Ints, Bools]:
    """Up to KEPT evenly spaced eligible samples of each leaf, (L, KEPT), and which are present."""
    samples = np.flatnonzero(eligible)
    by_leaf = np.append(samples[np.argsort(leaves[samples], kind="stable")], 0)
    sizes = np.bincount(leaves[samples], minlength=leaves.max() + 1)[:, None]
    place = evenly_spaced(sizes, count=KEPT)
    return by_leaf.take(np.cumsum(sizes, axis=0) - sizes + place, mode="clip"), place < sizes
