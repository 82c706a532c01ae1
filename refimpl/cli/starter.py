"""`refimpl starter`: write a port that builds and runs, with a stub for each operation."""

import shlex
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from refimpl.cli import options
from refimpl.cli.check import require_hypothesis
from refimpl.files.output import atomic_write, check_outputs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("language", choices=["python", "cpp"])
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    options.add_overwrite_option(parser)


def run(args: Namespace) -> int:
    require_hypothesis("starter")
    starter = import_module(f"refimpl.oracle.starter.{args.language}")
    texts = {args.output / name: text for name, text in starter.files().items()}
    check_outputs(texts, overwrite=args.overwrite)
    for path, text in texts.items():
        with atomic_write(path) as file:
            file.write(text.encode())
        print(path)
    print("next:", f"cd {shlex.quote(str(args.output))}", *starter.COMMANDS, sep="\n    ")
    return 0
