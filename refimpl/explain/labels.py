"""The four label spaces of the structured forest: of a training pixel, and in a leaf."""

import math

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.base.preprocessing import numbered
from refimpl.base.training_set import TrainingSet
from refimpl.base.validation import checked_mask, checked_pairs, classes_in
from refimpl.errors import InputError
from refimpl.explain.forests import picture_of
from refimpl.explain.marks import Overlay, bars
from refimpl.explain.view import (
    BLACK,
    MARK,
    PANEL,
    ClassPalette,
    Names,
    View,
    checked_index,
    working_pixel,
)
from refimpl.imaging.drawing import paint, panels, preview
from refimpl.imaging.resizing import resize_labels
from refimpl.structured.estimator import StructuredForest
from refimpl.structured.label_spaces import StructuredLabels
from refimpl.structured.patches import VOID


@record
class LabelSpacesView(View):
    """What is known of one pixel at each scale. A space that was not trained is empty."""

    image: Array  # (h, w, 3), to draw on
    pixel: tuple[int, int]
    local: Floats  # (K,)
    patch: Ints  # (r, r), with -1 for unlabelled
    offsets: Ints  # (V, 2) to object centres
    histogram: Floats  # (K,)
    classes: ClassPalette

    def __str__(self) -> str:
        lines = [f"local: {self.classes.in_words(self.local)}"]
        if self.patch.size:
            shares = np.bincount(self.patch.ravel() + 1, minlength=len(self.local) + 1)[1:]
            lines.append(f"label patch: {self.classes.in_words(shares / self.patch.size)}")
        offsets = ", ".join(str(tuple(offset)) for offset in self.offsets.tolist())
        lines.append(f"offsets to the centre: {offsets or 'none'}")
        if self.histogram.size:
            lines.append(f"global: {self.classes.in_words(self.histogram)}")
        return "\n".join(lines)

    def picture(self) -> Image.Image:
        marked = Overlay(self.image)
        marked.square(self.pixel, len(self.patch) or 1)
        for offset in self.offsets:
            marked.line(self.pixel, self.pixel + offset, width=1)
            marked.dot(self.pixel + offset)
        pictures = {"local: the class": bars(self.local, self.classes)}
        legend = self.classes.legend | {"the patch, and offsets from its middle": MARK}
        if self.patch.size:
            pictures["small-scale: the label patch"] = paint(self.patch, self.classes.colours)
            legend |= {"unlabelled": BLACK} if self.patch.min() < 0 else {}
        pictures["large-scale: the object's centre"] = marked.array
        if self.histogram.size:
            pictures["global: the image's classes"] = bars(self.histogram, self.classes)
        return Image.fromarray(panels(pictures, width=PANEL, legend=legend))


def labels_of(
    image: Array, mask: Ints, row: int, column: int, names: Names = None, label_patch: int = 11
) -> LabelSpacesView:
    """The four labels that a training pixel carries, as in the paper's Fig. 2."""
    (image,), (mask,) = checked_pairs([image], [mask], False, checked_mask)
    pixel = working_pixel(row, column, mask.shape, mask.shape)
    if mask[pixel] < 0:
        raise InputError(f"the pixel {pixel} is unlabelled, so it is no training sample")
    ids = classes_in([mask])
    if names is not None and len(names) > ids[-1]:  # the names of classes that this mask lacks too
        ids = np.arange(len(names))
    sampled = np.zeros(mask.shape, bool)
    sampled[pixel] = True
    data = TrainingSet([image], [numbered(mask, ids)], len(ids))
    labels = StructuredLabels.of(data, [sampled], label_patch, select_objects=False)
    local, patch = np.eye(len(ids))[labels.local[0]], _square(labels.patches[0])
    classes = ClassPalette.of(ids, names)
    return LabelSpacesView(
        preview(image), pixel, local, patch, labels.offsets, labels.histograms[0], classes
    )


def leaf_of(
    model: StructuredForest, image: Array, row: int, column: int, tree: int = 0, names: Names = None
) -> LabelSpacesView:
    """What the leaf that a pixel reaches has kept of its training samples' labels."""
    tree = checked_index("tree", tree, model.trees)
    leaves, table = model.evidence(image).leaves[tree], model.learned.tables[tree]
    pixel = working_pixel(row, column, np.shape(image), leaves.shape)
    leaf = leaves[pixel]
    return LabelSpacesView(
        resize_labels(picture_of(model, image), leaves.shape),
        pixel,
        table.likelihood[leaf],
        _square(table.patch[leaf]),
        table.votes[leaf][table.vote_weights[leaf] > 0],
        table.histogram[leaf],
        ClassPalette.of(model.classes, names),
    )


def _square(patch: Ints) -> Ints:
    side = math.isqrt(len(patch))
    return np.where(patch == VOID, -1, patch.astype(int)).reshape(side, side)
