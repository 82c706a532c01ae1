"""Arrays in JSON, as the protocol and the vectors spell them.

>>> dumps(encode(np.array([[0.5, -np.inf]])))
'{"dtype":"float64","shape":[1,2],"data":[0.5,"-Infinity"]}'
"""

import json
import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.errors import InputError

VERSION = 1  # of the protocol and of the vectors
DTYPES = ["bool", "float16", "float32", "float64"]
DTYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
SPELLINGS = ["Infinity", "-Infinity", "NaN"]  # JSON has no such numbers


def dumps(message: Any) -> str:
    return json.dumps(message, separators=(",", ":"), allow_nan=False)


def loads(line: bytes | str) -> dict[str, Any]:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise InputError(f"{line[:80]!r} is not a JSON object")
    return message


def encode(value: Any) -> dict[str, Any]:
    array = np.asarray(value)
    data = (array.astype(np.uint8) if array.dtype == bool else array).ravel().tolist()
    data = [x if math.isfinite(x) else json.dumps(x) for x in data]
    return {"dtype": array.dtype.name, "shape": list(array.shape), "data": data}


def decode(message: Any) -> Array:
    """The array that a message spells. Nothing is guessed, rounded to an integer or wrapped."""
    if not (isinstance(message, dict) and {"dtype", "shape", "data"} <= message.keys()):
        raise InputError(f"{reprlib.repr(message)} is no array; give dtype, shape and data")
    dtype, shape, data = message["dtype"], message["shape"], message["data"]
    if dtype not in DTYPES:
        raise InputError(f"dtype {reprlib.repr(dtype)} is unknown; use one of {', '.join(DTYPES)}")
    if not (isinstance(shape, list) and len(shape) <= 8 and all(map(_is_size, shape))):
        raise InputError(f"shape {reprlib.repr(shape)} is not a list of sizes")
    if not isinstance(data, list) or len(data) != math.prod(shape):
        raise InputError(f"data is not a flat list of {math.prod(shape)} values, for shape {shape}")
    for value in data:
        if not _fits(value, dtype):
            raise InputError(
                f"{reprlib.repr(value)} is no {dtype}; only floats may be one of {SPELLINGS}"
            )
    try:
        with np.errstate(over="raise"):
            return np.array(data, object).astype(dtype).reshape(shape)
    except (ArithmeticError, ValueError):
        raise InputError(f"the data or their shape are too large for {dtype}") from None


def encode_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: encode(value) for name, value in arguments.items()}


def decode_arguments(message: Mapping[str, Any]) -> dict[str, Any]:
    """Arrays with no axes become plain numbers."""
    arrays = {name: decode(value) for name, value in message.items()}
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def _is_size(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**31


def _fits(value: Any, dtype: str) -> bool:
    if dtype.startswith("float"):
        return type(value) in (int, float) or value in SPELLINGS
    if dtype == "bool":
        return value in (0, 1)
    whole = type(value) is int or type(value) is float and value.is_integer()
    return whole and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max
