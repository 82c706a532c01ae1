"""Training examples: which regions stand for which classes."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.rf2.ancestry import LinearDiscriminant, ancestry_features
from refimpl.rf2.graph import RegionGraph

CLASS_SHARE = 0.4  # of a region's labelled pixels, for it to be an example of their class
LABELLED_SHARE = 0.5  # of the image's density of labels, for a region to be an example at all


@record
class RegionSamples:
    """M labelled regions. A region with several labels is there once for each."""

    descriptors: Floats  # (M, D)
    labels: Ints  # (M,)
    relations: sparse.csr_array  # (M, M); examples from two images have none
    class_count: int

    @classmethod
    def of_image(cls, graph: RegionGraph, descriptors: Floats, has_label: Bools) -> Self:
        """From the descriptors (N, D) of an image's regions, and their labels (N, K)."""
        regions, labels = has_label.nonzero()
        relations = sparse.csr_array(graph.relations[np.ix_(regions, regions)])
        return cls(descriptors[regions], labels, relations, has_label.shape[1])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.descriptors for part in parts]),
            np.concatenate([part.labels for part in parts]),
            sparse.csr_array(sparse.block_diag([part.relations for part in parts], "csr")),
            parts[0].class_count,
        )


@record
class ImageExamples:
    """The M labelled regions of one image, for the forest and for the linear discriminant."""

    samples: RegionSamples
    ancestry: Floats  # (M, 2 D)
    areas: Floats  # (M,), as shares of the image

    @classmethod
    def of(cls, graph: RegionGraph, descriptors: Floats, has_label: Bools) -> Self:
        regions, _ = has_label.nonzero()
        return cls(
            RegionSamples.of_image(graph, descriptors, has_label),
            ancestry_features(graph, descriptors)[regions],
            graph.areas()[regions] / graph.finest.size,
        )


def learn_ancestry(images: Sequence[ImageExamples]) -> LinearDiscriminant:
    return LinearDiscriminant.learn(
        np.concatenate([image.ancestry for image in images]),
        np.concatenate([image.samples.labels for image in images]),
        np.concatenate([image.areas for image in images]),
        images[0].samples.class_count,
    )


def mask_labels(graph: RegionGraph, mask: Ints, class_count: int) -> Bools:
    """The labels of each region, (N, K), from a mask (H, W) with -1 for unlabelled.

    Whether a region is labelled enough is judged against its image, so that scribbles count and
    the rim of an unlabelled object does not. Every class in the mask gets at least one region.
    """
    histograms = graph.histograms(mask + 1, class_count + 1)
    area, pixels = histograms.sum(1, keepdims=True), histograms[:, 1:]
    labelled = pixels.sum(1, keepdims=True)
    has_label = pixels >= CLASS_SHARE * labelled
    has_label &= labelled / area >= LABELLED_SHARE * (mask >= 0).mean()
    has_label[(pixels / area).argmax(0), np.arange(class_count)] = True
    return has_label & (pixels > 0)
