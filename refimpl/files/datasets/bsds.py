"""Contour maps, region hierarchies and their ground truth, in the forms that BSDS500 uses."""

from typing import Any

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Bools, Floats, Ints
from refimpl.errors import InputError, setting
from refimpl.files.datasets.matlab import is_mat, read_variable, variable_names, write_variable
from refimpl.files.images import read_image
from refimpl.files.masks.stored import read_region_ids
from refimpl.files.reading import PathLike
from refimpl.imaging.colour import has_white


def read_boundaries(path: PathLike) -> list[Bools]:
    """One (H, W) map for each annotator, from a `.mat`; or one from a picture of lines."""
    if not is_mat(path):
        return [_drawn_lines(path)]
    return [boundaries != 0 for boundaries in _annotations(path, "Boundaries")]


def read_segmentations(path: PathLike) -> list[Ints]:
    """One (H, W) array of region ids for each annotator, from a `.mat`; or one from a picture."""
    if not is_mat(path):
        return [read_region_ids(path)]
    return [regions.astype(np.int64) for regions in _annotations(path, "Segmentation")]


def read_contour_map(path: PathLike, invert: bool = False) -> Floats:
    """(H, W) strengths in [0, 1], from a picture with bright edges or a `.mat` with `ucm2`.

    `invert` is for pictures with dark edges on white, which are otherwise refused.
    """
    if is_mat(path):
        return read_ucm2(path)[2::2, 2::2]
    grey = _read_grey(path)
    white = _white(grey, path)
    strength = (white - grey if invert else grey).astype(float).clip(0, white) / white
    typical = np.median(strength)
    if typical > 0.5 and strength.mean() <= typical:  # a bright ground, and a tail of dark
        cause = "bright edges on black; leave out" if invert else "dark edges on white; pass"
        raise InputError(f"{path}: has {cause} {setting('invert', True)}")
    return strength


def holds_segs(path: PathLike) -> bool:
    """Whether a prediction is a `.mat` with a cell of segmentations, and no hierarchy."""
    return is_mat(path) and {"segs", "ucm2"} & variable_names(path) == {"segs"}


def read_segs(path: PathLike) -> list[Ints]:
    """(H, W) region ids for each setting of a method, from `segs`; or one from a label image."""
    if not is_mat(path):
        return [read_region_ids(path)]
    maps = _cells(read_variable(path, "segs"))
    if not _are_alike(maps) or any((each % 1).any() for each in maps):
        raise InputError(f"{path}: segs has the wrong form; save a cell of (H, W) region ids")
    return [each.astype(np.int64, order="C") for each in maps]


def read_ucm2(path: PathLike) -> Floats:
    """A hierarchy as (2H + 1, 2W + 1) strengths in [0, 1], with pixels at odd rows and columns."""
    ucm2 = read_variable(path, "ucm2")
    if not (_is_map(ucm2) and all(side % 2 and side > 1 for side in ucm2.shape)):
        raise InputError(f"{path}: ucm2 has the wrong form; save a (2H + 1, 2W + 1) array")
    if ucm2.min() < 0 or ucm2.max() > 1:
        raise InputError(f"{path}: ucm2 has values outside [0, 1]; divide it by its maximum")
    return ucm2.astype(float, order="C")


def write_ucm2(path: PathLike, ucm2: Floats) -> None:
    """Write a compressed `.mat` atomically."""
    write_variable(path, "ucm2", ucm2)


def _annotations(path: PathLike, field: str) -> list[Array]:
    truth = read_variable(path, "groundTruth")
    structs = [each for each in _cells(truth) or [truth] if isinstance(each, np.ndarray)]
    has_field = all(field in (each.dtype.names or ()) for each in structs)
    maps = [array for each in structs for array in each[field].flat] if has_field else []
    if not _are_alike(maps):
        raise InputError(
            f"{path}: groundTruth has the wrong form; save a cell of structs, "
            f"each with a {field} array of the image's size"
        )
    return [np.ascontiguousarray(each) for each in maps]


def _cells(value: Any) -> list[Any]:
    return list(value.flat) if isinstance(value, np.ndarray) and value.dtype == object else []


def _are_alike(maps: list[Any]) -> bool:
    return all(map(_is_map, maps)) and len({each.shape for each in maps}) == 1


def _is_map(value: Any) -> bool:
    is_matrix = isinstance(value, np.ndarray) and value.ndim == 2 and value.size > 0
    if not (is_matrix and value.dtype.kind in "biuf"):
        return False
    return bool(value.min() >= -(2**31) and value.max() <= 2**32)  # NaN fails


def _read_grey(path: PathLike) -> Array:
    pixels = read_image(path)
    if pixels.ndim == 3 and (pixels != pixels[..., :1]).any():
        raise InputError(f"{path}: is in colour; give a grey contour map")
    return pixels[..., 0] if pixels.ndim == 3 else pixels


def _white(grey: Array, path: PathLike) -> int:
    """The value of the strongest possible edge. In a map of only 0 and 1, it is 1."""
    low, high = grey.min(), grey.max()
    if grey.dtype.kind == "f" and has_white(grey) or 0 <= low <= high <= 1:
        return 1
    if grey.dtype == np.uint8 or grey.dtype == np.uint16 and high > 255:
        return np.iinfo(grey.dtype).max
    raise InputError(
        f"{path}: has {grey.dtype.name} values from {low:g} to {high:g}, so full strength is "
        "unknown; save 0 to 255 in 8 bits, 0 to 65535 in 16, or floats in [0, 1]"
    )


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
