"""The methods by name, and `load`."""

from os import PathLike
from typing import Any

from refimpl.base.segmenter import Segmenter
from refimpl.errors import InputError
from refimpl.extensions.combined.estimator import CombinedSegmenter
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.refined.estimator import RefinedContours
from refimpl.files.models import read_model
from refimpl.rf2.estimator import RandomForestField
from refimpl.scrf.estimator import ContourForest
from refimpl.structured.estimator import StructuredForest

CONTOUR_METHODS: dict[str, type[ContourForest]] = {
    "scrf": ContourForest,
    "refined": RefinedContours,
}
SEGMENTERS: dict[str, type[Segmenter[Any]]] = {
    segmenter.method: segmenter
    for segmenter in (ContextForest, StructuredForest, RandomForestField, CombinedSegmenter)
}


def load(path: str | PathLike[str]) -> Segmenter[Any]:
    """The segmenter that `save` wrote to `path`. Nothing in the file is ever run as code."""
    header, arrays = read_model(path)
    try:
        return SEGMENTERS[header["method"]].restore(header, arrays)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: is not a whole refimpl model ({error}); copy it afresh, or train it again"
        ) from error
