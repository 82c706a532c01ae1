"""What `contours`, `regions` and `predict` share: images in, files out, one failure at a time."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from refimpl.arrays import Array
from refimpl.base.workers import Workers
from refimpl.cli import complain, options
from refimpl.cli.isolation import isolated
from refimpl.errors import InputError
from refimpl.files.datasets.folders import by_stem, list_files
from refimpl.files.images import read_image
from refimpl.files.output import OutputExistsError, check_outputs


@dataclass(frozen=True)
class Task:
    source: Path
    paths: dict[str, Path]  # the outputs that are still to be written, by pattern
    workers: Workers = Workers()  # a lone image may use them all


Job = Callable[[Array, Task], None]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="images or folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    options.add_list_option(parser)
    options.add_work_options(parser)
    options.add_overwrite_option(parser)
    parser.add_argument(
        "--resume", action="store_true", help="keep existing outputs, and write the missing ones"
    )


def run(
    args: Namespace, job: Job, patterns: Sequence[str], other_inputs: Sequence[Path] = ()
) -> int:
    """Do every image that can be done, and return the exit status. In a pattern, * is the stem."""
    workers = options.workers(args)
    tasks = _tasks(args, patterns, other_inputs)
    if len(tasks) == 1:
        errors: Iterable[str | None] = [_attempt(job, workers, tasks[0])]
    else:
        errors = isolated(partial(_attempt, job, Workers()), tasks, workers, "images", _killed)
    status = 0
    for error, task in zip(errors, tasks):
        options.clear_progress()
        if error:
            complain(error)
            status = 1
        else:
            print(next(iter(task.paths.values())), flush=True)
    return status


def _tasks(args: Namespace, patterns: Sequence[str], other_inputs: Sequence[Path]) -> list[Task]:
    """The images that have outputs to write, once it is sure that these would lose nothing."""
    if args.resume and args.overwrite:
        raise InputError("--resume keeps outputs and --overwrite replaces them; give only one")
    sources = list(by_stem(list_files(args.inputs, args.list)).values())
    paths = [{p: args.output / p.replace("*", source.stem) for p in patterns} for source in sources]
    outputs = [path for each in paths for path in each.values()]
    try:
        check_outputs(outputs, [*sources, *other_inputs], args.overwrite or args.resume)
    except OutputExistsError as error:
        raise InputError(f"{error}, or --resume to write only what is missing") from None
    if args.resume:  # a file is written whole or not at all, so one that exists is finished
        paths = [{p: path for p, path in each.items() if not path.exists()} for each in paths]
        print(f"already done: {paths.count({})} of {len(paths)} images", file=sys.stderr)
    return [Task(source, each) for source, each in zip(sources, paths) if each]


def _attempt(job: Job, workers: Workers, task: Task) -> str | None:
    try:
        job(read_image(task.source), replace(task, workers=workers))
    except InputError as error:
        return str(error) if str(task.source) in str(error) else f"{task.source}: {error}"
    except MemoryError:
        return f"{task.source}: ran out of memory; shrink it, or use fewer --jobs"
    except BrokenExecutor:
        return _killed(task)
    return None


def _killed(task: Task) -> str:
    return f"{task.source}: its process was killed, most likely for lack of memory; shrink it"
