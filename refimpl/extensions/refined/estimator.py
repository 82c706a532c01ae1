"""`RefinedContours`: a cheap forest at half size, four cues, and closed contours."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats, Shape
from refimpl.base.parameters import parameter
from refimpl.base.workers import Workers
from refimpl.extensions.refined.closing import closed_contours
from refimpl.extensions.refined.cues import leaf_contrast, oriented_gradient, texture_energy
from refimpl.imaging.colour import lightness
from refimpl.imaging.resizing import resize
from refimpl.scrf.edges import forest_edges
from refimpl.scrf.estimator import ContourForest

# These were chosen together, on the training images of BSDS500.
WEIGHTS = {"gradient": 20, "forest edges": 5, "leaf contrast": 1.5, "clutter": -24}
CHROMA, TEXTURE = 2.5, 0.7  # the scales of those layers, beside lightness
HALF_STRENGTH = 3.5  # evidence of this much maps to one half
CELL_SIDES = 4, 8  # in pixels, so that the half discs have radii of 20 and 40
EDGE_BLUR = 0.8  # lets the edges of different trees, a pixel apart, add up
CLUTTER_BLUR = 16  # wide enough that one true contour is not its own clutter


@dataclass(kw_only=True, eq=False)
class RefinedContours(ContourForest):
    """Thin, closed contours. Its trees try few tests, so that they differ from each other."""

    trees: int = parameter(16, "number of trees T", low=1)
    candidates: int = parameter(20, "split tests tried at each node", low=1, high=100_000)

    def _edges(self, layers: Floats, workers: Workers) -> Floats:
        return combine(self.cues(layers, workers))

    def cues(self, layers: Floats, workers: Workers) -> dict[str, Floats]:
        """Each is (8, H, W), or (H, W) if it has no direction."""
        plain, shape = layers[..., : layers.shape[2] // 2], layers.shape
        paths = self.paths(_with_texture(layers, lightness(plain)), workers)
        edges = ndimage.gaussian_filter(forest_edges(paths), EDGE_BLUR)
        near, far = (leaf_contrast(paths[:, -1], _divided(shape, cell)) for cell in CELL_SIDES)
        gradient = oriented_gradient(plain)
        return {
            "gradient": gradient,
            "forest edges": resize(edges, shape),
            "leaf contrast": np.array(
                [resize(a + resize(b, a.shape), shape) for a, b in zip(near, far)]
            ),
            "clutter": ndimage.gaussian_filter(gradient.mean(axis=0), CLUTTER_BLUR),
        }


def combine(cues: dict[str, Floats]) -> Floats:
    """Weigh the cues and close the contours. The scale is the same for every image."""
    evidence = np.asarray(sum(WEIGHTS[name] * cue for name, cue in cues.items()))
    lines = closed_contours(ndimage.gaussian_filter(evidence, (0, 1, 1)))
    return (lines**2 / (lines**2 + HALF_STRENGTH**2)).astype(np.float32)


def _with_texture(layers: Floats, plane: Floats) -> Floats:
    """The forest's layers at half size, with stronger colours, and four more for texture."""
    half = _divided(layers.shape, 2)
    colours = resize(layers, half) * (
        np.tile([1, CHROMA, CHROMA], 2) if layers.shape[2] == 6 else 1
    )
    texture = resize(texture_energy(plane), half)
    texture -= texture.min(axis=(0, 1))
    return np.dstack([colours / (colours.max() or 1), TEXTURE * texture / (texture.max() or 1)])


def _divided(shape: Shape, by: int) -> Shape:
    return -(-shape[0] // by), -(-shape[1] // by)
