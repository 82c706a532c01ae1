"""Figs. 1, 3 and 4 of the structured-label paper, on a scene that only context can label."""

from collections.abc import Iterator

import numpy as np

from refimpl.demo import Figure
from refimpl.demo.scenes import LOOK_ALIKES, look_alikes
from refimpl.explain.votes import priors_of, votes_of
from refimpl.structured.estimator import StructuredForest


def figures() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    images, masks = zip(*(look_alikes(rng, at_sea=index % 2 == 0) for index in range(8)))
    model = StructuredForest(predictors=("local", "small", "hull", "global")).fit(images, masks)
    image, mask = look_alikes(rng, at_sea=True)

    priors, boat = priors_of(model, image, LOOK_ALIKES), list(LOOK_ALIKES).index("boat")
    local, combined = priors.factors["local"].argmax(axis=-1), model.predict(image)
    alone, together = ((labels[mask == boat] == boat).mean() for labels in (local, combined))
    yield Figure(
        "structured-context",
        np.asarray(priors.picture()),
        f"Structured Fig. 1: boats and sheep look the same. Local labels find {alone:.0%} of this "
        f"boat, and the priors {together:.0%}",
    )
    votes = np.asarray(votes_of(model, image, LOOK_ALIKES).picture())
    yield Figure("structured-hough", votes, "Structured eqs. 7 to 9: from votes to a prior")
