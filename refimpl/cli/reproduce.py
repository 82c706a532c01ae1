"""`refimpl reproduce`: run a paper's experiment, and print our figures beside the paper's."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from refimpl.base.parameters import Estimator
from refimpl.cli import options
from refimpl.experiments import Row, Table


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paper", choices=["scrf", "structured", "rf2"])
    parser.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="for scrf, the BSDS500 folder that has images/ and groundTruth/; otherwise the MSRC "
        "folder that has Images/, GroundTruth/, Train.txt and Test.txt",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with fractions")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    options.add_work_options(parser)


def run(args: Namespace) -> int:
    experiment = import_module(f"refimpl.experiments.{args.paper}")
    tables = experiment.reproduce(args.data, options.workers(args), Estimator(seed=args.seed).seed)
    if args.json:
        print(json.dumps([asdict(table) for table in tables], indent=2))
    else:
        print("\n\n".join(map(_markdown, tables)))
    return 0


def _markdown(table: Table) -> str:
    def cell(row: Row, column: str) -> str:
        if column not in row.ours:
            return ""
        scale, digits = (100, ".1f") if table.percent else (1, ".3f")
        paper = f" ({scale * row.paper[column]:.4g})" if column in row.paper else ""
        return f"{scale * row.ours[column]:{digits}}{paper}"

    columns = list(dict.fromkeys(column for row in table.rows for column in row.ours))
    cells = [["ours (paper)", *columns]]
    cells += [[row.name, *(cell(row, column) for column in columns)] for row in table.rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells]
    return "\n".join([table.title, "", *lines])
