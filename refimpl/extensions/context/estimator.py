"""`ContextForest`: the fast segmenter, and the default of `refimpl train`."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import parameter
from refimpl.base.report import TrainingReport
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.errors import InputError
from refimpl.extensions.context.cell_forest import CellForest, CellTree, TrainingCells
from refimpl.extensions.context.channels import cell_colours
from refimpl.extensions.context.choice_search import ChoiceSearch
from refimpl.extensions.context.choices import contrast_of
from refimpl.extensions.context.held_out import HeldOut
from refimpl.extensions.context.layout import ClassSizes, Layout, widest_reach
from refimpl.extensions.context.location import location_prior
from refimpl.extensions.context.mirroring import sides_are_alike
from refimpl.extensions.context.model import ContextModel
from refimpl.extensions.context.pixel_forest import NO_PIXEL_FOREST, grow_pixel_forest
from refimpl.extensions.context.selection import (
    choose_pixels,
    choose_scene_priors,
    choose_smoothing,
    keep_strokes,
    pixels_may_pay,
)
from refimpl.extensions.context.storage import STORAGE
from refimpl.extensions.context.training_pixels import FOLDS, fold_map
from refimpl.structured.product import ProductSegmenter

MOST_TREES, PIXEL_TREES = 16, 8  # more gain little
FEWEST_SAMPLES = 2000  # below this, a cell may as well be drawn more than once
TRIAL_SHARE = 8  # a trial tree has this many times fewer samples, so that it is cheap
SMALL_TREE = {"max_depth": 12, "min_leaf": 10}  # and is shallow
STROKE_CANDIDATES = 5  # times fewer; strokes are few and alike, and weaker trees generalise better
TILE_CELLS, SMALLEST_TILE = 512, 2048  # a tile's side; its margin then covers most of the reach


@dataclass(kw_only=True, eq=False)
class ContextForest(ProductSegmenter[ContextModel]):
    """Coarse labels from tests that reach far, sharpened pixel by pixel where that pays.

    A parameter that is None is chosen in training, and `report` shows what it became.
    """

    method = "context"
    max_pixels = 25_000_000
    storage = STORAGE

    trees: int | None = parameter(
        None, "trees T, of which the pixel forest has at most 16; if unset, 8 to 16", int, low=1
    )
    depth: int = parameter(24, "greatest depth D", low=1)
    min_leaf: int | None = parameter(
        None, "fewest samples in a leaf; if unset, it grows with the data", int, low=1
    )
    candidates: int = parameter(100, "split tests tried at a large node", low=1, high=10_000)
    samples: int = parameter(6000, "cells that each tree learns from, for each class", low=10)
    cell_size: int | None = parameter(None, "side of a cell, in pixels", int, low=1)
    reach: int | None = parameter(None, "how far a test probes, in cells", int, low=1, high=256)
    mirror: bool | None = parameter(None, "learn from mirrored images too", bool)
    smoothing: int | None = parameter(
        None, "side of the window that evens out the cells", int, low=1, high=99, odd=True
    )
    spread: int | None = parameter(
        None,
        "how many cells labels spread along like colours, in place of smoothing",
        int,
        high=256,
    )
    pixel_weight: float | None = parameter(
        None, "share of the pixel forest; 0 works on cells alone", float, high=1
    )
    pixel_smoothing: int | None = parameter(None, "blur of the pixel forest", int, high=5)
    global_weight: float | None = parameter(None, "power of the global prior", float, high=4)
    location_weight: float | None = parameter(None, "power of the location prior", float, high=4)
    class_weights: tuple[float, ...] | None = parameter(
        None, "a factor for each class, in the order of their ids", tuple, high=1e6
    )

    def _learn(self, data: TrainingSet, workers: Workers) -> ContextModel:
        return self.learn_and_measure(data, workers)[0]

    def learn_and_measure(
        self, data: TrainingSet, workers: Workers
    ) -> tuple[ContextModel, ChoiceSearch]:
        """The model, and its answers at the held-out pixels, on which a later stage can build."""
        if self.class_weights is not None and len(self.class_weights) != data.class_count:
            raise InputError(
                f"class_weights has {len(self.class_weights)} values; give one for each of the "
                f"{data.class_count} classes"
            )
        shapes = ClassSizes.of(data)
        forest, channels, held_out = self._grow_cell_forest(data, shapes, workers)
        search = ChoiceSearch(held_out, self.get_params(), shapes)

        local, image_wide, colours = {}, {}, {}
        for i in held_out.images:
            folds = fold_map(i, len(channels), channels[i].shape)
            local[i], image_wide[i] = forest.predict_held_out(channels[i], folds)
            colours[i] = cell_colours(channels[i], forest.layout)
        contrast = float(np.mean([contrast_of(each) for each in colours.values()]))
        local = choose_smoothing(search, local, colours, contrast)

        pixels = NO_PIXEL_FOREST
        if pixels_may_pay(search, forest.layout.cell_size):
            trees = self.trees or (MOST_TREES if shapes.are_strokes else PIXEL_TREES)
            pixels, maps = grow_pixel_forest(
                held_out.crops,
                local,
                shapes,
                forest.layout.cell_size,
                min(trees, MOST_TREES),
                self.seed,
                workers,
            )
            choose_pixels(search, maps, [crop.pixels for crop in held_out.crops], contrast)
        native_weights = search.weights

        choose_scene_priors(search, data, image_wide)
        model = ContextModel(
            forest,
            pixels if search.choices.pixel_weight else NO_PIXEL_FOREST,
            search.choices,
            contrast,
            location_prior(data.labels, data.class_count),
            search.weights,
            native_weights,
            search.unseen_jaccard,
        )
        if shapes.are_strokes and self.class_weights is None:
            model = keep_strokes(search, model)
        return model, search

    def _grow_cell_forest(
        self, data: TrainingSet, shapes: ClassSizes, workers: Workers
    ) -> tuple[CellForest, list[Array], HeldOut]:
        """The forest, the channels of each image, and the pixels on which to measure it."""
        rng = np.random.default_rng(self.seed)
        cell_size = self.cell_size or shapes.cell_size()
        layout = Layout(cell_size, self.reach or widest_reach(data.labels, cell_size), mirror=False)
        labelled_cells = max(shapes.areas.sum() // cell_size**2, FEWEST_SAMPLES)
        size = int(min(self.samples * data.class_count, labelled_cells, shapes.areas.sum()))
        enough = MOST_TREES if shapes.are_strokes else min(FOLDS * data.class_count, MOST_TREES)
        count = self.trees or enough
        cells = TrainingCells.draw(data, layout, size, count, rng, workers)
        held_out = HeldOut.draw(data, cells.samples, shapes.are_strokes, rng)

        candidates = math.ceil(self.candidates / (STROKE_CANDIDATES if shapes.are_strokes else 1))
        tree = partial(
            CellTree.grow,
            seed=self.seed,
            candidates=candidates,
            max_depth=self.depth,
            min_leaf=self.min_leaf,
        )
        mirror = self.mirror
        if mirror is None:
            trial_size = max(size // TRIAL_SHARE, min(size, FEWEST_SAMPLES))
            small_tree = partial(tree, cells, layout, size=trial_size, **SMALL_TREE)
            trial = workers.map(small_tree, range(FOLDS), "trial")
            mirror = sides_are_alike(CellForest(layout, trial), cells.channels, held_out)
        if mirror:
            cells, layout = cells.without_sides(), replace(layout, mirror=True)
        trees = workers.map(partial(tree, cells, layout, size=size), range(count), "trees")
        return CellForest(layout, trees), cells.channels, held_out

    def _priors(self, image: Array) -> dict[str, Floats]:
        return self._model.factors(image)

    @property
    def report(self) -> TrainingReport:
        jaccard = dict(zip(self.classes.tolist(), self._model.jaccard.tolist()))
        return TrainingReport(super().report.choices | self._model.chosen, jaccard)

    @property
    def _model(self) -> ContextModel:
        return self.learned.native() if self.scale == "native" else self.learned

    @property
    def _tile_pixels(self) -> int:
        if self._model.choices.needs_whole_scene:
            return self.max_pixels
        side = max(TILE_CELLS * self.learned.cells.layout.cell_size, SMALLEST_TILE)
        return min(int(side**2), self.max_pixels)
