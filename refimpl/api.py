"""The segmenters by name, and `load`."""

from os import PathLike
from typing import Any

from refimpl.base.migration import from_format_1
from refimpl.base.saving import unpack_fitted
from refimpl.base.segmenter import Segmenter
from refimpl.errors import InputError
from refimpl.extensions.combined.estimator import CombinedSegmenter
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.region_sources import RandomForestField
from refimpl.files.models import read_model
from refimpl.structured.estimator import StructuredForest

SEGMENTERS: dict[str, type[Segmenter[Any]]] = {
    segmenter.method: segmenter
    for segmenter in (ContextForest, StructuredForest, RandomForestField, CombinedSegmenter)
}


def load(path: str | PathLike[str]) -> Segmenter[Any]:
    """The segmenter that `save` wrote to `path`. Nothing in the file is ever run as code."""
    version, header, arrays = read_model(path)
    try:
        segmenter = SEGMENTERS[header["method"]]
        if version == 1:
            header, arrays = from_format_1(header, arrays, segmenter.storage)
        model = segmenter(**header["parameters"])
        header["parameters"] = model.get_params()
        model.fitted = unpack_fitted(header, arrays, model.storage)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: is not a whole refimpl model ({error}); copy it afresh, or train it again"
        ) from error
    return model
