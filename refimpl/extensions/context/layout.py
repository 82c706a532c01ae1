"""How fine a grid and how wide a context the training masks call for."""

import math
from typing import Self

import numpy as np

from refimpl.arrays import Ints, Shape, record
from refimpl.base.scale import SIMILAR_AREA
from refimpl.base.training_set import TrainingSet
from refimpl.imaging.resizing import shape_within

FEWEST_CELLS = 4500  # in an image; enough for the objects of a photo
SCRIBBLED_SHARE = 0.25  # masks with fewer labelled pixels than this are strokes
SCRIBBLED_CELLS = 50_000  # strokes say nothing of how thin things are, so the grid is fine
ALL_CELLS = 15_000_000  # in the training set, to bound memory
CELLS_ACROSS = 1.6  # a thin class is at least this many cells thick
WIDEST_SMOOTHING = 5
WIDEST_REACH = 0.45  # as a share of the grid's side
CONTEXTS = 64  # the labels must show this many separate contexts, or trees would learn them by rote
POSITION_IMAGES = 8  # with fewer images, where things were is no guide to where they will be


@record
class Layout:
    """Every image gets about as many cells, so whatever is measured in cells scales with it."""

    cells: int
    largest: int  # pixels in the largest training image
    reach: int  # how far a test probes, in cells
    smoothing: int  # side of the window that evens out the labels, in cells
    positions: bool  # whether a cell knows where it is
    scribbled: bool

    @classmethod
    def of(cls, data: TrainingSet) -> Self:
        area = float(np.median([labels.size for labels in data.labels]))
        some = data.labels[:: -(-len(data.labels) // 50)]
        thickness = _thickness(some, data.class_count)
        cells = max(area / (thickness / CELLS_ACROSS) ** 2, FEWEST_CELLS)
        scribbled = bool(np.mean([(labels >= 0).mean() for labels in some]) < SCRIBBLED_SHARE)
        if scribbled:
            cells = max(cells, SCRIBBLED_CELLS / math.sqrt(len(data.labels)))
        cells = max(min(cells, area, ALL_CELLS / len(data.labels)), 1)
        stride = math.sqrt(area / cells)

        reach = WIDEST_REACH * math.sqrt(cells)
        while reach > 2 and len(data.labels) * _blocks(some, round(reach * stride)) < CONTEXTS:
            reach *= 0.8
        smoothing = min(2 * int(thickness / stride / 5) + 1, WIDEST_SMOOTHING)
        largest = max(labels.size for labels in data.labels)
        positions = len(data.labels) >= POSITION_IMAGES
        return cls(round(cells), largest, math.ceil(reach), smoothing, positions, scribbled)

    def grid(self, shape: Shape) -> Shape:
        """The rows and columns of cells for an image. A wider field keeps the training's cells."""
        area = shape[0] * shape[1]
        fields = area / self.largest if area > SIMILAR_AREA * self.largest else 1
        return shape_within(shape, self.cells * fields)


def _thickness(masks: list[Ints], class_count: int) -> float:
    """Twice area over perimeter, in pixels, of a class thinner than nine in ten."""
    area, perimeter = np.zeros((2, class_count))
    for mask in masks:
        area += np.bincount(mask[mask >= 0], minlength=class_count)
        for a, b in (mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1]):
            border = (a != b) & (a >= 0) & (b >= 0)
            perimeter += np.bincount(np.append(a[border], b[border]), minlength=class_count)
    thickness = 2 * area[area > 0] / np.maximum(perimeter[area > 0], 1)
    return float(np.quantile(thickness, 0.1, method="lower"))


def _blocks(masks: list[Ints], side: int) -> float:
    """How many side × side blocks of a mask hold a label, on average."""
    for axis in (0, 1):
        masks = [np.maximum.reduceat(m, np.arange(0, m.shape[axis], side), axis) for m in masks]
    return float(np.mean([(mask >= 0).sum() for mask in masks]))
