"""`refimpl demo`: every method on scenes that it draws itself."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from refimpl.cli import options
from refimpl.files.images import write_image
from refimpl.files.output import check_outputs

PARTS = "scrf", "structured", "rf2", "extensions"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("demo"), metavar="DIR")
    options.add_overwrite_option(parser)


def run(args: Namespace) -> int:
    earlier = [path for part in PARTS for path in args.output.glob(f"{part}-*.png")]
    check_outputs(earlier, overwrite=args.overwrite)
    for part in PARTS:
        for figure in import_module(f"refimpl.demo.{part}").figures():
            path = args.output / f"{figure.name}.png"
            check_outputs([path], overwrite=args.overwrite)
            write_image(path, figure.picture)
            print(f"{path}\n    {figure.caption}", flush=True)
    return 0
