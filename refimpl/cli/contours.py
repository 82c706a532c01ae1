"""`refimpl contours`: write each image's contour map as `<stem>.png`, bright on black."""

from argparse import ArgumentParser, Namespace
from functools import partial

from refimpl.arrays import Array
from refimpl.base.detector import ContourDetector
from refimpl.cli import batch, options
from refimpl.extensions.region_sources import CONTOUR_METHODS
from refimpl.files.images import write_image


def configure(parser: ArgumentParser) -> None:
    batch.add_options(parser)
    options.add_printed_option(parser)
    options.add_method_options(parser, CONTOUR_METHODS)


def run(args: Namespace) -> int:
    return batch.run(args, partial(_write, options.estimator(args, CONTOUR_METHODS)), ["*.png"])


def _write(detector: ContourDetector, image: Array, task: batch.Task) -> None:
    contours = detector.contours(image, **task.workers.keywords)
    write_image(task.paths["*.png"], contours)
