"""The contour methods by name, and (RF)² on their regions. The paper takes its own from gPb."""

from dataclasses import dataclass
from typing import Any

from refimpl.arrays import Array, Floats
from refimpl.base.detector import ContourDetector
from refimpl.base.parameters import parameter
from refimpl.extensions.refined.estimator import RefinedContours
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.scrf.estimator import ContourForest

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
