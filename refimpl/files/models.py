"""Model files: one compressed `.npz` with a JSON header and plain arrays, and never a pickle."""

import json
import math
import zipfile
from typing import Any

import numpy as np
from numpy.lib import format as npy

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.files.output import atomic_write
from refimpl.files.reading import PathLike, reading

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 4_000_000_000
"""The most that a model's arrays may take in memory."""

_HEADER = "refimpl.json"
_MAX_HEADER_BYTES = 10_000_000


def write_model(path: PathLike, header: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Write exactly `path`, atomically. The same model always gives the same bytes."""
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(array), (1, 0), allow_pickle=False)
        # With the checksums in the header too, a member from elsewhere cannot pass for ours.
        checksums = {name: archive.getinfo(f"{name}.npy").CRC for name in arrays}
        contents = {"version": FORMAT_VERSION, "arrays": checksums, "header": header}
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(contents).encode())
        _check_size(archive, f"{path}: ")


def read_model(path: PathLike) -> tuple[int, dict[str, Any], dict[str, Array]]:
    """The format's version, the header and the arrays. Every checksum is verified."""
    with (
        reading(path, "a refimpl model", "copy it afresh, or train it again") as file,
        zipfile.ZipFile(file) as archive,
    ):
        _check_size(archive)
        with _open_member(archive, _HEADER) as member:
            contents = json.loads(member.read(_MAX_HEADER_BYTES))
        if contents["version"] > FORMAT_VERSION:
            raise InputError(
                f"has model format {contents['version']}, newer than the {FORMAT_VERSION} "
                "that this refimpl reads; upgrade refimpl"
            )
        if contents["version"] < 1 or not isinstance(contents["header"], dict):
            raise ValueError("not a header that refimpl wrote")
        arrays = {
            name: _read_array(archive, f"{name}.npy", checksum)
            for name, checksum in contents["arrays"].items()
        }
        return contents["version"], contents["header"], arrays


def _check_size(archive: zipfile.ZipFile, prefix: str = "") -> None:
    """The archive's index has the sizes, and `zipfile` never returns more than they say."""
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_MODEL_BYTES:
        raise InputError(
            f"{prefix}the model holds {size:,} bytes, past the limit of {MAX_MODEL_BYTES:,}; "
            "train one with fewer trees or larger leaves"
        )


def _open_member(archive: zipfile.ZipFile, name: str) -> Any:
    # Only for these two methods does `zipfile` inflate no more than it is asked for.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unexpected compression")
    return archive.open(name)


def _read_array(archive: zipfile.ZipFile, name: str, checksum: int) -> Array:
    if checksum != archive.getinfo(name).CRC:
        raise ValueError("not the array that was saved")
    with _open_member(archive, name) as member:
        npy.read_magic(member)
        shape, _, dtype = npy.read_array_header_1_0(member)
        # If the array ends where the member does, reading it reaches the checksum.
        if member.tell() + math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size:
            raise ValueError("the shape does not fit the data")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)
