"""Figs. 2, 3 and 5 of SCRF."""

import math
from collections.abc import Iterator

import numpy as np

from refimpl.arrays import Floats, Ints
from refimpl.demo import Figure
from refimpl.demo.scenes import interleaved_mixtures, landscape
from refimpl.imaging.drawing import paint, panels
from refimpl.scrf.estimator import ContourForest


def figures() -> Iterator[Figure]:
    yield mixtures()
    image, _ = landscape(np.random.default_rng(0))
    yield contour_stages(image)
    yield coherency_sweep(image)


def one_split(image: Floats, coherency: float, seed: int = 0) -> Ints:
    """The two sides of one split of the raw grey values; the bilateral layer would be a help."""
    stump = ContourForest(
        trees=1, depth=1, coherency=coherency, min_leaf=image.size // 10, seed=seed
    )
    return stump.paths(image[..., None])[0, -1] - 1


def accuracy(sides: Ints, mask: Ints) -> float:
    """The share of pixels on the right side, whichever side is called 1."""
    return float(max((sides == mask).mean(), (sides != mask).mean()))


def mixtures() -> Figure:
    image, mask = interleaved_mixtures(np.random.default_rng(0))
    plain, coherent = one_split(image, 0), one_split(image, 8)
    return Figure(
        "scrf-mixtures",
        panels({"input": image, "lambda = 0": paint(plain), "lambda = 8": paint(coherent)}),
        f"SCRF Fig. 2: one split labels {accuracy(plain, mask):.0%} of the pixels rightly at "
        f"lambda = 0, and {accuracy(coherent, mask):.0%} at lambda = 8",
    )


def contour_stages(image: Floats) -> Figure:
    tree, forest = ContourForest(trees=1), ContourForest()
    stages = {
        "input": image,
        "one tree's leaves": paint(tree.segmentations(image)[0]),
        "its contours": dark_lines(tree.contours(image)),
        "the forest's contours": dark_lines(forest.contours(image)),
        "spectral clusters": paint(forest.clusters(image, 4)),
    }
    return Figure("scrf-stages", panels(stages), "SCRF Fig. 3: from one tree to a contour map")


def coherency_sweep(image: Floats) -> Figure:
    sweep = {
        f"lambda = {weight}": dark_lines(ContourForest(coherency=weight).contours(image))
        for weight in (0, 8, 16, 32, math.inf)
    }
    caption = "SCRF Fig. 5: as lambda grows, texture fades and outlines stay"
    return Figure("scrf-sweep", panels({"input": image} | sweep, columns=3), caption)


def dark_lines(edges: Floats) -> Floats:
    return 1 - edges / edges.max()
