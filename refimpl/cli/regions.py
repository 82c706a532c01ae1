"""`refimpl regions`: write each image's hierarchy as `ucm2` in `<stem>.mat`, and a picture."""

from argparse import ArgumentParser, Namespace
from functools import partial

import numpy as np

from refimpl.arrays import Array
from refimpl.base.detector import ContourDetector
from refimpl.cli import batch, options
from refimpl.errors import InputError
from refimpl.extensions.region_sources import CONTOUR_METHODS
from refimpl.files.datasets.bsds import write_ucm2
from refimpl.files.images import write_image
from refimpl.imaging.drawing import outlined
from refimpl.imaging.hierarchy import Hierarchy, region_hierarchy
from refimpl.imaging.resizing import resize, resize_labels, shape_within

METHODS = {name: CONTOUR_METHODS[name] for name in ("refined", "scrf")}  # the better one first
PICTURED_REGIONS = 30


def configure(parser: ArgumentParser) -> None:
    batch.add_options(parser)
    cut = parser.add_mutually_exclusive_group()
    cut.add_argument("--count", type=int, metavar="N", help="also write N regions, in DIR/labels")
    cut.add_argument(
        "--threshold",
        type=float,
        metavar="X",
        help="also write the regions whose borders are stronger than X, in DIR/labels",
    )
    options.add_method_options(parser, METHODS)


def run(args: Namespace) -> int:
    detector = options.estimator(args, METHODS)
    if args.count is not None and args.count < 1:
        raise InputError(f"--count is {args.count}; give 1 or more")
    if args.threshold is not None and not 0 <= args.threshold <= 1:
        raise InputError(f"--threshold is {args.threshold:g}; give a strength from 0 to 1")
    labels = [] if args.count is None and args.threshold is None else ["labels/*.png"]
    job = partial(_write, detector, args.count or PICTURED_REGIONS, args.threshold)
    return batch.run(args, job, ["*.mat", "*.png", *labels])


def _write(
    detector: ContourDetector, count: int, threshold: float | None, image: Array, task: batch.Task
) -> None:
    contours = detector.contours(image, **task.workers.keywords)
    # The contours of a large image hold no more detail than the size that they were found at.
    small = region_hierarchy(resize(contours, shape_within(image.shape, detector.max_pixels)))
    finest = resize_labels(small.finest.astype(np.int32), image.shape)
    hierarchy = Hierarchy(finest, small.merges, small.strengths.astype(np.float32))
    if threshold is not None:
        count = 1 + int((hierarchy.strengths.astype(float) > threshold).sum())
    regions = hierarchy.cut(count)
    if path := task.paths.get("*.mat"):
        write_ucm2(path, hierarchy.ucm2())
    if path := task.paths.get("*.png"):
        write_image(path, outlined(image, regions))
    if path := task.paths.get("labels/*.png"):  # from 1, since viewers take 0 as the background
        write_image(path, regions.astype(np.uint16) + 1)
