"""`RefinedContours`: random trees name the pixels, and regions merge by how their leaves differ."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from refimpl.arrays import Floats, Ints, Shape
from refimpl.base.detector import ContourDetector
from refimpl.base.parameters import parameter
from refimpl.base.workers import Workers
from refimpl.extensions.refined.cues import (
    blurred,
    gradient_norm,
    leaf_contrast,
    leaf_shares,
    random_tree,
    resized,
    texture_energy,
)
from refimpl.extensions.refined.merging import RegionSums, log_odds, merge_levels
from refimpl.imaging.colour import lightness
from refimpl.imaging.resizing import resize
from refimpl.imaging.watershed import basins, border_lines

# A logistic regression on the training images of BSDS500, by tests/benchmarks/contour_weights.py.
WEIGHTS = {
    "gradient": 6.99,
    "coarse gradient": -1.39,
    "clutter": -3.02,
    "texture gradient": 2.98,
    "fine colour leaves": 5.08,
    "coarse colour leaves": 3.07,
    "texture leaves": 3.39,
    "region leaves": 3.95,
    "region lightness": -1.25,
    "region size": 0.23,
    "bias": -15.0,
}
CHROMA, TEXTURE = 2.5, 2  # the scales of those layers beside lightness, so that trees heed them
FAINT_TEXTURE = 0.03  # stronger textures are compared by their ratio, as in Weber's law
CLUTTER_BLUR = 2.5  # in cells of 8 pixels; wide enough that one contour is not its own clutter
# What the watershed floods. The gradient places a line, and the others straighten it in texture.
RELIEF = {"gradient": 1, "fine colour leaves": 0.15, "texture gradient": 0.05}
OWN_SHARE = 0.25  # how much a stretch of border counts, beside the merge that removes it


@dataclass(kw_only=True, eq=False)
class RefinedContours(ContourDetector):
    """Thin, closed contours. Their strength is the chance that a person would draw them."""

    trees: int = parameter(8, "number of trees on colour, and again on colour and texture", low=1)
    depth: int = parameter(5, "depth of the trees", low=1, high=8)

    def _edges(self, layers: Floats, workers: Workers) -> Floats:
        # Here, and not on the workers: all the trees take less time than starting a process.
        return closed_contours(*self.measure(layers, Workers(progress=workers.progress)), WEIGHTS)

    def measure(self, layers: Floats, workers: Workers) -> tuple[Ints, RegionSums]:
        """Cut layers (H, W, C) into basins (H, W), and measure those and their borders."""
        shape, channels = layers.shape[:2], layers.shape[2]
        half, fine, middle, coarse = (_grid(shape, cell) for cell in (2, 4, 8, 16))
        light = lightness(layers)
        if channels == 3:
            planes = np.moveaxis(layers, -1, 0).copy()
            colour = resized(planes, half) * np.array([1, CHROMA, CHROMA], "f4")[:, None, None]
        else:  # many bands together weigh as much as one
            planes = np.divide(np.moveaxis(layers, -1, 0), channels**0.5, order="C")
            colour = resized(planes, half)
        texture = texture_energy(light, half)
        both = np.concatenate([colour, TEXTURE * texture])

        def grow(seed: np.random.SeedSequence) -> tuple[Ints, Floats, Floats, Floats]:
            rng = np.random.default_rng(seed)
            by_colour = random_tree(colour, max(self.depth - 1, 1), rng)
            by_both = random_tree(both, self.depth, rng)
            return (
                by_both.astype(np.uint8),
                leaf_contrast(leaf_shares(by_colour, fine)),
                leaf_contrast(leaf_shares(by_colour, coarse)),
                leaf_contrast(leaf_shares(by_both, middle)),
            )

        seeds = np.random.SeedSequence(self.seed).spawn(self.trees)
        leaves, *contrasts = map(np.array, zip(*workers.map(grow, seeds, "trees")))
        gradient = gradient_norm(blurred(planes))
        cues = {
            "gradient": gradient,
            "coarse gradient": gradient_norm(blurred(resize(light, middle)[None])),
            "clutter": blurred(resize(gradient, middle), CLUTTER_BLUR),
            "texture gradient": gradient_norm(np.log(texture + FAINT_TEXTURE)),
            "fine colour leaves": contrasts[0].mean(axis=0),
            "coarse colour leaves": contrasts[1].mean(axis=0),
            "texture leaves": contrasts[2].mean(axis=0),
        }
        relief = [share * resize(cues[name], shape) for name, share in RELIEF.items()]
        finest = basins(np.sum(relief, axis=0))
        return finest, RegionSums.of(finest, cues, light, leaves)


def closed_contours(finest: Ints, regions: RegionSums, weights: Mapping[str, float]) -> Floats:
    """A map (H, W) of lines one pixel wide. The scale is the same for every image."""
    own, merged = log_odds(regions, weights), merge_levels(regions, weights)
    return border_lines(finest, expit(OWN_SHARE * own + (1 - OWN_SHARE) * merged))


def _grid(shape: Shape, cell: int) -> Shape:
    """How many cells of that side cover an image, down and across."""
    return -(-shape[0] // cell), -(-shape[1] // cell)
