"""Read photographs as arrays, whichever way they were saved, and write arrays as pictures."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.files.images.decoding import read_picture
from refimpl.files.output import atomic_write
from refimpl.files.reading import PathLike


def read_image(path: PathLike) -> Array:
    """Upright pixels, (H, W) or (H, W, 3): uint8, uint16, or float32 in [0, 1].

    Transparent parts are composited on white.
    """
    picture = read_picture(path)
    if picture.palette is not None:
        colours = _on_white(picture.palette[None, :, :3], picture.palette[None, :, 3])[0]
        return (colours[:, 0] if (colours == colours[:, :1]).all() else colours)[picture.samples]
    pixels = _standard_type(picture.samples, path)
    return pixels if picture.alpha is None else _on_white(pixels, picture.alpha)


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


def _standard_type(pixels: Array, path: PathLike) -> Array:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype == bool:
        return np.where(pixels, np.uint8(255), np.uint8(0))
    low, high = pixels.min(), pixels.max()
    if pixels.dtype.kind == "f":
        if low >= -1e-6 and high <= 1 + 1e-6:  # rounding may overshoot
            return pixels.clip(0, 1)
    elif low >= 0 and high <= 65535:
        return pixels.astype(np.uint16, copy=False)
    raise InputError(
        f"{path}: its values run from {low:g} to {high:g}, so their scale is unknown; "
        "save it with 8 or 16 unsigned bits, or as floats in [0, 1] without NaN"
    )


def _on_white(pixels: Array, alpha: Array) -> Array:
    white = np.iinfo(pixels.dtype).max
    result = np.empty_like(pixels)
    for row, (colour, opacity) in enumerate(zip(pixels, alpha)):  # whole, floats would be bulky
        result[row] = np.rint(white - (white - colour).T * (opacity / white)).T
    return result
