"""The methods by name, `load`, and the wiring of one paper to another."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

from refimpl.arrays import Array, Floats
from refimpl.base.detector import ContourDetector
from refimpl.base.migration import from_format_1
from refimpl.base.parameters import parameter
from refimpl.base.saving import unpack_fitted
from refimpl.base.segmenter import Segmenter
from refimpl.errors import InputError
from refimpl.extensions.combined.estimator import CombinedSegmenter
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.refined.estimator import RefinedContours
from refimpl.files.models import read_model
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.scrf.estimator import ContourForest
from refimpl.structured.estimator import StructuredForest

CONTOUR_METHODS: dict[str, type[ContourDetector]] = {
    "scrf": ContourForest,
    "refined": RefinedContours,
}


@dataclass(kw_only=True, eq=False)
class RandomForestField(BaseRandomForestField):
    """(RF)², on the regions that either contour method gives."""

    contours: str = parameter("refined", "where regions come from", choices=tuple(CONTOUR_METHODS))

    def find_contours(self, image: Array) -> Floats:
        method = CONTOUR_METHODS[self.contours]
        # Stored models recompute their contours, so SCRF keeps the search they were trained with.
        search: dict[str, Any] = {"thorough": True} if self.contours == "scrf" else {}
        return method(seed=self.seed, rgba=False, despeckle=False, **search).contours(image)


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
