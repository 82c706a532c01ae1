"""Read numbers, cells and structs from a MATLAB 5 to 7 `.mat` file.

`scipy.io.loadmat` trusts the type codes and sizes in a file, so one damaged byte can crash the
interpreter or exhaust memory. This reader checks both, and covers what BSDS files hold.

After a 128-byte header, a file is a sequence of elements: a type, a size, then the data.
"""

import math
import os
import struct
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from refimpl.errors import InputError
from refimpl.files.reading import PathLike, reading

MAX_MAT_BYTES = 2_000_000_000
_MAX_ELEMENTS = 10_000  # in one cell or struct

_NUMBERS = dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4"], 1))
_NUMBERS |= {9: "f8", 12: "i8", 13: "u8"}
_MATRIX, _COMPRESSED = 14, 15
_CELL, _STRUCT, _NUMERIC, _COMPLEX = 1, 2, range(6, 16), 0x800
_TOO_LARGE = f"holds more than the limit of {MAX_MAT_BYTES:,} bytes; use a smaller image"


def read_variable(path: PathLike, name: str) -> Any:
    """Numbers come as an array, a cell as a list, structs as a list of dicts, the rest as None."""
    with reading(path, "a MATLAB 5 to 7 file", "save it again with save -v7") as file:
        if os.path.getsize(path) > MAX_MAT_BYTES:
            raise InputError(_TOO_LARGE)
        if file.read(128)[124:] != b"\x00\x01IM":
            raise ValueError("not version 5, little-endian")
        for matrix in _variables(memoryview(file.read())):
            if _name(matrix) == name:
                return _value(matrix)
        raise InputError(f"has no variable {name!r}; give a file that holds it")


def _variables(data: memoryview) -> Iterator[memoryview]:
    """The body of each variable. Sizes are checked before anything is inflated."""
    elements = list(_elements(data))
    sizes = [
        8 + struct.unpack("<II", zlib.decompressobj().decompress(body[:4096], 8))[1]
        if kind == _COMPRESSED
        else len(body)
        for kind, body in elements
    ]
    if sum(sizes) > MAX_MAT_BYTES:
        raise InputError(_TOO_LARGE)
    for (kind, body), size in zip(elements, sizes):
        if kind == _COMPRESSED:
            inflater = zlib.decompressobj()
            [(kind, body)] = _elements(memoryview(inflater.decompress(body, size + 1)))
            if not inflater.eof:  # the checksum is at the end
                raise ValueError("the compressed data does not end where it should")
        if kind != _MATRIX:
            raise ValueError("a variable must be a matrix")
        yield body


def _elements(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The type and the data of each element."""
    for _ in range(_MAX_ELEMENTS):
        if not data:
            return
        kind, size = struct.unpack_from("<II", data)
        start, end = 8, 8 + (size if kind == _COMPRESSED else size + -size % 8)
        if kind >> 16:  # up to four bytes of data share eight with their type and size
            kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if not 1 <= kind <= 18 or start + size > min(end, len(data)):
            raise ValueError("an element has no known type, or overruns its parent")
        yield kind, data[start : start + size]
        data = data[end:]
    raise InputError(f"has an array past the limit of {_MAX_ELEMENTS:,} cells; save fewer")


def _name(matrix: memoryview) -> str:
    _flags, _shape, (_, name) = islice(_elements(matrix), 3)
    return bytes(name).decode("latin-1")


def _value(matrix: memoryview) -> Any:
    if not matrix:
        return None
    (_, flag_bytes), (_, shape_bytes), _, *parts = _elements(matrix)
    flags, shape = struct.unpack_from("<I", flag_bytes)[0], np.frombuffer(shape_bytes, "<u4")
    array_class, count = flags & 0xFF, math.prod(shape.tolist())
    if array_class in _NUMERIC and not flags & _COMPLEX:
        [(kind, body)] = parts
        return np.frombuffer(body, "<" + _NUMBERS[kind]).reshape(shape, order="F")
    if array_class == _CELL:
        return _values(parts, count)
    if array_class == _STRUCT:
        (_, width), (_, names), *parts = parts
        fields = np.frombuffer(names, f"S{struct.unpack('<I', width)[0]}").astype(str).tolist()
        values = _values(parts, count * len(fields))
        return [dict(zip(fields, row)) for row in zip(*[iter(values)] * len(fields))]
    return None


def _values(parts: list[tuple[int, memoryview]], count: int) -> list[Any]:
    if len(parts) != count or any(kind != _MATRIX for kind, _ in parts):
        raise ValueError("a cell or struct does not hold what its shape says")
    return [_value(body) for _, body in parts]
