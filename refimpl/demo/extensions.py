"""Beyond the papers: refined contours, and the context forest on three kinds of data."""

from collections.abc import Iterator

import numpy as np

from refimpl.arrays import Array
from refimpl.demo import Figure
from refimpl.demo.scenes import landscape, membranes, scribbled, street
from refimpl.demo.scrf import dark_lines
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.refined.estimator import RefinedContours
from refimpl.imaging.drawing import outlined, overlay, paint, palette, panels
from refimpl.imaging.hierarchy import region_hierarchy


def figures() -> Iterator[Figure]:
    yield overview()
    yield learning()


def overview() -> Figure:
    rng = np.random.default_rng(0)
    image, mask = landscape(rng, (180, 240))
    contours, strokes = RefinedContours().contours(image), scribbled(mask, rng, strokes=2)
    labels = ContextForest().fit([image], [strokes]).predict(image)
    pictures = {
        "input": image,
        "contours, with no training": dark_lines(contours),
        "regions": outlined(image, region_hierarchy(contours).cut(5)),
        "a few strokes": overlay(image, paint(strokes)),
        "labels from the strokes": paint(labels),
    }
    caption = f"From a few strokes, ContextForest labels {(labels == mask).mean():.0%} rightly"
    return Figure("extensions-overview", panels(pictures, width=240), caption)


def learning() -> Figure:
    rng, colours = np.random.default_rng(0), palette(5)
    pictures: dict[str, Array] = {}
    scores = []
    for name, scene, count in ("street", street, 12), ("micrograph", membranes, 4):
        (image, *images), (mask, *masks) = zip(*(scene(rng) for _ in range(1 + count)))
        labels = ContextForest().fit(images, masks).predict(image)
        pictures |= {f"a new {name}": image, f"{name}: truth": paint(mask, colours)}
        pictures[f"{name}: predicted"] = paint(labels, colours)
        scores.append(f"{(labels == mask).mean():.0%} of a new {name}")
    caption = f"With the same defaults, ContextForest labels {' and '.join(scores)} rightly"
    return Figure("extensions-context", panels(pictures, columns=3), caption)
