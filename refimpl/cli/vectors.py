"""`refimpl vectors`: copy out the frozen test vectors."""

from argparse import ArgumentParser, Namespace
from importlib.resources import files
from pathlib import Path

from refimpl.cli import options
from refimpl.files.output import atomic_write, check_outputs
from refimpl.oracle.encoding import VERSION


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    options.add_overwrite_option(parser)


def run(args: Namespace) -> int:
    source = files("refimpl.oracle") / "vectors" / f"v{VERSION}.jsonl"
    target = args.output / source.name
    check_outputs([target], overwrite=args.overwrite)
    with atomic_write(target) as file:
        file.write(source.read_bytes())
    print(target)
    return 0
