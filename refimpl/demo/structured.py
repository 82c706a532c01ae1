"""Figs. 1, 3 and 4 of the structured-label paper, on a scene that only context can label."""

from collections.abc import Iterator

import numpy as np

from refimpl.demo import Figure
from refimpl.demo.scenes import look_alikes
from refimpl.imaging.drawing import blend, paint, palette, panels
from refimpl.structured.estimator import StructuredForest
from refimpl.structured.priors import posterior


def figures() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    images, masks = zip(*(look_alikes(rng, at_sea=index % 2 == 0) for index in range(16)))
    model = StructuredForest(predictors=("local", "small", "hull", "ism", "global"))
    model.fit(images, masks)

    colours = palette(4)
    image, mask = look_alikes(rng, at_sea=True)
    priors = model.priors(image)
    local = priors["local"].argmax(axis=-1)
    combined = posterior([priors[name] for name in ("small", "hull", "global")]).argmax(axis=-1)
    pictures = {
        "input": image,
        "truth": paint(mask, colours),
        "local labels": paint(local, colours),
        "small x hull x global": paint(combined, colours),
    }
    pictures |= {f"{name} prior": blend(priors[name], colours) for name in model.predictors[1:]}
    alone, together = ((labels == mask)[mask == 2].mean() for labels in (local, combined))
    yield Figure(
        "structured-context",
        panels(pictures, columns=4),
        f"Structured Fig. 1: boats and sheep look the same. Local labels find {alone:.0%} of this "
        f"boat, and the priors {together:.0%}",
    )
