"""Beyond the papers: refined contours, and the context forest on three kinds of data."""

from collections.abc import Iterator

import numpy as np

from refimpl.demo import Figure
from refimpl.demo.scenes import (
    LANDSCAPE,
    MEMBRANES,
    STREET,
    landscape,
    membranes,
    scribbled,
    street,
)
from refimpl.extensions.context.estimator import ContextForest
from refimpl.extensions.refined.estimator import RefinedContours
from refimpl.imaging.drawing import dark_lines, outlined, overlay, paint, panels
from refimpl.imaging.hierarchy import region_hierarchy


def figures() -> Iterator[Figure]:
    yield overview()
    yield learning()


def overview() -> Figure:
    rng = np.random.default_rng(0)
    image, mask = landscape(rng, (180, 240))
    contours, strokes = RefinedContours().contours(image), scribbled(mask, rng, strokes=2)
    labels = ContextForest().fit([image], [strokes]).predict(image)
    colours = np.array(list(LANDSCAPE.values()))
    pictures = {
        "input": image,
        "contours, with no training": dark_lines(contours),
        "regions": outlined(image, region_hierarchy(contours).cut(5)),
        "a few strokes": overlay(image, paint(strokes, colours)),
        "labels from the strokes": paint(labels, colours),
    }
    caption = f"From a few strokes, ContextForest labels {(labels == mask).mean():.0%} rightly"
    return Figure("extensions-overview", panels(pictures, width=240, legend=LANDSCAPE), caption)


def learning() -> Figure:
    rng = np.random.default_rng(0)
    scenes = [
        ("street", STREET, [street(rng, (120, 160)) for _ in range(7)]),
        ("micrograph", MEMBRANES, [membranes(rng, 128) for _ in range(3)]),
    ]
    rows, scores = [], []
    for name, classes, ((image, mask), *training) in scenes:
        labels = ContextForest().fit(*zip(*training)).predict(image)
        colours = np.array(list(classes.values()))
        pictures = {f"a new {name}": image, "truth": paint(mask, colours)}
        pictures["predicted"] = paint(labels, colours)
        rows.append(panels(pictures, width=256, legend=classes))
        scores.append(f"{(labels == mask).mean():.0%} of a new {name}")
    caption = f"With the same defaults, ContextForest labels {' and '.join(scores)} rightly"
    return Figure("extensions-context", np.vstack(rows), caption)
