"""Decode a picture file into its stored samples, upright and at full depth.

Photographs and masks both start here. This is the module that knows Pillow's traps.
"""

import sys
import warnings
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps

from refimpl.arrays import Array
from refimpl.errors import MAX_PIXELS, InputError
from refimpl.files.reading import PathLike, reading

_FORMATS = "PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000"
_TOO_LARGE = f"has more pixels than the limit of {MAX_PIXELS:,}; shrink it or cut it into tiles"
_SUBFILE_TYPE, _BITS_PER_SAMPLE, _PLANAR = 254, 258, 284  # TIFF tags
_OTHER_BYTE = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


@dataclass(frozen=True)
class Picture:
    """`samples` is (H, W) or (H, W, 3). With a (256, 4) RGBA `palette`, it holds indices.

    `alpha` is (H, W), of the samples' type, or None if the picture is opaque or has a palette.
    """

    samples: Array
    alpha: Array | None
    palette: Array | None
    is_jpeg: bool


def read_picture(path: PathLike) -> Picture:
    """Refuses files that are damaged, have several pages, or are past `MAX_PIXELS`."""
    cure = "save it again as PNG, JPEG or TIFF"
    with reading(path, "a readable image", cure) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow's, about odd metadata and its own pixel limit
        image = _open(file)
        _require_one_page(image)
        is_jpeg = image.format in ("JPEG", "MPO")
        if image.mode in ("RGB", "RGBA") and _has_16_bits(image):
            return Picture(*_split_alpha(_deep_samples(file, image)), None, is_jpeg)
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "F") and image.mode[0] != "I":
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        samples, alpha = _split_alpha(np.array(image))
        if "transparency" in image.info and image.mode in ("L", "RGB"):  # one colour is marked
            _, alpha = _split_alpha(np.asarray(image.convert("RGBA")))
        return Picture(samples, alpha, _palette(image) if image.mode == "P" else None, is_jpeg)


def _open(file: BinaryIO) -> Any:
    """Read the header. Given a path instead of a file, Pillow scrambles rotated TIFFs."""
    try:
        image = Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    if image.width * image.height > MAX_PIXELS:
        raise InputError(_TOO_LARGE)
    return image


def _require_one_page(image: Any) -> None:
    """A preview, in a phone's JPEG or in a TIFF, is not a page."""
    frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    for frame in range(1, frames):
        if image.format == "TIFF":
            image.seek(frame)
        if image.format != "TIFF" or not image.tag_v2.get(_SUBFILE_TYPE, 0) & 1:
            raise InputError(f"has {frames} pages or frames; save each as a file of its own")
    image.seek(0)


def _split_alpha(samples: Array) -> tuple[Array, Array | None]:
    if samples.ndim == 2 or samples.shape[2] == 3:
        return samples, None
    colour = samples[..., 0] if samples.shape[2] == 2 else samples[..., :3]
    alpha = samples[..., -1]
    return np.ascontiguousarray(colour), alpha if alpha.min() < np.iinfo(alpha.dtype).max else None


def _palette(image: Image.Image) -> Array:
    """Converting a strip of every index covers each way of storing a palette's transparency."""
    strip = image.crop((0, 0, 256, 1))
    strip.frombytes(bytes(range(256)))
    return np.array(strip.convert("RGBA"))[0]


def _has_16_bits(image: Any) -> bool:
    if image.format == "TIFF":
        return 16 in image.tag_v2.get(_BITS_PER_SAMPLE, ())
    return image.format == "PNG" and ";16" in _layout(image.tile[0])


def _deep_samples(file: BinaryIO, image: Any) -> Array:
    """Pillow keeps the high byte of 16-bit colour. Told the wrong byte order, it keeps the low."""
    if image.format == "TIFF" and image.tag_v2.get(_PLANAR) == 2:
        raise InputError("stores 16-bit colour in separate planes; save it interleaved, or as PNG")
    layout = _layout(image.tile[0])
    if layout == "LA;16B":  # four bytes a pixel, which pass unchanged as 8-bit RGBA
        return _decode_as(file, "RGBA").view(">u2").astype(np.uint16)
    low = _decode_as(file, layout[:-1] + _OTHER_BYTE[layout[-1]])
    return _decode_as(file, layout).astype(np.uint16) << 8 | low


def _layout(tile: Any) -> str:
    """Pillow's name for the stored bytes of a pixel, such as "RGB;16B"."""
    return tile[3] if isinstance(tile[3], str) else tile[3][0]


def _decode_as(file: BinaryIO, layout: str) -> Array:
    image = _open(file)
    for number, tile in enumerate(image.tile):
        arguments = layout if isinstance(tile[3], str) else (layout, *tile[3][1:])
        image.tile[number] = getattr(tile, "_make", tuple)((*tile[:3], arguments))
    ImageOps.exif_transpose(image, in_place=True)
    return np.array(image)
