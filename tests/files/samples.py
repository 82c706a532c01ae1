"""A small scene, and writers for the files that Pillow cannot make."""

import struct
import zlib

import numpy as np
from PIL import Image
from scipy.io import savemat

_rows, _columns = np.mgrid[:72, :96]
IDS = np.where(np.hypot(_rows - 38, _columns - 40) < 16, 2, _rows > 41 + _columns / 30)
IDS = IDS.astype(np.uint8)
COLOURS = np.array([[0, 0, 128], [0, 128, 0], [128, 128, 128]], np.uint8)
PHOTO = (COLOURS[IDS] + _columns[..., None]).astype(np.uint8)
GREY = np.ascontiguousarray(PHOTO[..., 1])


def save(path, picture, **options):
    path.parent.mkdir(exist_ok=True)
    picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    picture.save(path, **options)
    return path


def paletted(indices, colours):
    picture = Image.fromarray(np.asarray(indices, np.uint8))
    picture.putpalette(np.asarray(colours, np.uint8).tobytes().ljust(768, b"\x07"))
    return picture


def png(path, width, height, depth, colour_type, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND", b""))
    return path


def deep_png(path, samples):
    height, width, channels = samples.shape
    rows = [row.astype(">u2").tobytes() for row in samples]
    return png(path, width, height, 16, {2: 4, 3: 2, 4: 6}[channels], rows)


def pnm(path, samples, white, plain=False):
    kind = (2 if plain else 5) + (samples.ndim == 3)
    header = f"P{kind}\n# a comment\n{samples.shape[1]} {samples.shape[0]}\n{white}\n".encode()
    text = " ".join(map(str, samples.flat)).encode()
    path.write_bytes(
        header + (text if plain else samples.astype(">u2" if white > 255 else "u1").tobytes())
    )
    return path


def segs(path, segmentations):
    cell = np.empty((1, len(segmentations)), object)
    for index, regions in enumerate(segmentations):
        cell[0, index] = regions.astype(np.uint16)
    path.parent.mkdir(exist_ok=True)
    savemat(path, {"segs": cell})
    return path


def ground_truth(path, annotations, compress=True):
    """A BSDS `.mat` from (segmentation, boundaries) pairs."""
    cell = np.empty((1, len(annotations)), object)
    cell[0] = [
        {"Segmentation": regions.astype(np.uint16), "Boundaries": lines.astype(np.uint8)}
        for regions, lines in annotations
    ]
    path.parent.mkdir(exist_ok=True)
    savemat(path, {"note": "text", "groundTruth": cell}, do_compression=compress)
    return path
