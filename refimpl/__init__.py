"""Random forests with a sense of space: contours, pixel labels and region labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refimpl.errors import InputError

if TYPE_CHECKING:
    from refimpl.api import load
    from refimpl.extensions.combined.estimator import CombinedSegmenter
    from refimpl.extensions.context.estimator import ContextForest
    from refimpl.extensions.refined.estimator import RefinedContours
    from refimpl.extensions.region_sources import RandomForestField
    from refimpl.scrf.estimator import ContourForest
    from refimpl.structured.estimator import StructuredForest

__version__ = "0.2.0"
_MODULES = {
    "CombinedSegmenter": "extensions.combined.estimator",
    "ContextForest": "extensions.context.estimator",
    "ContourForest": "scrf.estimator",
    "RandomForestField": "extensions.region_sources",
    "RefinedContours": "extensions.refined.estimator",
    "StructuredForest": "structured.estimator",
    "load": "api",
}
__all__ = [
    "CombinedSegmenter",
    "ContextForest",
    "ContourForest",
    "InputError",
    "RandomForestField",
    "RefinedContours",
    "StructuredForest",
    "load",
]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line can start, and set up BLAS, before NumPy loads.
    if name not in _MODULES:
        raise AttributeError(f"module 'refimpl' has no attribute {name!r}")
    return getattr(import_module(f"refimpl.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
