"""Contour maps, region hierarchies and their ground truth, in the forms that BSDS500 uses."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.io import savemat

from refimpl.arrays import Array, Bools, Floats, Ints
from refimpl.errors import MAX_PIXELS, InputError
from refimpl.files.datasets.matlab import MAX_MAT_BYTES, read_variable
from refimpl.files.images import read_image
from refimpl.files.output import atomic_write
from refimpl.files.reading import PathLike


def read_boundaries(path: PathLike) -> list[Bools]:
    """One (H, W) map for each annotator, from a `.mat`; or one from a picture of lines."""
    if not is_mat(path):
        return [_drawn_lines(path)]
    return [boundaries != 0 for boundaries in _annotations(path, "Boundaries")]


def read_segmentations(path: PathLike) -> list[Ints]:
    """One (H, W) array of region ids for each annotator, from a `.mat`."""
    return [regions.astype(np.int64) for regions in _annotations(path, "Segmentation")]


def read_contour_map(path: PathLike, invert: bool = False) -> Floats:
    """(H, W) strengths in [0, 1], from a picture with bright edges or a `.mat` with `ucm2`.

    `invert` is for pictures with dark edges on white, which are otherwise refused.
    """
    if is_mat(path):
        return read_ucm2(path)[2::2, 2::2]
    grey = _read_grey(path)
    white = 1 if grey.dtype.kind == "f" else np.iinfo(grey.dtype).max
    strength = (white - grey if invert else grey).astype(float) / white
    typical = np.median(strength)
    if typical > 0.5 and strength.mean() <= typical:  # a bright ground, and a tail of dark
        if invert:
            raise InputError(f"{path}: has bright edges on black already; leave out --invert")
        raise InputError(f"{path}: has dark edges on white; pass --invert")
    return strength


def read_ucm2(path: PathLike) -> Floats:
    """A hierarchy as (2H + 1, 2W + 1) strengths in [0, 1], with pixels at odd rows and columns."""
    ucm2 = read_variable(path, "ucm2")
    if not (_is_map(ucm2) and all(side % 2 and side > 1 for side in ucm2.shape)):
        raise InputError(f"{path}: ucm2 has the wrong form; save a (2H + 1, 2W + 1) array")
    if ucm2[1::2, 1::2].size > MAX_PIXELS:
        raise InputError(f"{path}: is past the limit of {MAX_PIXELS:,} pixels; shrink the image")
    if ucm2.min() < 0 or ucm2.max() > 1:
        raise InputError(f"{path}: ucm2 has values outside [0, 1]; divide it by its maximum")
    return ucm2.astype(float, order="C")


def write_ucm2(path: PathLike, ucm2: Floats) -> None:
    """Write a compressed `.mat` atomically."""
    if ucm2.nbytes > MAX_MAT_BYTES - 1000:
        raise InputError(f"{path}: the hierarchy is too large for a .mat file; shrink the image")
    with atomic_write(path) as file:
        savemat(file, {"ucm2": ucm2}, do_compression=True)
        file.seek(0)  # SciPy stamps the time here, and one seed should give one file
        file.write(b"MATLAB 5.0 MAT-file".ljust(116))


def is_mat(path: PathLike) -> bool:
    """Whether the suffix is `.mat`."""
    return Path(path).suffix.lower() == ".mat"


def _annotations(path: PathLike, field: str) -> list[Array]:
    cell = read_variable(path, "groundTruth")
    entries = cell if isinstance(cell, list) else []
    structs = [entry[0] if isinstance(entry, list) and entry else entry for entry in entries]
    maps: list[Any] = [entry.get(field) if isinstance(entry, dict) else None for entry in structs]
    if not (all(map(_is_map, maps)) and len({each.shape for each in maps}) == 1):
        raise InputError(
            f"{path}: groundTruth has the wrong form; save a cell of structs, "
            f"each with a {field} array of the image's size"
        )
    return [np.ascontiguousarray(each) for each in maps]


def _is_map(value: Any) -> bool:
    is_matrix = isinstance(value, np.ndarray) and value.ndim == 2 and value.size > 0
    return is_matrix and bool(value.min() >= -(2**31) and value.max() <= 2**32)  # NaN fails


def _read_grey(path: PathLike) -> Array:
    pixels = read_image(path)
    if pixels.ndim == 3 and (pixels != pixels[..., :1]).any():
        raise InputError(f"{path}: is in colour; give a grey contour map")
    return pixels[..., 0] if pixels.ndim == 3 else pixels


def _drawn_lines(path: PathLike) -> Bools:
    """The rarer of a picture's two colours, so lines may be white on black or black on white."""
    pixels = np.atleast_3d(read_image(path))
    unlike_corner = (pixels != pixels[0, 0]).any(axis=2)
    others = pixels[unlike_corner]
    if (others != others[:1]).any():
        raise InputError(f"{path}: has more than two colours; give boundaries in black and white")
    lines = ~unlike_corner if unlike_corner.mean() > 0.5 else unlike_corner
    widest = max(7, max(lines.shape) // 50)
    if ndimage.minimum_filter(lines, widest).sum() > lines.sum() / 4:
        raise InputError(f"{path}: shows filled regions; give their boundaries as thin lines")
    return lines
