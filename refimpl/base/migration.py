"""Model format 1 as format 2. A migrated model predicts as it did."""

import math
import re
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.base.saving import Storage

RENAMED = {
    r"^terms\.intake\.(black|white|takes_grey)$": r"intensity.\1",
    r"^terms\.classes$": "classes",
    r"^learned\.(?=\d)": "learned.trees.",
    r"^learned\.evidence\.(leaves|labels|relations)": r"learned.samples.\1",
    r"^learned\.(evidence\.|vocabulary\.)?": "",
    r"\.(tree\.tests|tests|tree|leaves)\.": ".",
    r"\.words$": ".centres",
}
"""Applied in order. What still begins with `terms.`, or is a count, is not needed."""

SHRUNK_TO = {"context": 2048**2, "structured": 1_000_000, "rf2": 250_000, "combined": 500_000}
"""Format 1 shrank every larger image to this many pixels, and remembered only the result."""

CONTEXT_GROUP = {"context": "", "combined": "context/"}
"""Where each method keeps its context forest."""


def from_format_1(
    header: dict[str, Any], arrays: dict[str, Array], storage: Storage
) -> tuple[dict[str, Any], dict[str, Array]]:
    method, largest = header["method"], arrays["terms.magnification.largest"]
    parameters = storage.format_1_parameters | header["settings"]
    was_shrunk = bool(abs(largest / SHRUNK_TO[method] - 1) < 0.005)  # the sides were rounded
    if was_shrunk:
        parameters["scale"] = "fit"
    metadata = {"legend": header["legend"]} if header["legend"] else {}

    members = {}
    for name, array in arrays.items():
        for pattern, replacement in RENAMED.items():
            name = re.sub(pattern, replacement, name)
        if not name.startswith("terms.") and not name.endswith("count"):
            members[name.replace(".", "/")] = array

    if method == "combined":
        members["region_weight"] = np.array(2.0)
    if method in CONTEXT_GROUP:
        members = _with_measured_choices(members, method)

    # Format 1 refused a median above 3 × white, and judged darkness only if training was bright.
    white, dimmest = arrays["terms.intake.white"], arrays["terms.intake.dimmest"]
    members |= {
        "intensity/knots": np.zeros((len(white), 0)),
        "intensity/saw_16_bits": np.array(True),
        "intensity/darkest": np.full(2, dimmest * (dimmest > 0.25)),
        "intensity/brightest": np.full(2, 1.2 * white.max()),
        "size/areas": np.array([0, largest]),
        "size/working_areas": np.array([0, SHRUNK_TO[method] if was_shrunk else largest]),
        "size/zoom": np.array(1.0),
        "size/fit": np.array(was_shrunk),
    }
    return {"method": method, "parameters": parameters, "metadata": metadata}, members


def _with_measured_choices(members: dict[str, Array], method: str) -> dict[str, Array]:
    """Format 1 made a context forest's choices by rule. Store what those rules gave."""
    group = CONTEXT_GROUP[method]
    largest, smoothing, scribbled = (
        members.pop(f"{group}layout/{name}") for name in ("largest", "smoothing", "scribbled")
    )
    cells, ones = members[f"{group}layout/cells"], np.ones(len(members["classes"]), np.float32)
    added = {
        "layout/cell_size": max(math.sqrt(largest / cells), 1.0),
        "layout/mirror": True,
        "choices/smoothing": smoothing,
        "choices/spread": math.isqrt(cells) // 12 if scribbled else 0,
        "choices/pixel_weight": 0.0,
        "choices/pixel_smoothing": 0,
        "choices/global_weight": float(method == "context"),
        "choices/location_weight": 0.0,
        "sure": np.zeros(0),
        "contrast": 0.0,
        "location": ones[None, None],
        "class_weights": ones,
        "native_class_weights": ones,
        "jaccard": ones * np.nan,
    }
    return members | {group + name: np.array(value) for name, value in added.items()}
