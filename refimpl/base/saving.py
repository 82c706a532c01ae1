"""What a model has learned is a nest of frozen dataclasses. This flattens one to named arrays."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from scipy import sparse

from refimpl.arrays import Array

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def flatten(value: Any, name: str) -> dict[str, Array]:
    """Arrays named by their path, such as `learned.trees.3.children`."""
    if value is None:
        return {}
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, list):
        parts = {"count": len(value)} | {str(index): item for index, item in enumerate(value)}
    elif isinstance(value, sparse.csr_array):
        parts = {part: getattr(value, part) for part in _SPARSE_PARTS}
    else:
        return {name: np.asarray(value)}
    return {k: v for key, part in parts.items() for k, v in flatten(part, f"{name}.{key}").items()}


def rebuild(kind: Any, name: str, arrays: Mapping[str, Array]) -> Any:
    """The value of type `kind` that `flatten` stored under `name`."""
    if get_origin(kind) in (Union, UnionType):
        (present,) = set(get_args(kind)) - {NoneType}
        stored = any(key == name or key.startswith(f"{name}.") for key in arrays)
        return rebuild(present, name, arrays) if stored else None
    if get_origin(kind) is list:
        count = int(arrays[f"{name}.count"])
        return [rebuild(get_args(kind)[0], f"{name}.{index}", arrays) for index in range(count)]
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(*(rebuild(hints[f.name], f"{name}.{f.name}", arrays) for f in fields(kind)))
    if kind is sparse.csr_array:
        *parts, shape = (arrays[f"{name}.{part}"] for part in _SPARSE_PARTS)
        matrix = sparse.csr_array(tuple(parts), shape=tuple(shape))
        matrix.check_format()
        return matrix
    return kind(arrays[name]) if kind in (bool, int, float, str) else arrays[name]
