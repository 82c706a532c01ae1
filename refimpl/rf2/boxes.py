"""Training from bounding boxes, as the paper does. A box is (top, left, bottom, right, class)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Bools, Ints, Shape
from refimpl.errors import MAX_CLASSES, InputError
from refimpl.rf2.graph import RegionGraph

WITHIN = 0.9  # of a region, for it to fall within a box; contours and boxes never quite agree
COVERS = 0.5  # of a box, for a region to cover it; an object fills only part of its box


def box_labels(graph: RegionGraph, boxes: Ints, class_count: int) -> Bools:
    """The labels of each region, (N, K), by the paper's rule. Label 0 is the background.

    A region has the label of each of the `boxes` (B, 5) that it falls within or covers. The
    region most like a box always has its label.
    """
    has_label = np.zeros((len(graph.members), class_count), bool)
    areas = graph.areas()
    for top, left, bottom, right, label in boxes:
        box = graph.finest[top:bottom, left:right]
        inside = graph.members @ np.bincount(box.ravel(), minlength=graph.members.shape[1])
        jaccard = inside / (box.size + areas - inside)
        has_label[:, label] |= (inside >= WITHIN * areas) | (inside >= COVERS * box.size)
        has_label[jaccard.argmax(), label] = True
    has_label[:, 0] |= ~has_label.any(1)
    return has_label


def boxes_in(mask: Ints) -> Ints:
    """The box of each connected piece of a mask (H, W), (B, 5). Class y gets the label y + 1.

    >>> boxes_in(np.array([[0, -1, 0], [0, 1, 1]])).tolist()
    [[0, 0, 2, 1, 1], [0, 2, 1, 3, 1], [1, 1, 2, 3, 2]]
    """
    boxes = [
        (rows.start, columns.start, rows.stop, columns.stop, y + 1)
        for y in np.unique(mask[mask >= 0])
        for rows, columns in ndimage.find_objects(ndimage.label(mask == y, np.ones((3, 3)))[0])
    ]
    return np.array(boxes, np.intp).reshape(-1, 5)


def mask_box_labels(graph: RegionGraph, mask: Ints, class_count: int) -> Bools:
    """`box_labels` from a mask of K classes: (N, 1 + K), since the background comes first."""
    return box_labels(graph, boxes_in(mask), 1 + class_count)


def checked_boxes(boxes: Any, shape: Shape) -> Array:
    """A user's boxes on an image of `shape`, as (B, 5)."""
    boxes = np.asarray(boxes) if len(boxes) else np.zeros((0, 5))
    if boxes.shape[1:] != (5,) or boxes.dtype.kind not in "iuf":
        raise InputError("boxes must be rows of five numbers: top, left, bottom, right, class id")
    start, stop, ids = boxes[:, :2], boxes[:, 2:4], boxes[:, 4]
    if not ((start >= 0) & (start < stop) & (stop <= shape[:2])).all():
        raise InputError(
            f"a box is empty or leaves its image of {shape[0]} rows and {shape[1]} columns; "
            "give top, left, bottom, right in pixels"
        )
    if not ((ids >= 1) & (ids < 2**63) & (ids == ids.round())).all():
        raise InputError("a box's class id must be a whole number from 1 up; 0 is the background")
    return boxes


def box_classes(boxes: Sequence[Array]) -> Ints:
    """The background, 0, and the ids in each image's boxes, in increasing order."""
    classes = np.union1d(0, np.concatenate([rows[:, 4].astype(np.int64) for rows in boxes]))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"give boxes of 1 to {MAX_CLASSES - 1} classes")
    return classes


def working_boxes(boxes: Array, shape: Shape, working_shape: Shape, classes: Ints) -> Ints:
    """Checked boxes in pixels of their image's `working_shape`, with positions in `classes`.

    >>> working_boxes(np.array([[10, 20, 31, 40, 7]]), (40, 40), (20, 20), np.array([0, 7]))
    array([[ 5, 10, 16, 20,  1]])
    """
    start = np.floor(boxes[:, :2].astype(float) * working_shape[:2] / shape[:2])
    stop = np.ceil(boxes[:, 2:4].astype(float) * working_shape[:2] / shape[:2])
    return np.column_stack([start, stop, np.searchsorted(classes, boxes[:, 4])]).astype(np.int64)
