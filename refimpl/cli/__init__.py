"""The command line. Each command is a module with `configure(parser)` and `run(args)`."""

import io
import os
import re
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from refimpl import __version__
from refimpl.errors import InputError, respell_settings

COMMANDS = {
    "demo": "draw scenes, run every method on them, and write pictures",
    "contours": "find the contours of images, with no training",
    "regions": "build a hierarchy of regions from each image's contours",
    "train": "learn a segmenter from images and masks",
    "predict": "label images with a trained model",
    "score": "compare contours, regions or labels with the truth",
    "reproduce": "run a paper's experiment, and print our table beside theirs",
    "check": "test another implementation of the equations against this one",
    "starter": "write a port that builds and runs, with a stub for each operation",
    "trace": "write the inputs and outputs of each stage of a method, for a port to follow",
    "vectors": "write the frozen test vectors",
}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    # Work is spread over processes, and BLAS threads would only fight with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it is cp1252, with no λ
            stream.reconfigure(errors="backslashreplace")
    try:
        args = _parser(argv).parse_args(argv)
        with _signals_interrupt():
            return args.run(args)
    except InputError as error:
        complain(str(error))
    except BrokenPipeError:
        pass
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (MemoryError, BrokenExecutor):
        complain("ran out of memory, or a worker was killed; use fewer --jobs or smaller inputs")
    except KeyboardInterrupt:
        complain("interrupted; finished outputs are kept")
        return 130
    return 1


def complain(message: str) -> None:
    """One line on standard error, in which the settings that it names are flags."""
    print(f"refimpl: {with_flags(message)}", file=sys.stderr)


def with_flags(message: object) -> str:
    return respell_settings(str(message), _as_typed)


def flag(name: str) -> str:
    """The flag for a keyword argument.

    >>> flag("min_leaf"), flag("list_file")
    ('--min-leaf', '--list')
    """
    return "--" + name.removesuffix("_file").replace("_", "-")


def _as_typed(name: str, value: str | bool) -> str:
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    return (
        f"{flag(name)} {value}" if re.fullmatch(r"[\w,.+-]+", value) else f'{flag(name)} "{value}"'
    )


def _parser(argv: Sequence[str]) -> ArgumentParser:
    parser = Parser(prog="refimpl", description="Random forests with a sense of space.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:  # import only what will run
            module = import_module(f"refimpl.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """Let `kill` or a closed terminal act like Ctrl-C, which cleans up and stops the workers."""
    fatal = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]
    fatal = [s for s in fatal if signal.getsignal(s) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
