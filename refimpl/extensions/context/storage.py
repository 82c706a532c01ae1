"""A context forest's members in a model file."""

from refimpl.base.saving import Members, Storage, listed, pack_tree, unpack_tree
from refimpl.extensions.context.layout import Layout
from refimpl.extensions.context.trees import ContextTree, ContextTrees


def pack(forest: ContextTrees) -> Members:
    layout = forest.layout
    return {
        "layout": {
            "cells": layout.cells,
            "largest": layout.largest,
            "reach": layout.reach,
            "smoothing": layout.smoothing,
            "positions": layout.positions,
            "scribbled": layout.scribbled,
        },
        "trees": [
            pack_tree(grown.tree) | {"likelihood": grown.likelihood, "histogram": grown.histogram}
            for grown in forest.trees
        ],
    }


def unpack(members: Members) -> ContextTrees:
    names = "cells", "largest", "reach", "smoothing", "positions", "scribbled"
    layout = Layout(*(members["layout"][name] for name in names))
    trees = [
        ContextTree(unpack_tree(tree), tree["likelihood"], tree["histogram"])
        for tree in listed(members["trees"])
    ]
    return ContextTrees(layout, trees)


STORAGE = Storage(pack, unpack, format_1_parameters={})
