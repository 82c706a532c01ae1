"""The names and units of what each paper's trees probe."""

import numpy as np

from refimpl.arrays import Array
from refimpl.base.intensity import IntensityScaler
from refimpl.base.validation import checked_image
from refimpl.explain.words import ChannelUnits
from refimpl.imaging.colour import as_floats, has_white, is_grey, lab
from refimpl.imaging.filters import without_hot_pixels
from refimpl.imaging.resizing import resize, shape_within
from refimpl.rf2 import descriptors
from refimpl.scrf.estimator import ContourForest
from refimpl.scrf.search import UNIT
from refimpl.structured.features import ORIENTATIONS

LAB_UNIT = 100  # `lab` divides by this, and people know L as running from 0 to 100


def contour_channels(forest: ContourForest, image: Array) -> ChannelUnits:
    """Undo the stretch of `ContourForest.layers`: to Lab, or else to the image's own numbers."""
    values = as_floats(checked_image(image, forest.rgba))
    values = values[..., :1] if is_grey(values) else values
    values = without_hot_pixels(values) if forest.despeckle else values
    is_colour = values.shape[2] == 3
    if is_colour and values.dtype != np.float32:  # three bands of measurements are seen as colours
        values = values - values.min(axis=(0, 1))
        values /= values.max() or 1
    values = lab(resize(values, shape_within(values.shape, forest.max_pixels)))
    values = values * (LAB_UNIT if is_colour else _white(image))
    names, step = _names(values.shape[2]), np.ptp(values, axis=(0, 1)).max() / UNIT
    plain = ChannelUnits(names, values.min(axis=(0, 1)), np.full(len(names), step))
    return plain + ChannelUnits([f"smooth {name}" for name in names], plain.zero, plain.step)


def structured_channels(scaler: IntensityScaler, image: Array) -> ChannelUnits:
    """Those of `feature_channels`. HOG20 is the gradient at 20°, in levels from 0 to 255."""
    names = _names(len(scaler.black))
    if len(names) == 3:
        colours = ChannelUnits(
            names, np.array([0, -0.5, -0.5]) * LAB_UNIT, np.full(3, LAB_UNIT / 255)
        )
    elif scaler.knots.size:  # the levels are uneven, so a difference of two has no other unit
        colours = ChannelUnits.named([f"level of {name}" for name in names])
    else:
        step = (scaler.white - scaler.black) / 255
        colours = ChannelUnits(names, scaler.black * _white(image), step * _white(image))
    angles = np.arange(ORIENTATIONS) * 180 // ORIENTATIONS
    return colours + ChannelUnits.named([f"HOG{angle}" for angle in angles])


def descriptor_channels() -> ChannelUnits:
    """The 410 values of `describe`."""
    cells = np.ndindex(descriptors.GRID, descriptors.GRID, descriptors.ORIENTATIONS)
    names = [
        *(f"share of colour {word}" for word in range(descriptors.COLOURS)),
        *(f"share of texton {word}" for word in range(descriptors.TEXTONS)),
        *(f"contours of direction {o} in cell ({row}, {column})" for row, column, o in cells),
        "centroid's row",
        "centroid's column",
    ]
    return ChannelUnits.named(names, has_places=False)


def _names(count: int) -> list[str]:
    return {1: ["grey"], 3: ["L", "a", "b"]}.get(count, [f"band {c}" for c in range(count)])


def _white(image: Array) -> float:
    """What `as_floats` divides the image by."""
    image = np.asarray(image)
    return np.iinfo(image.dtype).max if has_white(image) and image.dtype.kind == "u" else 1
