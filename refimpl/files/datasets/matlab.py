"""One variable of a MATLAB `.mat` file, through SciPy."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from scipy.io import loadmat, savemat, whosmat
from scipy.io.matlab import matfile_version

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.files.output import atomic_write
from refimpl.files.reading import PathLike, reading

MAX_NUMBERS = 490_000_000  # the hierarchy of the largest image; as floats, MATLAB's 2 GB


def is_mat(path: PathLike) -> bool:
    """Whether the suffix is `.mat`."""
    return Path(path).suffix.lower() == ".mat"


def variable_names(path: PathLike) -> set[str]:
    """What the file holds, from its headers."""
    with _opened(path) as file:
        return {name for name, _, _ in whosmat(file)}


def read_variable(path: PathLike, name: str) -> Any:
    """As `scipy.io.loadmat` gives it, which may crash on a damaged file that is not compressed."""
    with _opened(path) as file:
        shapes = {found: shape for found, shape, _ in whosmat(file)}
        if name not in shapes:
            raise InputError(f"has no variable {name!r}; give a file that holds it")
        if math.prod(shapes[name]) > MAX_NUMBERS:
            raise InputError(f"is past the limit of {MAX_NUMBERS:,} numbers; use a smaller image")
        return loadmat(file, variable_names=[name])[name]


def write_variable(path: PathLike, name: str, array: Array) -> None:
    """Write a compressed file atomically."""
    if array.size > MAX_NUMBERS:
        raise InputError(f"{path}: is past the limit of {MAX_NUMBERS:,} numbers; shrink the image")
    with atomic_write(path) as file:
        savemat(file, {name: array}, do_compression=True)
        file.seek(0)  # SciPy stamps the time here, and one seed should give one file
        file.write(b"MATLAB 5.0 MAT-file".ljust(116))


@contextmanager
def _opened(path: PathLike) -> Iterator[BinaryIO]:
    cure = "save it again with save -v7"
    with reading(path, "a MATLAB file", cure) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what SciPy cannot read, the caller refuses by its form
        if matfile_version(file)[0] == 2:
            raise InputError(f"is of MATLAB 7.3, which SciPy does not read; {cure}")
        yield file
