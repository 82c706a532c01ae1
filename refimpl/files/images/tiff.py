"""TIFF. Pillow reads the plain kinds, judged from the header, and tifffile reads the rest."""

import logging
import math
import re
from typing import Any, BinaryIO

import numpy as np
from PIL.Image import DecompressionBombError
from PIL.TiffImagePlugin import TiffImageFile

from refimpl.arrays import Array, Shape
from refimpl.errors import InputError
from refimpl.files.images import pillow
from refimpl.files.images.picture import (
    ORIENTATION_TAG,
    TOO_LARGE,
    Picture,
    check_shape,
    split_alpha,
    upright,
)

# Tags, and then some of their values.
_SUBFILE, _BITS, _COMPRESSION, _PHOTOMETRIC, _DESCRIPTION = 254, 258, 259, 262, 270
_SAMPLES, _EXTRA_SAMPLES, _SAMPLE_FORMAT, _METAMORPH_PLANES, _DEPTH = 277, 338, 339, 33629, 32997
_PREVIEW_OR_COVERAGE = 0b101  # such a page only accompanies the image
_GREY, _RGB, _PALETTE, _CMYK, _YCBCR, _LAB = 1, 2, 3, 5, 6, 8
_UNSIGNED, _PREMULTIPLIED, _ALPHA = 1, 1, 2
_DEFLATE = 32946  # the compressions after this one are not in every build of Pillow
_LOSSLESS = {1, 2, 3, 4, 5, 8, 32773, 32946, 34925, 34926, 34933, 50000}  # fax, LZW, zip and so on

_EXACT_IN_PILLOW = {  # colours, bits, samples in a pixel, and the meaning of the extra ones
    *[(_GREY, bits, 1, ()) for bits in (1, 8, 16)],
    *[(_PALETTE, bits, 1, ()) for bits in (1, 2, 4, 8)],
    *[(colours, 8, 3, ()) for colours in (_RGB, _YCBCR, _LAB)],
    *[(_RGB, 8, 4, (extra,)) for extra in (_PREMULTIPLIED, _ALPHA)],
    (_GREY, 8, 2, (_ALPHA,)),
    (_CMYK, 8, 4, ()),
}
_HIDDEN_PLANES = re.compile(r'(?m)^images=(?!1$)|"truncated": true')  # of ImageJ and tifffile
_NARROWEST_PAGE = 33  # tifffile.imwrite stores an array (H, W, 7) as H pages, each 7 wide
_PLANES = {"Z": "slices", "T": "time points"}
_INSTALL = "install refimpl's tiff extra, or run: pip install tifffile imagecodecs"

for _library in "tifffile", "PIL.TiffImagePlugin":  # or their logs would go to standard error
    logging.getLogger(_library).addHandler(logging.NullHandler())


def decode(file: BinaryIO) -> Picture:
    """The one image in the file, with all of its bands."""
    if image := _plain_page(file):
        check_shape(image.size)
        return pillow.as_stored(image, _lossy(image.tag_v2.get(_COMPRESSION, 1)))
    try:
        import tifffile
    except ImportError:
        raise InputError(f"has pages, bands or numbers that need tifffile; {_INSTALL}") from None
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        if _ends_early(tiff):
            raise EOFError
        return _picture(_only_series(tiff))


def _plain_page(file: BinaryIO) -> Any:
    """The file opened at its only page, if Pillow decodes that exactly."""
    try:
        image: Any = TiffImageFile(file)
        pages = []
        for page in range(image.n_frames):
            image.seek(page)
            if not image.tag_v2.get(_SUBFILE, 0) & _PREVIEW_OR_COVERAGE:
                pages.append(page)
        [page] = pages
        image.seek(page)
    except DecompressionBombError:
        raise InputError(TOO_LARGE) from None
    except Exception:  # whatever Pillow cannot make out, tifffile may
        return None
    tags = image.tag_v2
    has_planes = _HIDDEN_PLANES.search(str(tags.get(_DESCRIPTION))) or tags.get(_DEPTH, 1) != 1
    if has_planes or _METAMORPH_PLANES in tags or tags.get(_COMPRESSION, 1) > _DEFLATE:
        return None
    colours, bits = tags.get(_PHOTOMETRIC), tags.get(_BITS, (1,))[0]
    kind = colours, bits, tags.get(_SAMPLES, 1), tags.get(_EXTRA_SAMPLES, ())
    numbers = tags.get(_SAMPLE_FORMAT, (_UNSIGNED,))[0]
    if numbers == _UNSIGNED:
        return image if kind in _EXACT_IN_PILLOW else None
    return image if kind == (_GREY, 32, 1, ()) and tags.prefix == b"II" else None


