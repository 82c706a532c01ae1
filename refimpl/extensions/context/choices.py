"""How the forests' answers are smoothed and weighed. `ChoiceSearch` measures these in training."""

import numpy as np

from refimpl.arrays import Array, Floats, record
from refimpl.extensions.context.pixel_features import STEPS, scale_space
from refimpl.imaging.colour import as_floats, lab
from refimpl.imaging.filters import spread_within_edges
from refimpl.structured.priors import consensus

FLOOR = np.float32(0.003)  # under one level of a leaf, so that neither forest has a veto
SAME_COLOUR = 0.35  # as a share of the images' contrast
LEAST_TONAL = 1e-3  # a flat image has no contrast to divide by


@record
class Choices:
    """The defaults leave the cells' local labels as they are."""

    smoothing: int = 1  # side of the window of eq. 14, in cells
    spread: int = 0  # how far labels spread along like colours, in place of that window
    pixel_weight: float = 0.0  # the power of the pixel forest; the cells have the rest
    pixel_smoothing: int = 0  # how many steps, of 1, 2, 4... pixels, even out the pixel forest
    global_weight: float = 0.0  # the power of the global prior of eq. 13
    location_weight: float = 0.0  # the power of the prior on where in an image a class lies

    @property
    def needs_whole_scene(self) -> bool:
        return self.global_weight > 0 or self.location_weight > 0

    def smooth_cells(self, local: Floats, colours: Floats, contrast: float) -> Floats:
        """Even out the local labels (rows, columns, K) of cells with these colours."""
        if self.spread:
            return _spread(local, colours, contrast, self.spread)
        return consensus(local, self.smoothing)

    def smooth_pixels(self, pixels: Floats, image: Array, contrast: float) -> Floats:
        """The same for the pixel forest's labels (H, W, K) of a uint8 image."""
        if not self.pixel_smoothing:
            return pixels
        if self.spread:
            return _spread(pixels, lab(as_floats(image)), contrast, STEPS[self.pixel_smoothing - 1])
        return scale_space(pixels, STEPS[: self.pixel_smoothing])[-1]

    def factors(
        self, local: Floats, pixels: Floats | None, image_wide: Floats, location: Floats | None
    ) -> dict[str, Floats]:
        """Each source of evidence (..., K), raised to its power. One with no weight may be None."""
        factors = {"local": local, "global": image_wide**self.global_weight}
        if pixels is not None:
            factors["local"] = (local + FLOOR) ** (1 - self.pixel_weight)
            factors["pixels"] = (pixels + FLOOR) ** self.pixel_weight
        if location is not None:
            factors["location"] = location**self.location_weight
        return factors


def _spread(labels: Floats, colours: Floats, contrast: float, reach: int) -> Floats:
    """Strokes show no borders, so the trees err along them. The image's own edges know better."""
    return spread_within_edges(labels, colours, SAME_COLOUR * contrast + LEAST_TONAL, reach)


def contrast_of(colours: Array) -> float:
    """The root mean square distance of colours (..., C) from their mean."""
    return float(np.sqrt(colours.var(axis=tuple(range(colours.ndim - 1))).sum()))
