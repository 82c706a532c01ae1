"""Learning codebooks from places drawn in all the training images."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.workers import Workers
from refimpl.imaging.textons import Codebook

Features = Callable[[Array], Iterable[Floats]]
"""Gives several kinds of feature for an image, each (h, w, F) on one grid."""


def learn_codebooks(
    images: Sequence[Array],
    features: Features,
    sizes: Sequence[int],
    samples: int,
    seed: int,
    workers: Workers,
) -> list[Codebook]:
    """For each kind of feature, a codebook of its size, by k-means on about `samples` places."""
    sample = partial(_sample, features, math.ceil(samples / len(images)), seed)
    kinds = map(np.concatenate, zip(*workers.map(sample, images, "codebooks")))
    rng = np.random.default_rng(seed)
    return [Codebook.learn(kind, size, rng) for kind, size in zip(kinds, sizes)]


def _sample(features: Features, count: int, seed: int, image: Array) -> list[Floats]:
    kinds = list(features(image))
    height, width, _ = kinds[0].shape
    size = min(count, height * width), 2
    rows, columns = np.random.default_rng(seed).integers((height, width), size=size).T
    return [kind[rows, columns] for kind in kinds]
