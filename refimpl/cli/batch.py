"""What `contours`, `regions` and `predict` share: images in, files out, one failure at a time."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from refimpl.arrays import Array
from refimpl.base.workers import Workers
from refimpl.cli import complain, options
from refimpl.errors import InputError
from refimpl.files.datasets.folders import by_stem, list_files
from refimpl.files.images import read_image
from refimpl.files.output import check_outputs


@dataclass(frozen=True)
class Task:
    source: Path
    paths: dict[str, Path]  # where to write, by pattern
    workers: Workers  # a lone image may use them all


Job = Callable[[Array, Task], None]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="images or folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    options.add_list_option(parser)
    options.add_work_options(parser)
    options.add_overwrite_option(parser)


def run(
    args: Namespace, job: Job, patterns: Sequence[str], other_inputs: Sequence[Path] = ()
) -> int:
    """Do every image that can be done, and return the exit status. In a pattern, * is the stem."""
    workers = options.workers(args)
    sources = list(by_stem(list_files(args.inputs, args.list)).values())
    tasks = [
        Task(
            source,
            {pattern: args.output / pattern.replace("*", source.stem) for pattern in patterns},
            workers if len(sources) == 1 else Workers(),
        )
        for source in sources
    ]
    outputs = [path for task in tasks for path in task.paths.values()]
    check_outputs(outputs, [*sources, *other_inputs], args.overwrite)

    status = 0
    for index, error in enumerate(workers.stream(partial(_attempt, job), tasks, "images")):
        options.clear_progress()
        if error:
            complain(error)
            status = 1
        else:
            print(tasks[index].paths[patterns[0]], flush=True)
    return status


def _attempt(job: Job, task: Task) -> str | None:
    try:
        job(read_image(task.source), task)
    except InputError as error:
        return str(error) if str(task.source) in str(error) else f"{task.source}: {error}"
    return None
