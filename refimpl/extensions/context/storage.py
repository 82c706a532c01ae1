"""A context forest's members in a model file."""

from refimpl.base.saving import Members, Storage, listed, pack_tree, unpack_tree
from refimpl.extensions.context.cell_forest import CellForest, CellTree
from refimpl.extensions.context.choices import Choices
from refimpl.extensions.context.layout import Layout
from refimpl.extensions.context.model import ContextModel
from refimpl.extensions.context.pixel_forest import PixelForest, PixelTree


def pack(model: ContextModel) -> Members:
    layout, choices = model.cells.layout, model.choices
    return {
        "layout": {
            "cell_size": layout.cell_size,
            "reach": layout.reach,
            "mirror": layout.mirror,
            "cells": layout.cells,
            "positions": layout.positions,
        },
        "trees": [
            pack_tree(grown.tree) | {"likelihood": grown.likelihood, "histogram": grown.histogram}
            for grown in model.cells.trees
        ],
        "pixel_trees": [
            pack_tree(grown.tree) | {"likelihood": grown.likelihood} for grown in model.pixels.trees
        ],
        "choices": {
            "smoothing": choices.smoothing,
            "spread": choices.spread,
            "pixel_weight": choices.pixel_weight,
            "pixel_smoothing": choices.pixel_smoothing,
            "global_weight": choices.global_weight,
            "location_weight": choices.location_weight,
        },
        "sure": model.pixels.sure,
        "contrast": model.contrast,
        "location": model.location,
        "class_weights": model.class_weights,
        "native_class_weights": model.native_class_weights,
        "jaccard": model.jaccard,
    }


def unpack(members: Members) -> ContextModel:
    layout = (
        members["layout"][name] for name in ("cell_size", "reach", "mirror", "cells", "positions")
    )
    names = (
        "smoothing",
        "spread",
        "pixel_weight",
        "pixel_smoothing",
        "global_weight",
        "location_weight",
    )
    cell_trees = [
        CellTree(unpack_tree(tree), tree["likelihood"], tree["histogram"])
        for tree in listed(members["trees"])
    ]
    pixel_trees = [
        PixelTree(unpack_tree(tree), tree["likelihood"])
        for tree in listed(members.get("pixel_trees", {}))
    ]
    return ContextModel(
        CellForest(Layout(*layout), cell_trees),
        PixelForest(pixel_trees, members["sure"]),
        Choices(*(members["choices"][name] for name in names)),
        members["contrast"],
        members["location"],
        members["class_weights"],
        members["native_class_weights"],
        members["jaccard"],
    )


STORAGE = Storage(pack, unpack, format_1_parameters={})
