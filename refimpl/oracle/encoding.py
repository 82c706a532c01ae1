"""Arrays in JSON or in binary, as the protocol and the vectors spell them.

>>> dumps(encode(np.array([[0.5, -np.inf]])))
'{"dtype":"float64","shape":[1,2],"data":[0.5,"-Infinity"]}'
"""

import json
import math
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from refimpl.arrays import Array
from refimpl.errors import InputError

VERSION = 1  # of the protocol and of the vectors
DTYPES = ["bool", "float16", "float32", "float64"]
DTYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
SPELLINGS = ["Infinity", "-Infinity", "NaN"]  # JSON has no such numbers

Read = Callable[[int], bytes]
"""Gives the next so many bytes of those that follow a line."""


def dumps(message: Any) -> str:
    return json.dumps(message, separators=(",", ":"), allow_nan=False)


def line_of(message: Any) -> bytes:
    return f"{dumps(message)}\n".encode()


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
    data: list[Any] = (array.astype(np.uint8) if array.dtype == bool else array).ravel().tolist()
    for index in np.flatnonzero(~np.isfinite(array)):
        data[index] = json.dumps(data[index])
    return {"dtype": array.dtype.name, "shape": list(array.shape), "data": data}


def encode_binary(value: Any) -> tuple[dict[str, Any], memoryview]:
    """An array's entry in the line, and its bytes, which follow the line."""
    array = np.asarray(value)
    flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).ravel()
    entry = {"dtype": array.dtype.name, "shape": list(array.shape), "bytes": flat.nbytes}
    return entry, flat.view(np.uint8).data


def decode(message: Any, read: Read | None = None) -> Array:
    """The array that a message spells. Nothing is guessed, rounded to an integer or wrapped."""
    keys = message.keys() if isinstance(message, dict) else set()
    if not ({"dtype", "shape"} <= keys and ("data" in keys or read and "bytes" in keys)):
        raise InputError(f"{reprlib.repr(message)} is no array; give dtype, shape and data")
    dtype, shape = message["dtype"], message["shape"]
    if dtype not in DTYPES:
        raise InputError(f"dtype {reprlib.repr(dtype)} is unknown; use one of {', '.join(DTYPES)}")
    if not (isinstance(shape, list) and len(shape) <= 8 and all(map(_is_size, shape))):
        raise InputError(f"shape {reprlib.repr(shape)} is not a list of sizes")
    if read and "data" not in keys:
        flat = _from_bytes(message["bytes"], math.prod(shape), dtype, read)
    else:
        flat = _from_list(message["data"], math.prod(shape), dtype)
    try:
        return flat.reshape(shape)
    except ValueError:
        raise InputError(f"shape {shape} is too large") from None


def encode_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: encode(value) for name, value in arguments.items()}


def decode_arguments(message: Mapping[str, Any], read: Read | None = None) -> dict[str, Any]:
    """Arrays with no axes become plain numbers."""
    arrays = {name: decode(value, read) for name, value in message.items()}
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def _from_bytes(stated: Any, count: int, dtype: str, read: Read) -> Array:
    little_endian = np.dtype(dtype).newbyteorder("<")
    if stated != (size := count * little_endian.itemsize):
        raise InputError(f"bytes is {reprlib.repr(stated)}, but {count} of {dtype} take {size}")
    data = read(size)
    if dtype == "bool" and data.translate(None, b"\0\1"):
        raise InputError("a bool is neither 0 nor 1")
    return np.frombuffer(data, little_endian)


def _from_list(data: Any, count: int, dtype: str) -> Array:
    if not isinstance(data, list) or len(data) != count:
        raise InputError(f"data is not a flat list of {count} values, as the shape needs")
    # Plain numbers of the right kind need no closer look, and a large array has only those.
    plain = {int, float} if dtype.startswith("float") else {int}
    suspects = data
    if data and set(map(type, data)) <= plain:
        suspects = [min(data), max(data)]
    for value in suspects:
        if not _fits(value, dtype):
            raise InputError(
                f"{reprlib.repr(value)} is no {dtype}; only floats may be one of {SPELLINGS}"
            )
    try:
        with np.errstate(over="raise"):
            return np.array(data, object).astype(dtype)
    except (ArithmeticError, ValueError):
        raise InputError(f"the data are too large for {dtype}") from None


def _is_size(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**31


def _fits(value: Any, dtype: str) -> bool:
    if dtype.startswith("float"):
        return type(value) in (int, float) or value in SPELLINGS
    if dtype == "bool":
        return value in (0, 1)
    whole = type(value) is int or type(value) is float and value.is_integer()
    return whole and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max