def _only_series(tiff: Any) -> Any:
    """tifffile gathers pages into series, by the metadata of ImageJ, OME and others."""
    images = [each for each in tiff.series if not each.keyframe.subfiletype & _PREVIEW_OR_COVERAGE]
    series, *others = images or tiff.series
    if others:
        raise InputError(f"has {1 + len(others)} images; save each as a file of its own")
    if series.is_multifile or any(page is None for page in series.pages):
        raise InputError("has some of its planes in other files; save the image as one file")
    return series


def _ends_early(tiff: Any) -> bool:
    """Of a file that was cut short, tifffile gives the pages that it finds, and raises nothing."""
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    points_further = any(tiff.filehandle.read(tiff.tiff.offsetsize))
    planes = tiff.imagej_metadata.get("images", 1) if tiff.is_imagej else 0
    return points_further or tiff.series[0].size < planes * tiff.pages[0].size


def _picture(series: Any) -> Picture:
    page = series.keyframe
    rows, columns, *bands = order = _axis_order(series)
    shape = series.shape[rows], series.shape[columns], math.prod(series.shape[i] for i in bands)
    check_shape(shape)
    is_jpeg_colour = page.photometric == _YCBCR and _lossy(page.compression)  # decoded to RGB
    if page.photometric in (_CMYK, _YCBCR, _LAB) and not is_jpeg_colour:
        raise InputError(
            f"holds {page.photometric.name} colours of an unusual kind; save it as RGB"
        )
    samples = _samples(series).transpose(order).reshape(shape)
    samples = upright(
        samples if shape[2] > 1 else samples[..., 0], page.tags.valueof(ORIENTATION_TAG)
    )

    alpha = palette = None
    if page.extrasamples in [(_ALPHA,), (_PREMULTIPLIED,)] and shape[2] == page.samplesperpixel:
        samples, alpha = split_alpha(samples)
        if page.extrasamples == (_PREMULTIPLIED,):
            samples = _straight(samples, alpha)
    if page.photometric == _PALETTE and samples.ndim == 2 and samples.dtype == np.uint8:
        palette = np.insert(page.colormap.T >> 8, 3, 255, axis=1).astype(np.uint8)
    white = 2**page.bitspersample - 1 if page.bitspersample in (2, 4) else None
    return Picture(samples, "TIFF", alpha, palette, white, _lossy(page.compression))


def _axis_order(series: Any) -> Shape:
    """The axes of rows, of columns, and then the others, if those are channels and no stack."""
    axes, shape = series.axes, series.shape
    if axes == "QYX" and shape[2] < min(*shape[:2], _NARROWEST_PAGE):
        return 0, 1, 2
    for axis, length in zip(axes, shape):
        if axis not in "YXCS" and length > 1:
            raise InputError(
                f"has {length} {_PLANES.get(axis, 'pages')}, so it is a stack; save each as a file "
                "of its own or, if they are channels, mark them so (in ImageJ, Image > Properties; "
                "in tifffile, with the axes CYX)"
            )
    return axes.index("Y"), axes.index("X"), *(i for i, axis in enumerate(axes) if axis not in "YX")


def _samples(series: Any) -> Array:
    try:
        return series.asarray().reshape(series.shape)
    except Exception as error:
        if isinstance(error, ImportError) or "imagecodecs" in str(error):
            raise InputError(f"has a compression that needs imagecodecs; {_INSTALL}") from None
        if isinstance(error, NotImplementedError) or "not supported" in str(error):
            raise InputError(f"is a TIFF of a rare kind ({error}); save it uncompressed") from None
        raise


def _straight(colours: Array, alpha: Array) -> Array:
    """Undo the multiplication of colours by their opacity."""
    white = 1 if alpha.dtype.kind == "f" else np.iinfo(alpha.dtype).max
    opacity = np.where(alpha > 0, alpha / white, 1)
    return np.minimum(colours.T / opacity.T, white).T.astype(colours.dtype, order="C")


def _lossy(compression: int) -> str | None:
    if compression in _LOSSLESS:
        return None
    return "JPEG" if compression in (6, 7) else f"TIFF's no. {int(compression)}"
