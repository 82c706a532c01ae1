"""The forest on pixels. It sees only what is near, and only where the cells leave doubt."""

from functools import partial, reduce
from typing import Self

import numpy as np

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.base.tiling import tiles
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.context.cell_forest import LEVELS, as_bytes
from refimpl.extensions.context.held_out import Crop
from refimpl.extensions.context.layout import ClassSizes
from refimpl.extensions.context.pixel_features import pixel_features
from refimpl.extensions.context.training_pixels import FOLDS, TrainingPixels, sampling_rates
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import class_gain, pixel_tree
from refimpl.forest.histograms import leaf_histograms, normalise
from refimpl.forest.splits import VALUE, square
from refimpl.forest.tree import Tree, forest_average
from refimpl.imaging.resizing import enlarged_part

SURE, THICK = 0.9, 2  # cells are trusted when this sure, of a class over this many cells thick
SAMPLES_FOR_A_CLASS = 8000  # for each tree; twice as many gain nothing
DEPTH, DEPTH_FOR_A_BIT = 12, 4  # and this much more for each bit of a label; deeper is no better
TILE_PIXELS = 768**2  # its features fit in memory, and its margin covers all that they depend on
ROWS_AT_ONCE = 8192  # their features stay in the processor's cache from one tree to the next
FOR_MASKS = {"candidates": 40, "min_leaf": 12}
FOR_STROKES = {
    "candidates": 6,
    "min_leaf": 1,
}  # strokes are few and alike, so the trees must differ


@record
class DoubtfulPixels:
    """The pixels of one image that the pixel forest is asked about."""

    places: Ints  # (N,) in reading order
    features: Floats  # (N, F)

    @classmethod
    def of(cls, image: Array, coarse: Floats, sure: Floats) -> Self:
        is_sure = reduce(np.logical_or, map(np.greater_equal, np.moveaxis(coarse, -1, 0), sure))
        places = np.flatnonzero(~is_sure)
        return cls(places, pixel_features(image, places))


@record
class PixelTree:
    """A tree whose tests read one feature of a pixel, with the table of its leaves."""

    tree: Tree
    likelihood: Ints  # (leaves, K) in units of 1 / LEVELS


@record
class PixelForest:
    """Pixel trees, and the rule for which pixels they are asked about."""

    trees: list[PixelTree]
    sure: Floats  # (K,) a pixel to which the cells give a class this much is left as it is

    def predict(self, image: Array, coarse: Floats) -> Floats:
        """Probabilities (H, W, K). Where the cells' `coarse` ones leave no doubt, those stand."""
        result = np.empty_like(coarse)
        for tile, core in tiles(image.shape, TILE_PIXELS):
            pixels = DoubtfulPixels.of(image[tile], coarse[tile], self.sure)
            part = coarse[tile].copy()
            _judge(self.trees, pixels, np.arange(len(pixels.places)), part)
            result[tile][core] = part[core]
        return result


NO_PIXEL_FOREST = PixelForest([], sure=np.zeros(0))


def grow_pixel_forest(
    crops: list[Crop],
    local: dict[int, Floats],
    shapes: ClassSizes,
    cell_size: float,
    tree_count: int,
    seed: int,
    workers: Workers,
) -> tuple[PixelForest, list[Floats]]:
    """Learn from the pixels that the cells' held-out `local` labels leave in doubt.

    Also returns each crop's probabilities (h, w, K), from the trees that have not seen its pixels.
    """
    # Cells overstate a thin class, and between strokes they are sure and wrong.
    is_trusted = (shapes.thickness > THICK * cell_size) & (not shapes.are_strokes)
    sure, class_count = np.where(is_trusted, SURE, np.inf), len(shapes.areas)
    maps = [enlarged_part(local[crop.image], crop.shape, crop.window) for crop in crops]
    doubtful = [DoubtfulPixels.of(crop.pixels, coarse, sure) for crop, coarse in zip(crops, maps)]
    labels = [crop.labels.take(each.places) for crop, each in zip(crops, doubtful)]
    folds = [crop.folds.take(each.places) for crop, each in zip(crops, doubtful)]
    areas = TrainingSet([], labels, class_count).class_pixels().sum(axis=0)
    if not areas.any():
        return NO_PIXEL_FOREST, maps

    size = min(SAMPLES_FOR_A_CLASS * class_count, areas.sum())
    rates = np.append(sampling_rates(areas, FOLDS * size), 0)
    samples = TrainingPixels.draw(labels, folds, rates, np.random.default_rng(seed))
    rows = [each.features[samples.of_image(n).places] for n, each in enumerate(doubtful)]
    grow = partial(
        _grow_tree,
        np.concatenate(rows),
        samples.with_spare_folds(FOLDS),
        class_count,
        size,
        seed,
        **(FOR_STROKES if shapes.are_strokes else FOR_MASKS),
    )
    trees = workers.map(grow, range(tree_count), "pixel trees")

    for pixels, fold_of, probabilities in zip(doubtful, folds, maps):
        for fold in np.unique(fold_of):
            _judge(
                trees[fold::FOLDS] or trees, pixels, np.flatnonzero(fold_of == fold), probabilities
            )
    return PixelForest(trees, sure), maps


def _grow_tree(
    table: Floats,
    samples: TrainingPixels,
    class_count: int,
    size: int,
    seed: int,
    number: int,
    **settings: int,
) -> PixelTree:
    rng = np.random.default_rng([seed, number])
    chosen = samples.for_tree(number, size, rng)
    canvas, labels = Canvas.of_table(table[chosen]), samples.labels[chosen]
    tree, leaves = pixel_tree(
        canvas,
        labels,
        class_gain(labels),
        rng,
        kinds=[VALUE],
        places=square(1),
        max_depth=DEPTH + round(DEPTH_FOR_A_BIT * np.log2(class_count)),
        **settings,
    )
    counts = leaf_histograms(leaves, labels, tree.leaf_count, class_count)
    return PixelTree(tree, as_bytes(normalise(counts)))


def _judge(trees: list[PixelTree], pixels: DoubtfulPixels, rows: Ints, result: Floats) -> None:
    """Write the trees' answers for those `rows` of the pixels into `result` (H, W, K)."""
    canvas = Canvas.of_table(pixels.features)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = rows[start : start + ROWS_AT_ONCE]
        leaves = [grown.tree.leaves(canvas, block) for grown in trees]
        average = forest_average([grown.likelihood for grown in trees], leaves)
        result.reshape(-1, result.shape[2])[pixels.places[block]] = average / LEVELS
