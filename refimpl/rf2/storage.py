"""The members of (RF)² in a model file."""

from typing import Any

from scipy import sparse

from refimpl.base.saving import (
    Members,
    Storage,
    listed,
    pack_codebook,
    pack_tree,
    unpack_codebook,
    unpack_tree,
)
from refimpl.rf2.ancestry import LinearDiscriminant
from refimpl.rf2.descriptors import Vocabulary
from refimpl.rf2.region_forest import RegionForest, RegionModel

FORMAT_1_FIELD: dict[str, Any] = {"candidates": 300, "ancestry": 0, "bonds": "agreement"}
"""The settings under which a field is grown, built and annealed as in format 1."""


def pack(model: RegionModel) -> Members:
    forest, relations = model.forest, model.forest.relations
    members: Members = {
        "colours": pack_codebook(model.vocabulary.colours),
        "textons": pack_codebook(model.vocabulary.textons),
        "trees": [pack_tree(tree) for tree in forest.trees],
        "samples": {
            "leaves": forest.leaves,
            "labels": forest.labels,
            "relations": {
                "data": relations.data,
                "indices": relations.indices,
                "indptr": relations.indptr,
                "shape": relations.shape,
            },
        },
    }
    if model.discriminant is not None:
        weights, bias = model.discriminant.weights, model.discriminant.bias
        members["ancestry"] = {"weights": weights, "bias": bias}
    if model.background:
        members["background"] = True
    return members


def unpack(members: Members) -> RegionModel:
    samples, parts = members["samples"], members["samples"]["relations"]
    rows = parts["data"], parts["indices"], parts["indptr"]
    relations = sparse.csr_array(rows, shape=tuple(parts["shape"]))
    relations.check_format()
    trees = [unpack_tree(tree) for tree in listed(members["trees"])]
    ancestry, background = members.get("ancestry"), members.get("background", False)
    class_count = len(members["classes"]) + background
    return RegionModel(
        Vocabulary(unpack_codebook(members["colours"]), unpack_codebook(members["textons"])),
        RegionForest(trees, samples["leaves"], samples["labels"], relations, class_count),
        LinearDiscriminant(ancestry["weights"], ancestry["bias"]) if ancestry else None,
        background,
    )


STORAGE = Storage(pack, unpack, format_1_parameters=FORMAT_1_FIELD | {"contours": "scrf"})
