"""Read images as arrays, whichever way they were saved, and write arrays as pictures."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.files.images.decoding import read_picture
from refimpl.files.images.picture import Picture
from refimpl.files.output import atomic_write
from refimpl.files.reading import PathLike
from refimpl.imaging.colour import as_floats, has_white, on_white


def read_image(path: PathLike) -> Array:
    """Upright pixels, (H, W) or (H, W, C), with every band and the numbers that the file stores.

    A palette is looked up, and transparent parts are laid over white. So four channels are always
    four bands, and never RGBA.
    """
    picture = read_picture(path)
    if picture.palette is not None:
        colours = _composited(picture.palette[None, :, :3], picture.palette[None, :, 3])[0]
        return (colours[:, 0] if (colours == colours[:, :1]).all() else colours)[picture.samples]
    pixels, alpha = _widened(picture), picture.alpha
    if pixels.dtype.kind == "f" and not np.isfinite([pixels.min(), pixels.max()]).all():
        raise InputError(f"{path}: holds NaN or infinity; fill those pixels with a number")
    if alpha is None:
        return pixels
    if picture.format == "TIFF" and not _is_opacity(alpha, pixels):
        return np.dstack([pixels, alpha])
    return _composited(pixels, alpha)


def write_image(path: PathLike, array: Array) -> None:
    """Write (H, W) or (H, W, 3) pixels atomically, in the format that the suffix names.

    uint8, bool and grey uint16 are stored as they are; floats in [0, 1] become 8-bit.
    """
    if array.dtype.kind == "f":
        array = np.rint(255 * array.clip(0, 1)).astype(np.uint8)
    save_picture(path, Image.fromarray(array))


def save_picture(path: PathLike, image: Image.Image) -> None:
    """Write a Pillow image atomically, in the format that the suffix names."""
    file_format = Image.registered_extensions().get(Path(path).suffix.lower())
    if file_format not in Image.SAVE:
        raise InputError(f"{path}: its suffix names no image format; end it with .png")
    with atomic_write(path) as file:
        image.save(file, file_format)


def require_same_size(path: PathLike, array: Any, other_path: PathLike, other: Any) -> None:
    """Refuse an image and its mask, or a prediction and its truth, if their `shape`s differ."""
    if array.shape[:2] != other.shape[:2]:
        raise InputError(
            f"{path} is {array.shape[1]} x {array.shape[0]} pixels but {other_path} is "
            f"{other.shape[1]} x {other.shape[0]}; save both at one size"
        )


def _widened(picture: Picture) -> Array:
    """No type of array has 1, 2 or 4 bits, so such grey becomes the 8-bit grey that it shows."""
    if picture.samples.dtype == bool:
        return np.where(picture.samples, np.uint8(255), np.uint8(0))
    if picture.white and picture.format != "PNM":
        return picture.samples * np.uint8(255 // picture.white)
    return picture.samples


def _is_opacity(alpha: Array, pixels: Array) -> bool:
    """GDAL and tifffile label any fourth band as alpha. A real one is mostly opaque, or clear."""
    if not (has_white(alpha) and has_white(pixels)):
        return False
    return bool(2 * np.count_nonzero(as_floats(alpha) == 1) > np.count_nonzero(alpha))


def _composited(pixels: Array, alpha: Array) -> Array:
    white = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
    result = np.atleast_3d(pixels).copy()
    for row in np.flatnonzero(alpha.min(axis=1) < white):  # all at once, floats would be bulky
        laid = white * on_white(np.column_stack([result[row], alpha[row]]) / white)
        result[row] = laid if white == 1 else np.rint(laid)
    return result.reshape(pixels.shape)
