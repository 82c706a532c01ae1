"""What `contours`, `regions` and `predict` share: images in, files out, one failure at a time."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from refimpl.arrays import Array
from refimpl.cli import complain, options
from refimpl.errors import InputError
from refimpl.files.folders import list_files
from refimpl.files.images import read_image
from refimpl.files.output import plan_outputs

Job = Callable[[Array, list[Path], int | None], None]
"""Given an image, the paths to write, and the processes that it may use."""


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="images or folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    options.add_list_option(parser)
    options.add_work_options(parser)
    options.add_overwrite_option(parser)


def run(
    args: Namespace, job: Job, endings: Sequence[str], other_inputs: Sequence[Path] = ()
) -> int:
    """Do every image that can be done, and print what was written. Returns the exit status."""
    workers = options.workers(args)
    inputs = list_files(args.inputs, args.list)
    outputs = plan_outputs(inputs, args.output, endings, args.overwrite, other_inputs)
    attempt = partial(_attempt, job, workers.jobs if len(inputs) == 1 else None)
    status = 0
    for index, error in enumerate(workers.stream(attempt, list(zip(inputs, outputs)), "images")):
        options.clear_progress()
        if error:
            complain(error)
            status = 1
        else:
            print(outputs[index][0], flush=True)
    return status


def _attempt(job: Job, jobs: int | None, paths: tuple[Path, list[Path]]) -> str | None:
    source, targets = paths
    try:
        job(read_image(source), targets, jobs)
    except InputError as error:
        return str(error) if str(source) in str(error) else f"{source}: {error}"
    return None
