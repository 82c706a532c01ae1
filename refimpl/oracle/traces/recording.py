"""Run one of the papers' methods on an image, and keep its stages."""

from typing import Any

from refimpl.arrays import Array
from refimpl.base.segmenter import Segmenter
from refimpl.base.tiling import SLACK
from refimpl.errors import InputError
from refimpl.oracle.traces.rf2 import Rf2Recording
from refimpl.oracle.traces.scrf import ScrfRecording
from refimpl.oracle.traces.stages import Recording
from refimpl.oracle.traces.structured import StructuredRecording
from refimpl.oracle.traces.watching import watching
from refimpl.scrf.estimator import ContourForest

MOST_PIXELS = 600_000  # a trace keeps hundreds of values for each
RECORDINGS: dict[str, type[StructuredRecording | Rf2Recording]] = {
    "structured": StructuredRecording,
    "rf2": Rf2Recording,
}


def record_trace(method: ContourForest | Segmenter[Any], image: Array) -> Recording:
    """The stages of `method.contours(image)`, or of a fitted `method.predict(image)`."""
    return _of_model(method, image) if isinstance(method, Segmenter) else _of_scrf(method, image)


def _of_scrf(forest: ContourForest, image: Array) -> Recording:
    if type(forest) is not ContourForest:
        raise InputError(f"{type(forest).__name__} is in no paper, and has no trace; use SCRF")
    _check_size(min(image.shape[0] * image.shape[1], forest.max_pixels), MOST_PIXELS)
    recording = ScrfRecording("scrf", forest.get_params())
    recording.show("image", image)
    with watching(recording.watchers()):
        contours = forest.contours(image)
    recording.show("contours", contours)
    return recording


def _of_model(model: Segmenter[Any], image: Array) -> Recording:
    if model.method not in RECORDINGS:
        raise InputError(
            f"the {model.method} method is in no paper, and has no trace; "
            'train with method="structured" or method="rf2"'
        )
    working = model.working_image(image)
    _check_size(working[..., 0].size, min(MOST_PIXELS, SLACK * model.max_pixels))  # one tile
    recording = RECORDINGS[model.method](model.method, model.get_params())
    recording.show("working_image", working, image=image)
    with watching(recording.watchers()):
        ids = model.predict(image)
    recording.show("class_ids", ids, classes=model.classes)
    return recording


def _check_size(pixels: int, most: float) -> None:
    if pixels > most:
        raise InputError(
            f"the method would work on {pixels:,} pixels, and a trace holds {most:,.0f}; "
            "crop the image"
        )
