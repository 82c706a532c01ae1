"""The second half of training: steps that each measure some choices on held-out pixels."""

from dataclasses import replace

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.training_set import TrainingSet
from refimpl.extensions.context.choice_search import ChoiceSearch
from refimpl.extensions.context.choices import Choices
from refimpl.extensions.context.class_weights import keeping_strokes
from refimpl.extensions.context.location import location_prior
from refimpl.extensions.context.model import ContextModel
from refimpl.extensions.context.training_pixels import FOLDS
from refimpl.imaging.resizing import resize
from refimpl.structured.priors import posterior

SMOOTHINGS, SPREADS = (1, 3, 5), (0, 2, 8)  # in cells
PIXEL_SMOOTHINGS, PIXEL_SPREADS = (0, 1, 2), (0, 2, 4)  # in steps
# What is near changes less from one batch of images to the next, so the cells must gain clearly.
PIXEL_WEIGHTS, CELLS_GAIN = (0.8, 0.4), 0.01
# Strokes avoid the borders, where the pixel forest would show its worth, so it starts out ahead.
# It may yield to the cells among several classes, which near features often cannot tell apart.
STROKES_PIXEL_WEIGHTS, STROKES_GAIN = (0.6, 0.3), 0.03
GLOBAL_WEIGHTS, LOCATION_WEIGHTS = (0.0, 1.0), (0.0, 0.5, 1.0)
# The priors of a whole scene tie a model to its framing, so they must gain clearly. With few images
# they must gain more, since neighbouring slices or frames flatter them.
SCENE_GAIN, MANY_SCENES = 0.01, 40
BORDER_SHARE = 0.25  # pixels are tried if a band one cell wide could be this much of the errors


def choose_smoothing(
    search: ChoiceSearch, local: dict[int, Floats], colours: dict[int, Floats], contrast: float
) -> dict[int, Floats]:
    """Given the held-out labels of each image's cells, return them as they are best smoothed."""

    def smoothed(choices: Choices) -> dict[int, Floats]:
        return {i: choices.smooth_cells(local[i], colours[i], contrast) for i in local}

    def product(choices: Choices) -> Floats:
        return search.held_out.read_cells(smoothed(choices))

    if search.parameters["spread"] or (search.has_strokes and not search.parameters["smoothing"]):
        search.choose("spread", SPREADS, product)
    else:
        search.choose("smoothing", SMOOTHINGS, product)
    return smoothed(search.choices)


def pixels_may_pay(search: ChoiceSearch, cell_size: float) -> bool:
    """Whether some class is so thin, or so well found, that its errors lie along its border."""
    if search.parameters["pixel_weight"] is not None:
        return search.parameters["pixel_weight"] > 0
    errors, shapes = 1 - np.nan_to_num(search.unseen_jaccard, nan=1), search.shapes
    border_band = shapes.borders * cell_size / 2 / np.maximum(shapes.areas, 1)
    return search.has_strokes or bool((border_band > BORDER_SHARE * errors).any())


def choose_pixels(
    search: ChoiceSearch, maps: list[Floats], images: list[Array], contrast: float
) -> None:
    """Weigh the pixel forest's held-out `maps` against the cells' labels."""
    local = search.evidence
    smoothed: dict[int, Floats] = {}

    def product(choices: Choices) -> Floats:
        steps = choices.pixel_smoothing
        if steps not in smoothed:
            smoothed[steps] = search.held_out.read_pixels(
                choices.smooth_pixels(each, image, contrast) for each, image in zip(maps, images)
            )
        pixels = smoothed[steps] if choices.pixel_weight else None
        return posterior([*choices.factors(local, pixels, np.ones(1, np.float32), None).values()])

    steps = PIXEL_SPREADS if search.choices.spread else PIXEL_SMOOTHINGS
    if search.has_strokes:
        weights = STROKES_PIXEL_WEIGHTS if local.shape[1] > 2 else STROKES_PIXEL_WEIGHTS[:1]
        search.choose("pixel_weight", weights, product, STROKES_GAIN)
        search.choose("pixel_smoothing", steps, product)
    else:  # the blur is chosen first, and with the pixel forest at its loudest
        search.choose("pixel_weight", PIXEL_WEIGHTS[:1], product)
        search.choose("pixel_smoothing", steps, product)
        search.choose("pixel_weight", PIXEL_WEIGHTS, product, CELLS_GAIN)
        search.choose("pixel_weight", [0.0, search.choices.pixel_weight], product)


def choose_scene_priors(
    search: ChoiceSearch, data: TrainingSet, image_wide: dict[int, Floats]
) -> None:
    """Weigh the global and the location prior against the evidence so far."""
    so_far = search.evidence
    others = (
        [mask for index, mask in enumerate(data.labels) if index % FOLDS != fold]
        for fold in range(FOLDS)
    )
    by_fold = [location_prior(masks, data.class_count) for masks in others]
    location = search.held_out.read_cells({i: by_fold[i % FOLDS] for i in image_wide})
    holds = search.held_out.read_cells({i: prior[None, None] for i, prior in image_wide.items()})

    def product(choices: Choices) -> Floats:
        return posterior([*choices.factors(so_far, None, holds, location).values()])

    # Only whole images that are held out can show what the priors are worth on a new one.
    are_scenes = len(data.labels) >= FOLDS and search.parameters["scale"] != "native"
    least_gain = SCENE_GAIN * max(MANY_SCENES / len(data.labels), 1)
    for name, values in ("global_weight", GLOBAL_WEIGHTS), ("location_weight", LOCATION_WEIGHTS):
        tried = values if are_scenes and not search.has_strokes else [0.0]
        search.choose(name, tried, product, least_gain)


def keep_strokes(search: ChoiceSearch, model: ContextModel) -> ContextModel:
    """A user's strokes must keep their labels, even where two classes look alike."""
    held_out = search.held_out
    unweighted = replace(model, class_weights=np.ones_like(search.weights))
    products = (posterior([*unweighted.factors(crop.pixels).values()]) for crop in held_out.crops)
    seen = held_out.read_pixels(map(resize, products, (c.labels.shape for c in held_out.crops)))
    weights = keeping_strokes(search.weights, seen, held_out)
    search.weights, search.jaccard = weights, held_out.jaccard(search.evidence * weights)
    return replace(
        model, class_weights=weights, native_class_weights=weights, jaccard=search.unseen_jaccard
    )
