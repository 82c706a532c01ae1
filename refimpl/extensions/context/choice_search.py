"""Making each choice in turn, by what scores best on held-out pixels."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from refimpl.arrays import Floats
from refimpl.extensions.context.choices import Choices
from refimpl.extensions.context.class_weights import for_strokes, matching_areas
from refimpl.extensions.context.held_out import HeldOut
from refimpl.extensions.context.layout import ClassSizes

SMALL_GAIN = 0.002  # in mean Jaccard; a choice that gains less stays as it was
SMALL_LOSS = 0.02  # in the Jaccard of any one class
ERASED_SHARE = 0.05  # smoothing may not cost a thin class this much more, whatever the others gain
SMOOTHING = "smoothing", "spread", "pixel_smoothing"  # the choices that can erase a thin class
THIN = 8  # pixels; a thinner class is not smoothed unless it can be held out
HARDLY_FOUND = 0.2  # a class with a lower Jaccard has too little to lose to show any harm


@dataclass
class ChoiceSearch:
    """The choices so far, and what they give at the N held-out pixels."""

    held_out: HeldOut
    parameters: dict[str, Any]  # the estimator's; one that is not None is taken as it is
    shapes: ClassSizes
    choices: Choices = field(default_factory=Choices)
    evidence: Floats = field(init=False)  # (N, K) the product of the factors, but for the weights
    weights: Floats = field(init=False)  # (K,)
    jaccard: Floats = field(init=False)  # (K,)

    @property
    def has_strokes(self) -> bool:
        return self.shapes.are_strokes

    @property
    def unseen_jaccard(self) -> Floats:
        """The same as `jaccard`, but NaN for a class that could not be held out."""
        return np.where(self.held_out.unseen, self.jaccard, np.nan)

    def choose(
        self,
        name: str,
        values: Iterable[Any],
        evidence_of: Callable[[Choices], Floats],
        least_gain: float = SMALL_GAIN,
    ) -> None:
        """Set the choice `name` to the best of `values`, unless its parameter is given."""
        given = self.parameters[name]
        values = values if given is None else [given]
        options = [replace(self.choices, **{name: value}) for value in values]
        self.choices = options[self.best(map(evidence_of, options), least_gain, name in SMOOTHING)]

    def best(self, options: Iterable[Floats], least_gain: float, is_smoothing: bool = False) -> int:
        """Keep the best of several kinds of evidence, the plainest first, and return its number."""
        for number, evidence in enumerate(options):
            weights = self._class_weights(evidence)
            jaccard = self.held_out.jaccard(evidence * weights)
            if number == 0 or self._is_better(jaccard, least_gain, is_smoothing):
                kept, self.evidence, self.weights, self.jaccard = number, evidence, weights, jaccard
        return kept

    def _class_weights(self, evidence: Floats) -> Floats:
        if self.parameters["class_weights"] is not None:
            return np.array(self.parameters["class_weights"], np.float32)
        if self.has_strokes:
            return for_strokes(evidence, self.held_out, self.shapes.areas)
        return matching_areas(evidence, self.held_out)

    def _is_better(self, jaccard: Floats, least_gain: float, is_smoothing: bool) -> bool:
        gains = jaccard - self.jaccard
        if self.has_strokes and is_smoothing:
            # Smoothing pays at borders, where strokes are not drawn. They can only show its harm.
            return bool(gains.min() > -SMALL_LOSS and jaccard.min() > HARDLY_FOUND)
        is_harmed = -gains > SMALL_LOSS + ERASED_SHARE * self.jaccard
        is_at_risk = ~self.held_out.unseen & (self.shapes.thickness < THIN)
        if is_smoothing and np.any(is_harmed | is_at_risk):
            return False
        return bool(np.nansum(gains) > least_gain * len(gains))
