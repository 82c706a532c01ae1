"""The weight of each class. It moves the borders, so it decides the areas that users measure."""

import numpy as np

from refimpl.arrays import Floats
from refimpl.extensions.context.held_out import HeldOut

STEPS = 12  # enough to bring an area within a few percent
KEPT = 0.95  # of each class's strokes; a hand strays over a border now and then
STROKE_ROUNDS = 2  # more would let a class that starts small shrink to nothing


def matching_areas(probabilities: Floats, held_out: HeldOut) -> Floats:
    """Weights (K,) under which each class covers as many held-out pixels as it truly does.

    A class that the trees have seen would look too easy, so its weight stays as it is.
    """
    true = held_out.areas(held_out.samples.labels)
    log_weights, rates, shortfall = np.zeros(len(true)), np.ones(len(true)), np.zeros(len(true))
    for _ in range(STEPS):
        weights = np.exp(log_weights, dtype=np.float32)
        found = held_out.areas((probabilities * weights).argmax(axis=1))
        last, shortfall = shortfall, np.log((true + 1) / (found + 1)).clip(-1, 1)
        rates[shortfall * last < 0] /= 2  # it has overshot
        log_weights += rates * shortfall * held_out.unseen
    return np.exp(log_weights - log_weights.max(), dtype=np.float32)


def for_strokes(probabilities: Floats, held_out: HeldOut, stroke_areas: Floats) -> Floats:
    """Weights (K,) as if each class had been drawn in proportion to the area that it is given.

    How much of a class was drawn is an accident. The square roots are those of `sampling_rates`.
    """
    weights = np.ones(len(stroke_areas), np.float32)
    for _ in range(STROKE_ROUNDS):
        found = held_out.areas((probabilities * weights).argmax(axis=1))
        weights = np.sqrt(np.maximum(found, stroke_areas) / stroke_areas).astype(np.float32)
    return weights / weights.max()


def keeping_strokes(weights: Floats, seen: Floats, held_out: HeldOut) -> Floats:
    """Bring the weights towards 1 until the whole model, which gives `seen`, keeps the strokes."""
    truth = held_out.samples.labels
    for power in np.linspace(1, 0, 5, dtype=np.float32):
        is_right = (seen * weights**power).argmax(axis=1) == truth
        if np.all(held_out.areas(np.where(is_right, truth, -1)) >= KEPT * held_out.areas(truth)):
            break
    return weights**power
