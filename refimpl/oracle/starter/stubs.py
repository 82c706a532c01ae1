"""What a stub says, in any language."""

import inspect
import textwrap

from refimpl.oracle.operation import Operation

WORKED_EXAMPLE = "goes_right"  # it comes written, so that a new port passes at once
LINE = 94  # characters, which leaves room for a comment's margin

ADVICE = """\
The stubs come in the order of the chapters, and each needs only those before it. Write one, and
check again: the report says what is done and what is next. Leave the inputs unchanged. An axis
has one letter throughout a stub. Images are (row, column, channel), and logarithms are natural.
The large cases have sums of 140,000 terms, too long for a single float32 accumulator."""


def description(operation: Operation) -> str:
    """The formula, the equations that it stands for, the shapes, and the laws that it keeps."""
    lines = [inspect.cleandoc(operation.formula), ""]
    if operation.equations:
        lines.append(f"In the papers: {', '.join(operation.equations)}.")
    lines += _wrapped(f"Takes  {operation.takes}") + [f"Gives  {operation.gives}"]
    if laws := [invariant.__name__.replace("_", " ") for invariant in operation.invariants]:
        lines += _wrapped(f"Laws   {'; '.join(laws)}")
    return "\n".join(lines)


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, LINE, subsequent_indent=" " * len("Takes  "))
