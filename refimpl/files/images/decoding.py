"""Choose a decoder by a file's first bytes. Pillow gets only what it decodes exactly."""

import warnings
from typing import BinaryIO

import numpy as np

from refimpl.errors import InputError
from refimpl.files.images import pillow, tiff
from refimpl.files.images.picture import Picture, check_shape, upright
from refimpl.files.reading import PathLike, reading

_TIFF_STARTS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"  # the last two are BigTIFF
_NPY_START = b"\x93NUMPY"


def read_picture(path: PathLike) -> Picture:
    """Refuses files that are damaged, hold several images, or are past the limits."""
    cure = "copy it afresh, or save it again as PNG or TIFF"
    with reading(path, "a readable image", cure) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow's, about odd metadata and its own pixel limit
        picture = _decode(file)
        if picture.samples.dtype.kind not in "biuf":
            raise InputError(f"holds {picture.samples.dtype.name} values; save integers or floats")
        return picture


def _decode(file: BinaryIO) -> Picture:
    start = file.read(len(_NPY_START))
    file.seek(0)
    if not start:
        raise InputError("is empty; copy it afresh")
    if start == _NPY_START:
        return _decode_npy(file)
    if start.startswith(_TIFF_STARTS):
        return tiff.decode(file)
    return pillow.decode(file)


def _decode_npy(file: BinaryIO) -> Picture:
    if b"'|O'" in file.readline():  # the header's name for the type of pickled objects
        raise InputError("holds Python objects; save one array of numbers")
    array = np.load(file.name, mmap_mode="r")  # mapped, so that its size is checked first
    if array.ndim > 2 and array.squeeze().ndim >= 2:
        array = array.squeeze()
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(f"has shape {array.shape}; save each image as (H, W) or (H, W, C)")
    check_shape(array.shape)
    return Picture(upright(np.array(array), 1), "NPY")
