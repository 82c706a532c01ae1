"""`refimpl regions`: write each image's hierarchy as `ucm2` in `<stem>.mat`, and a picture."""

from argparse import ArgumentParser, Namespace
from functools import partial

import numpy as np

from refimpl.api import CONTOUR_METHODS
from refimpl.arrays import Array
from refimpl.cli import batch, options
from refimpl.files.datasets.bsds import write_ucm2
from refimpl.files.images import write_image
from refimpl.imaging.drawing import outlined
from refimpl.imaging.hierarchy import Hierarchy, region_hierarchy
from refimpl.imaging.resizing import resize, resize_labels, shape_within
from refimpl.scrf.estimator import ContourForest

METHODS = {name: CONTOUR_METHODS[name] for name in ("refined", "scrf")}  # the better one first
PICTURED_REGIONS = 30


def configure(parser: ArgumentParser) -> None:
    batch.add_options(parser)
    options.add_method_options(parser, METHODS)


def run(args: Namespace) -> int:
    forest = options.estimator(args, METHODS)
    return batch.run(args, partial(_write, forest), ["*.mat", "*.png"])


def _write(forest: ContourForest, image: Array, task: batch.Task) -> None:
    contours = forest.contours(image, **task.workers.keywords)
    # The contours of a large image hold no more detail than the size that they were found at.
    small = region_hierarchy(resize(contours, shape_within(image.shape, forest.max_pixels)))
    finest = resize_labels(small.finest.astype(np.int32), image.shape)
    hierarchy = Hierarchy(finest, small.merges, small.strengths.astype(np.float32))
    write_ucm2(task.paths["*.mat"], hierarchy.ucm2())
    write_image(task.paths["*.png"], outlined(image, hierarchy.cut(PICTURED_REGIONS)))
