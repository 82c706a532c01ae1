"""Counting classes: on the two sides of many splits at once, and in leaves."""

import numpy as np
from scipy import sparse

from refimpl.arrays import Bools, Counts, Floats, Ints
from refimpl.forest.gains import information_gain

ROWS_AT_ONCE = 16  # a larger product would wake BLAS threads, which fight with worker processes


def label_gain(labels: Ints, present: Bools, right: Floats) -> Floats:
    """The information gain (n, C) about labels (n, S)."""
    left_counts, right_counts = side_sums(one_hot(labels, present), right)
    return information_gain(left_counts, right_counts)


def one_hot(labels: Ints, present: Bools) -> Floats:
    """Labels (n, S) as indicators (n, k, S), with a row only for the k classes that a node has."""
    ordered = np.sort(labels, axis=1)
    is_new = np.diff(ordered, axis=1, prepend=ordered[:, :1] - 1) != 0
    rank = np.cumsum(is_new, axis=1) - 1
    classes = np.repeat(ordered[:, :1] - 1, rank.max() + 1, axis=1)  # spare rows match nothing
    np.put_along_axis(classes, rank, ordered, axis=1)
    return ((classes[..., None] == labels[:, None]) & present[:, None]).astype(np.float32)


def side_sums(values: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Sum values (..., k, S) over the left and the right side of C splits: two of (..., C, k)."""
    blocks = np.split(values, range(ROWS_AT_ONCE, values.shape[-2], ROWS_AT_ONCE), axis=-2)
    right_sums = np.concatenate([block @ right for block in blocks], axis=-2)
    left_sums = values.sum(axis=-1, keepdims=True) - right_sums
    return left_sums.swapaxes(-1, -2), right_sums.swapaxes(-1, -2)


def leaf_histograms(leaves: Ints, labels: Ints, leaf_count: int, class_count: int) -> Counts:
    """How many samples of each class reached each leaf: (leaves, K)."""
    cells = np.bincount(leaves * class_count + labels, minlength=leaf_count * class_count)
    return cells.reshape(leaf_count, class_count)


def normalise(weights: Floats) -> Floats:
    """Scale weights (..., K) to sum to 1. Where all are 0, the result is uniform."""
    total = np.einsum("...k->...", weights)[..., None]
    empty = total == 0
    ones_if_empty = weights + empty
    return ones_if_empty / np.where(empty, np.float32(weights.shape[-1]), total)


def rebalance(counts: Counts, prior: Floats) -> Floats:
    """Class distributions (..., K) as if every class had been equally common in training."""
    return normalise(counts / np.where(prior > 0, prior, 1))


def global_labels(leaves: Ints, images: Ints, shares: Floats) -> Floats:
    """Each leaf's mean image histogram, re-balanced: (leaves, K).

    Sample s is in `leaves[s]`, and is from image `images[s]`, with the class `shares` (images, K).
    """
    shape = leaves.max() + 1, len(shares)
    from_image = sparse.csr_array((np.ones(len(leaves)), (leaves, images)), shape)
    return rebalance(from_image @ shares, shares.mean(axis=0))
