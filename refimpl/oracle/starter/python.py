"""The starter in Python."""

import textwrap

from refimpl.oracle.formulas import CHAPTERS
from refimpl.oracle.operation import Operation
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.starter.stubs import ADVICE, WORKED_EXAMPLE, description

COMMANDS = ["refimpl check --module port.py --small"]
HEAD = f'''"""A port of refimpl's operations. Check it with

    {COMMANDS[0]}

Leave out `--small` once your code is fast. Add `--only NAME` for one operation, and `--bench` to
time it. Arguments are NumPy arrays of bool, int64 and float64, and plain numbers. A function that
returns float32 is held to float32's tolerance.

{ADVICE}
"""

import numpy as np

BYTE_IMAGES = False  # True, if routing takes only uint8 images with int16 thresholds
'''


def files() -> dict[str, str]:
    parts = [HEAD]
    for chapter, names in CHAPTERS.items():
        parts += [f"# Chapter: {chapter}\n", *(_stub(OPERATIONS[name]) for name in names)]
    return {"port.py": "\n\n".join(parts)}


def _stub(operation: Operation) -> str:
    body = "raise NotImplementedError"
    if operation.name == WORKED_EXAMPLE:
        body = "return np.greater_equal(response, threshold)"
    inside = textwrap.indent(f'"""{description(operation)}\n"""\n{body}\n', "    ")
    return f"def {operation.name}({', '.join(operation.parameters)}):\n{inside}"
