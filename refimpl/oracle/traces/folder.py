"""A trace on disk: `index.json`, and a `.npy` file for each array. specs/oracle.md has the keys."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.errors import InputError
from refimpl.files.output import atomic_write, check_outputs
from refimpl.oracle.compare import Close, Mismatch, NearlyBest, OneOf
from refimpl.oracle.encoding import loads
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.traces.stages import Recording, Stage, compact

INDEX, TRACE_VERSION = "index.json", 1
PIPELINE_ERROR = 100  # in tolerances; the methods round to float32 between steps, to save time


def tolerance(stage: Stage) -> Floats:
    """How far a float32 port's result may lie from the stage's, in all elements or in each.

    Raises `Mismatch` if the stage's result is not what its operation gives for its arguments.
    """
    operation = OPERATIONS[str(stage.operation)]
    arguments = operation.typed([stage.arguments[name] for name in operation.parameters])
    if stage.result.shape != operation.result_shape(arguments):
        raise Mismatch(f"the result has the shape {stage.result.shape}")
    rule = operation.rule(arguments)
    if isinstance(rule, Close):
        Close(rule.value, PIPELINE_ERROR * rule.scale, rule.slack).verify(stage.result)
        allowed, error = rule.tolerance("float32"), np.abs(stage.result - rule.value)
        return allowed + (error if np.ndim(allowed) else error.max(initial=0))
    rule.verify(stage.result)
    if isinstance(rule, NearlyBest):
        return np.where(rule.allowed.sum(axis=-1) > 1, np.inf, 0)
    return np.ptp(rule.value, axis=0) if isinstance(rule, OneOf) else np.zeros(())


def write_trace(
    folder: Path, recording: Recording, inputs: Sequence[Path] = (), overwrite: bool = False
) -> None:
    """Equal arrays share one file, so the index shows which stage feeds which."""
    files: dict[str, Array] = {}
    entries: dict[tuple, dict[str, Any]] = {}

    def entry(name: str, array: Array) -> dict[str, Any]:
        key = array.dtype.name, array.shape, hashlib.sha1(array.tobytes()).digest()
        if key not in entries:
            files[f"{name}.npy"] = array
            entries[key] = {"file": f"{name}.npy", "dtype": key[0], "shape": array.shape}
        return entries[key]

    def described(stage: Stage) -> dict[str, Any]:
        description: dict[str, Any] = {"name": stage.name, "operation": stage.operation}
        for group, arrays in ("arguments", stage.arguments), ("draws", stage.draws):
            prefix = f"{stage.name}.drawn_" if group == "draws" else f"{stage.name}."
            description[group] = {key: entry(prefix + key, array) for key, array in arrays.items()}
        description["result"] = entry(stage.name, stage.result)
        if stage.operation:
            description["tolerance"] = entry(f"{stage.name}.tolerance", _written_tolerance(stage))
        return description

    index = {
        "version": TRACE_VERSION,
        "method": recording.method,
        "parameters": {name: _in_json(value) for name, value in recording.parameters.items()},
        "stages": [described(stage) for stage in recording.stages],
    }
    check_outputs([folder / name for name in [*files, INDEX]], inputs, overwrite)
    for name, array in files.items():
        with atomic_write(folder / name) as file:
            np.save(file, array)
    with atomic_write(folder / INDEX) as file:  # last, so that a trace with an index is whole
        file.write(json.dumps(index, indent=1, allow_nan=False).encode())


def read_stages(folder: Path) -> Iterator[Stage]:
    """The stages that are operations, one at a time. Each is verified, so no port is blamed for
    a damaged trace."""
    if not (folder / INDEX).is_file():
        raise InputError(f"{folder}: has no {INDEX}; give a folder that `refimpl trace` wrote")

    def array(entry: Mapping[str, Any]) -> Array:
        return np.load(folder / Path(entry["file"]).name)

    try:
        index = loads((folder / INDEX).read_bytes())
        if index["version"] != TRACE_VERSION:
            raise ValueError(f"it has version {index['version']}")
        for entry in filter(lambda entry: entry["operation"], index["stages"]):
            arguments = {name: array(each) for name, each in entry["arguments"].items()}
            stage = Stage(entry["name"], entry["operation"], arguments, array(entry["result"]), {})
            with np.errstate(divide="raise"):
                tolerance(stage)
            yield stage
    except (
        ArithmeticError,
        AttributeError,
        EOFError,
        LookupError,
        Mismatch,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{folder}: is not a whole trace ({error}); write it again") from None


def _written_tolerance(stage: Stage) -> Array:
    try:
        return compact(np.asarray(tolerance(stage), float))
    except Mismatch as mismatch:
        raise InputError(
            f"with these settings, stage {stage.name} is not the operation of that name "
            f"({mismatch}), so there is no trace"
        ) from None


def _in_json(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
