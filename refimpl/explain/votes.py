"""The structured forest on a whole image: Hough votes, peaks and hulls, and the priors."""

import numpy as np
from PIL import Image
from scipy.spatial import ConvexHull

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.explain.forests import picture_of
from refimpl.explain.marks import Overlay, bars, faded
from refimpl.explain.view import BLACK, PANEL, ClassPalette, Names, View
from refimpl.imaging.drawing import Colour, blend, paint, panels
from refimpl.imaging.resizing import resize_labels
from refimpl.structured.estimator import StructuredForest
from refimpl.structured.hough import Hypothesis, hough_space
from refimpl.structured.predictors import CELL, ForestResponse
from refimpl.structured.priors import posterior

CORNERS = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) / 2  # so that even one voter has a hull


@record
class VotesView(View):
    """The Hough space of one image, and its highest peaks. Places are in the working image."""

    response: ForestResponse
    hypotheses: list[Hypothesis]
    image: Array
    classes: ClassPalette

    def __str__(self) -> str:
        lines = [
            f"peak {rank}: {self.classes.names[h.label]} at {tuple(_centre(h).tolist())}, "
            f"with strength {h.strength:.2f} and {len(h.voters)} voters"
            for rank, h in enumerate(self.hypotheses, 1)
        ]
        return "\n".join(lines) or "no class votes, so there are no peaks"

    def picture(self) -> Image.Image:
        peaks, hulls = Overlay(self.image), Overlay(faded(self.image))
        for rank, hypothesis in reversed(list(enumerate(self.hypotheses, 1))):
            colour: Colour = tuple(self.classes.colours[hypothesis.label].tolist())
            voters = self.response.places[hypothesis.voters]
            for voter in voters:
                hulls.dot(voter, colour, radius=1.5)
            points = (voters[:, None] + CORNERS).reshape(-1, 2)
            outline = points[ConvexHull(points).vertices]
            hulls.line(*outline, outline[0], colour=colour)
            peaks.dot(_centre(hypothesis), BLACK, radius=11)
            peaks.dot(_centre(hypothesis), colour, radius=10)
            peaks.text(_centre(hypothesis), str(rank))
        pictures = {
            "votes (eq. 7): darker is more": self._space(),
            "peaks, by rank": peaks.array,
            "their voters and hulls": hulls.array,
            "hull prior (eqs. 8 and 9)": blend(self.response.hull(), self.classes.colours),
        }
        return Image.fromarray(panels(pictures, width=PANEL, legend=self.classes.blend_legend))

    def _space(self) -> Array:
        """Each cell in the colour of its strongest class, before the votes are blurred."""
        space = hough_space(self.response.voting_likelihood, self.response.votes)[:-1]
        space = space.reshape(*self.response.grid, -1)
        depth = np.sqrt(space.max(axis=-1, keepdims=True) / (space.max() or 1))  # shows faint votes
        ink = 255 - paint(space.argmax(axis=-1), self.classes.colours)
        return resize_labels((255 - depth * ink).astype(np.uint8), self.image.shape[:2])


@record
class PriorsView(View):
    """The factors of eq. 1 on one image. A pixel's colour is the mix of its classes' colours."""

    factors: dict[str, Floats]
    image: Array
    classes: ClassPalette

    def __str__(self) -> str:
        means = {name: factor.mean(axis=(0, 1)) for name, factor in self.factors.items()}
        return "\n".join(f"mean of {n}: {self.classes.in_words(p)}" for n, p in means.items())

    def picture(self) -> Image.Image:
        colours, labels = self.classes.colours, posterior([*self.factors.values()]).argmax(axis=-1)
        pictures = {"input": self.image}
        for name, factor in self.factors.items():
            if (factor == factor[0, 0]).all():
                pictures[f"{name}, at every pixel"] = bars(factor[0, 0], self.classes)
            else:
                pictures[name] = blend(factor, colours)
        pictures["labels (eq. 1)"] = paint(labels, colours)
        columns = 3 if len(pictures) in (3, 5, 6) else 4  # so that no panel stands alone
        return Image.fromarray(panels(pictures, columns, PANEL, self.classes.blend_legend))


def votes_of(
    model: StructuredForest, image: Array, names: Names = None, peaks: int = 3
) -> VotesView:
    """The votes on an image, and the highest `peaks` of the hypotheses that the model takes."""
    if "hough" not in model.spaces:
        raise InputError("the model casts no votes; train it with the predictor 'hull' or 'ism'")
    response = model.evidence(image)
    picture = resize_labels(picture_of(model, image), response.leaves.shape[1:])
    return VotesView(
        response, response.hypotheses[:peaks], picture, ClassPalette.of(model.classes, names)
    )


def priors_of(model: StructuredForest, image: Array, names: Names = None) -> PriorsView:
    """Each of the model's predictors on an image, and the labels that their product gives."""
    return PriorsView(
        model.priors(image), picture_of(model, image), ClassPalette.of(model.classes, names)
    )


def _centre(hypothesis: Hypothesis) -> Ints:
    return np.array(hypothesis.cell) * CELL + CELL // 2
