"""The members of the combined method in a model file."""

from refimpl.base.saving import Members, Storage, listed, pack_codebook, unpack_codebook
from refimpl.extensions.combined.logistic import LogisticRegression
from refimpl.extensions.combined.model import CombinedModel
from refimpl.extensions.context import storage as context
from refimpl.rf2 import storage as rf2


def pack(model: CombinedModel) -> Members:
    return rf2.pack(model.regions) | {
        "context": context.pack(model.context),
        "words": [pack_codebook(codebook) for codebook in model.words],
        "logistic": {"weights": model.logistic.weights, "bias": model.logistic.bias},
        "region_given_pixel": model.region_given_pixel,
        "region_weight": model.region_weight,
    }


def unpack(members: Members) -> CombinedModel:
    return CombinedModel(
        context.unpack(members["context"]),
        [unpack_codebook(codebook) for codebook in listed(members["words"])],
        LogisticRegression(members["logistic"]["weights"], members["logistic"]["bias"]),
        rf2.unpack(members),
        members["region_given_pixel"],
        members["region_weight"],
    )


STORAGE = Storage(pack, unpack, format_1_parameters={"contours": "scrf", "pooled_weight": 0.5})
