"""The page of invariants names real tests, and leaves no equation out."""

import re
from importlib import import_module
from pathlib import Path

from tests.test_specs import ITEMS, TAG

PAGE = (Path(__file__).parents[1] / "specs/invariants.md").read_text("utf-8")
TABLES = re.findall(r"\| of \| what holds \| why \| test \|\n.*\n((?:\|.*\n)+)", PAGE)
ROWS = [line[2:-2].split(" | ") for table in TABLES for line in table.splitlines()]


def test_every_numbered_item_has_an_invariant():
    assert {tag for of, *_ in ROWS for tag in re.findall(TAG, of)} == set(ITEMS)


def test_every_invariant_has_a_reason_and_a_test():
    for _, what, why, test in ROWS:
        assert what and why and re.fullmatch(r"`tests/[\w/]+\.py::test_\w+`", test)


def test_every_test_on_the_page_exists():
    for path, name in re.findall(r"(tests/[\w/]+)\.py::(\w+)", PAGE):
        assert callable(getattr(import_module(path.replace("/", ".")), name))
