"""The grid of cells that an image is divided into, and what the training masks say about it."""

import math
from typing import Self

import numpy as np

from refimpl.arrays import Floats, Ints, Shape, record
from refimpl.base.training_set import TrainingSet
from refimpl.imaging.resizing import scaled_shape, shape_within

CELLS_IN_A_SCENE = 4500  # enough for the objects of a photo
FINE_CELL = 4  # in pixels; what is thinner than this is left to the pixel forest
CELLS_ACROSS = 1.6  # on a coarser grid, the thinnest class is this many cells thick
WIDEST_REACH = 0.45  # as a share of the grid's side
FARTHEST = 64  # in cells; this bounds the margin of a canvas, and of a tile
CONTEXTS = 64  # the labels must show this many separate contexts, or trees would learn them by rote
STROKES_COVER = 0.25  # strokes label less of an image than this
STROKES_TOUCH = 0.2  # and less of their outline than this touches another class


@record
class Layout:
    """How `cell_channels` describes an image, and how far the trees look."""

    cell_size: float  # the side of a cell, in pixels
    reach: int  # how far a test probes, in cells
    mirror: bool  # whether left and right are alike
    # Only models of format 1 have these two.
    cells: int = 0  # every image gets this many cells, whatever their size is then
    positions: bool = False  # a cell knows where it is

    def grid(self, shape: Shape) -> Shape:
        """The rows and columns of cells for an image."""
        if self.cells:
            return shape_within(shape, self.cells)
        return scaled_shape(shape, 1 / self.cell_size)


@record
class ClassSizes:
    """The sizes of each class in the training masks, in pixels."""

    image_area: float  # of the median image
    labelled: float  # the share of all pixels that have a class
    areas: Floats  # (K,)
    borders: Floats  # (K,) the length of its border with other classes
    outlines: Floats  # (K,) the same, and with unlabelled pixels

    @classmethod
    def of(cls, data: TrainingSet) -> Self:
        bins = data.class_count + 1
        touching = np.zeros(bins * bins)
        for labels in data.labels:
            for a, b in (labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1]):
                differ = a != b
                pairs = (a[differ].astype(int) + 1) * bins + b[differ] + 1
                touching += np.bincount(pairs, minlength=bins * bins)
        table = touching.reshape(bins, bins)
        table = (table + table.T)[1:]  # column 0 is for the unlabelled
        sizes, areas = [labels.size for labels in data.labels], data.class_pixels().sum(axis=0)
        borders, outlines = table[:, 1:].sum(axis=1), table.sum(axis=1)
        return cls(float(np.median(sizes)), areas.sum() / sum(sizes), areas, borders, outlines)

    @property
    def thickness(self) -> Floats:
        """Twice each class's area over its outline, which for a long strip is its width."""
        return 2 * self.areas / np.maximum(self.outlines, 1)

    @property
    def are_strokes(self) -> bool:
        """Strokes show what the classes look like, but neither their borders nor their areas."""
        rarely_touch = self.borders.sum() <= STROKES_TOUCH * self.outlines.sum()
        return bool(self.labelled < STROKES_COVER and rarely_touch)

    def cell_size(self) -> int:
        """As large as a photo allows, unless a thin class calls for a fine grid."""
        coarsest = (
            FINE_CELL if self.are_strokes else max(self.thickness.min() / CELLS_ACROSS, FINE_CELL)
        )
        for_a_photo = math.sqrt(self.image_area / CELLS_IN_A_SCENE)
        return max(round(min(for_a_photo, coarsest)), 1)


def widest_reach(masks: list[Ints], cell_size: int) -> int:
    """The reach, in cells, at which the labels still show `CONTEXTS` separate contexts."""
    side = math.sqrt(np.median([mask.size for mask in masks])) / cell_size
    reach = min(WIDEST_REACH * side, FARTHEST)
    while reach > 2 and _labelled_blocks(masks[:CONTEXTS], round(reach * cell_size)) < CONTEXTS:
        reach *= 0.8
    return math.ceil(reach)


def _labelled_blocks(masks: list[Ints], side: int) -> int:
    """How many side × side blocks of the masks hold a label."""
    for axis in (0, 1):
        masks = [np.maximum.reduceat(m, np.arange(0, m.shape[axis], side), axis) for m in masks]
    return sum(int((mask >= 0).sum()) for mask in masks)
