"""Decode with Pillow, and get back the stored numbers wherever it would show others."""

import os
import re
import struct
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError

from refimpl.arrays import Array
from refimpl.errors import InputError
from refimpl.files.images.picture import (
    ORIENTATION_TAG,
    TOO_LARGE,
    Picture,
    check_shape,
    split_alpha,
    upright,
)

_FORMATS = "PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "JPEG2000"
_LOSSY = {"JPEG": "JPEG", "MPO": "JPEG", "JPEG2000": "JPEG 2000"}  # the last may hide its losses
_PNG_WHITES = {"L;2": 3, "L;4": 15}  # Pillow multiplies such samples up to 255


def decode(file: BinaryIO) -> Picture:
    """Any of the formats but TIFF."""
    image = _open(file)
    check_shape(image.size)
    frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)  # MPO adds previews
    if frames > 1:
        raise InputError(f"has {frames} frames; save each as a file of its own")
    if image.format == "PPM" and image.mode in ("L", "I", "RGB"):
        return _pnm(file, image)
    if image.format == "JPEG2000":
        _check_jpeg_2000(file)
    if image.format == "PNG" and image.mode in ("RGB", "RGBA") and ";16" in image.tile[0][3]:
        return _deep_png(file, image)
    if image.format == "WEBP" and _is_lossy_webp(file):
        return as_stored(image, "lossy WebP")
    return as_stored(image, _LOSSY.get(image.format))


def as_stored(image: Any, lossy: str | None) -> Picture:
    """Decode an opened image."""
    file_format, alpha = image.format, None
    white = _PNG_WHITES.get(image.tile[0][3]) if file_format == "PNG" else None
    image.load()
    orientation = _orientation(image)
    if image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "F") and image.mode[0] != "I":
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    samples = upright(np.array(image), orientation)
    if white:
        samples //= 255 // white
    if image.mode in ("LA", "RGBA"):
        samples, alpha = split_alpha(samples)
    elif "transparency" in image.info and image.mode in ("L", "RGB"):  # one colour is marked
        is_marked = (np.atleast_3d(samples) == image.info["transparency"]).all(axis=2)
        alpha = np.where(is_marked, np.uint8(0), np.uint8(255))
    palette = _palette(image) if image.mode == "P" else None
    return Picture(samples, file_format, alpha, palette, white, lossy)


def _open(file: BinaryIO) -> Any:
    try:
        return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InputError(
            "does not begin as an image of a kind that refimpl reads; save it as PNG, TIFF, "
            "8-bit JPEG or .npy"
        ) from None


def _orientation(image: Any) -> object:
    with suppress(Exception):  # metadata that cannot be read says nothing about the pixels
        return image.getexif().get(ORIENTATION_TAG)
    return None


def _palette(image: Image.Image) -> Array:
    """Converting a strip of every index covers each way of storing a palette's transparency."""
    strip = image.crop((0, 0, 256, 1))
    strip.frombytes(bytes(range(256)))
    return np.array(strip.convert("RGBA"))[0]


def _pnm(file: BinaryIO, image: Any) -> Picture:
    """After the header come plain numbers, which Pillow would rescale."""
    decoder, _, offset, arguments = image.tile[0][:4]
    white = arguments[1] if decoder != "raw" else 65535 if image.mode == "I" else 255
    dtype = np.dtype(">u2" if white > 255 else "u1")
    shape = (image.height, image.width, *[3] * (image.mode == "RGB"))
    file.seek(offset)
    if decoder == "ppm_plain":
        samples = np.array(re.sub(rb"#.*", b"", file.read()).split()).astype(dtype)
    else:
        samples = np.frombuffer(bytearray(file.read()), dtype, np.prod(shape))
    return Picture(upright(samples.reshape(shape), 1), "PNM", white=white)


def _deep_png(file: BinaryIO, image: Any) -> Picture:
    """Pillow keeps the high byte of 16-bit colour. Told the wrong byte order, it keeps the low."""
    layout = image.tile[0][3]  # such as "RGB;16B"
    if layout == "LA;16B":  # four bytes a pixel, which pass unchanged as 8-bit RGBA
        samples = _decode_as(file, "RGBA").view(">u2")
    else:
        low = _decode_as(file, layout.replace("16B", "16L"))
        samples = _decode_as(file, layout).astype(np.uint16) << 8 | low
    samples = upright(samples, _orientation(image))
    colours, alpha = split_alpha(samples) if image.mode == "RGBA" else (samples, None)
    return Picture(colours, "PNG", alpha)


def _decode_as(file: BinaryIO, layout: str) -> Array:
    image = _open(file)
    [tile] = image.tile
    image.tile = [getattr(tile, "_make", tuple)((*tile[:3], layout))]
    return np.array(image)


def _is_lossy_webp(file: BinaryIO) -> bool:
    """After 12 bytes come named chunks. The pixels are in "VP8 ", or if lossless in "VP8L"."""
    file.seek(12)
    while len(header := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", header)
        if name == b"VP8L":
            return False
        file.seek(size + size % 2, os.SEEK_CUR)
    return True


def _check_jpeg_2000(file: BinaryIO) -> None:
    """Pillow rescales all but 8 bits and 16-bit grey, and takes a 2nd or 4th band as alpha."""
    file.seek(0)
    boxes, _, stream = file.read().partition(b"\xff\x4f\xff\x51")  # the size marker
    bands = int.from_bytes(stream[36:38])
    bits = {depth + 1 for depth in stream[38 : 38 + 3 * bands : 3]}  # 128 more if signed
    has_alpha = b"cdef" in boxes
    if not (bits == {8} and bands - has_alpha in (1, 3) or (bits, bands) == ({16}, 1)):
        raise InputError("is JPEG 2000 with bands or bits that would be lost; save it as TIFF")
