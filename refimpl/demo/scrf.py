"""Figs. 2, 3 and 5 of SCRF."""

import math
from collections.abc import Iterator

import numpy as np

from refimpl.arrays import Floats, Ints
from refimpl.demo import Figure
from refimpl.demo.scenes import interleaved_mixtures, landscape
from refimpl.imaging.drawing import dark_lines, display_colour, paint, panels
from refimpl.scrf.estimator import ContourForest

FEW_TREES = 4  # on a scene this simple, they draw what the paper's 12 do
CLUSTERS = 4  # the landscape has four classes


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
    pictures = {"input": image, "lambda = 0": paint(plain), "lambda = 8": paint(coherent)}
    legend = {"left child": display_colour(0), "right child": display_colour(1)}
    return Figure(
        "scrf-mixtures",
        panels(pictures, legend=legend),
        f"SCRF Fig. 2: one split labels {accuracy(plain, mask):.0%} of the pixels rightly at "
        f"lambda = 0, and {accuracy(coherent, mask):.0%} at lambda = 8",
    )


def contour_stages(image: Floats) -> Figure:
    tree, forest = ContourForest(trees=1), ContourForest(trees=FEW_TREES)
    nodes, leaves = np.unique(tree.segmentations(image)[0], return_inverse=True)
    greys = np.repeat(np.linspace(30, 225, CLUSTERS)[:, None], 3, axis=1).astype(np.uint8)
    stages = {
        "input": image,
        "one tree's leaves": paint(leaves.reshape(image.shape[:2])),
        "its contours": dark_lines(tree.contours(image)),
        f"the contours of {FEW_TREES} trees": dark_lines(forest.contours(image)),
        "their spectral clusters": paint(forest.clusters(image, CLUSTERS), greys),
    }
    legend = {f"leaf {node}": display_colour(index) for index, node in enumerate(nodes)}
    legend |= {f"cluster {index}": tuple(grey) for index, grey in enumerate(greys.tolist())}
    picture = panels(stages, width=176, legend=legend)
    return Figure("scrf-stages", picture, "SCRF Fig. 3: from one tree to a contour map")


def coherency_sweep(image: Floats) -> Figure:
    pictures = {"input": image}
    for weight in (0, 8, 16, 32, math.inf):
        forest = ContourForest(trees=FEW_TREES, coherency=weight)
        pictures[f"lambda = {weight}"] = dark_lines(forest.contours(image))
    caption = "SCRF Fig. 5: as lambda grows, texture fades and outlines stay"
    return Figure("scrf-sweep", panels(pictures, columns=3, width=240), caption)
