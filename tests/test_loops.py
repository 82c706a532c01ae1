"""The loops are a right port, and a witness that owes nothing to the package."""

import re
from pathlib import Path

from hypothesis import settings

from refimpl.oracle import OPERATIONS, check
from specs.ports import loops


def test_the_loops_pass_every_operation_of_the_oracle():
    report = check(loops, small=True, examples=settings().max_examples // 6)
    assert report.named("passed") == list(OPERATIONS), report


def test_the_loops_import_nothing_from_the_package():
    source = "".join(path.read_text("utf-8") for path in Path(loops.__file__).parent.glob("*.py"))
    imported = set(re.findall(r"(?m)^ *(?:from|import) (\w+)", source))
    assert imported == {"dataclasses", "itertools", "math", "numpy"}
