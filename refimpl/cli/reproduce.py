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
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--as-printed", action="store_true", help="use the paper's own formulas, errata included"
    )
    which.add_argument(
        "--ablation",
        action="store_true",
        help="go from the printed method to the default, one departure a row",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with fractions")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    options.add_work_options(parser)


def run(args: Namespace) -> int:
    experiment = import_module(f"refimpl.experiments.{args.paper}")
    workers, seed = options.workers(args), Estimator(seed=args.seed).seed
    if args.ablation:
        tables = experiment.ablation(args.data, workers, seed)
    else:
        tables = experiment.reproduce(args.data, workers, seed, args.as_printed)
    if args.json:
        print(json.dumps([asdict(table) for table in tables], indent=2))
    else:
        print("\n\n".join(map(_markdown, tables)))
    return 0


def _markdown(table: Table) -> str:
    if not table.rows:
        return table.title
    rows = [_cells(row, table.percent) for row in table.rows]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    corner = "ours (paper)" if any(row.paper for row in table.rows) else ""
    cells = [[corner, *columns]]
    for row, filled in zip(table.rows, rows):
        cells.append([row.name, *(filled.get(column, "") for column in columns)])
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in cells]
    return "\n".join([table.title, "", *lines])


def _cells(row: Row, percent: bool) -> dict[str, str]:
    scale, digits = (100, ".1f") if percent else (1, ".3f")
    cells = {column: f"{scale * value:{digits}}" for column, value in row.ours.items()}
    for column in cells.keys() & row.paper.keys():
        cells[column] += f" ({scale * row.paper[column]:.4g})"
    return cells | {f"{task}, CPU s": f"{seconds:.2f}" for task, seconds in row.seconds.items()}
