"""One tree of a forest, at work on an image."""

import numpy as np

from refimpl.arrays import Array, Ints, Shape
from refimpl.base.segmenter import Segmenter
from refimpl.base.validation import checked_image
from refimpl.errors import InputError
from refimpl.explain.channels import contour_channels, descriptor_channels, structured_channels
from refimpl.explain.trees import TreeInput, TreeView
from refimpl.explain.view import ClassPalette, Names, checked_index
from refimpl.extensions.context.channels import cell_channels
from refimpl.extensions.context.estimator import ContextForest
from refimpl.forest.canvas import Canvas
from refimpl.forest.histograms import leaf_histograms, normalise
from refimpl.imaging.drawing import preview
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.scrf.estimator import ContourForest
from refimpl.structured.estimator import StructuredForest
from refimpl.structured.features import feature_channels


def tree_of(
    model: ContourForest | Segmenter, image: Array, tree: int = 0, names: Names = None
) -> TreeView:
    """A tree of a `ContourForest`, `StructuredForest`, `RandomForestField` or `ContextForest`."""
    if isinstance(model, ContourForest):
        return _contour_tree(model, image, checked_index("tree", tree, model.trees))
    if isinstance(model, StructuredForest):
        return _structured_tree(model, image, checked_index("tree", tree, model.trees), names)
    if isinstance(model, BaseRandomForestField):
        return _region_tree(model, image, checked_index("tree", tree, model.trees), names)
    if isinstance(model, ContextForest):
        return _cell_tree(model, image, tree, names)
    raise InputError(
        f"tree_of does not take a {type(model).__name__}; for any one `Tree`, use TreeView(tree)"
    )


def picture_of(model: ContourForest | Segmenter, image: Array) -> Array:
    """The image that a model is given, as uint8 (H, W, 3)."""
    return preview(checked_image(image, model.rgba))


def field_classes(model: BaseRandomForestField, names: Names) -> ClassPalette:
    """The forest's classes: the user's, after the background if training on boxes added one."""
    classes = ClassPalette.of(model.classes, names)
    if not model.learned.background:
        return classes
    return ClassPalette(["in no box", *classes.names], np.insert(classes.colours, 0, 0, axis=0))


def _contour_tree(forest: ContourForest, image: Array, index: int) -> TreeView:
    layers = forest.layers(image)
    search = forest.search(layers)
    tree, _ = forest.grow_tree(search, index)
    samples = TreeInput(search.canvas, _numbered(layers.shape), picture_of(forest, image))
    return TreeView(tree, contour_channels(forest, image), samples)


def _structured_tree(model: StructuredForest, image: Array, index: int, names: Names) -> TreeView:
    working = model.working_image(image)
    assert model.fitted is not None  # or `working_image` would have refused
    canvas = Canvas.of_image(feature_channels(working), model.patch // 2)
    return TreeView(
        model.learned.trees[index],
        structured_channels(model.fitted.preprocessor.intensity, image),
        TreeInput(canvas, _numbered(working.shape), picture_of(model, image)),
        model.learned.tables[index].likelihood,
        ClassPalette.of(model.classes, names),
    )


def _region_tree(model: BaseRandomForestField, image: Array, index: int, names: Names) -> TreeView:
    """A pixel stands for its finest region."""
    graph, descriptors = model.described(model.learned.vocabulary, model.working_image(image))
    forest = model.learned.forest
    tree = forest.trees[index]
    phi = leaf_histograms(forest.leaves[index], forest.labels, tree.leaf_count, forest.class_count)
    samples = TreeInput(Canvas.of_table(descriptors), graph.finest, picture_of(model, image))
    classes = field_classes(model, names)
    return TreeView(tree, descriptor_channels(), samples, normalise(phi.astype(float)), classes)


def _cell_tree(model: ContextForest, image: Array, index: int, names: Names) -> TreeView:
    """A pixel stands for its cell, and offsets are in cells."""
    cells = model.learned.cells
    grown = cells.trees[checked_index("tree", index, len(cells.trees))]
    channels = cell_channels(model.working_image(image), cells.layout)
    canvas = Canvas.of_image(channels, cells.layout.reach)
    samples = TreeInput(canvas, _numbered(channels.shape), picture_of(model, image))
    distributions = normalise(grown.likelihood.astype(float))
    return TreeView(grown.tree, None, samples, distributions, ClassPalette.of(model.classes, names))


def _numbered(shape: Shape) -> Ints:
    return np.arange(shape[0] * shape[1]).reshape(shape[:2])
