"""The manual and the code agree."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "specs").glob("*.md"))]
ITEMS = [
    *(f"[SCRF eq. {number}]" for number in range(1, 13)),
    *(f"[Structured eq. {number}]" for number in range(1, 15)),
    *(f"[RF2 eq. {number}]" for number in range(1, 7)),
    "[RF2 theorem 1]",
    "[RF2 proposition 1]",
    "[RF2 proposition 2]",
]
TAG = r"\[(?:SCRF|Structured|RF2) \w+\.? \d+\]"
FUNCTION, TEST = r"`(refimpl(?:\.\w+)+)`", r"`(tests/[\w/]+\.py)::(\w+)`"


def definitions(path):
    tree = ast.parse(path.read_text("utf-8"))
    return [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


SOURCES = [path for path in (ROOT / "refimpl").rglob("*.py") if "oracle" not in path.parts]
TAGGED = {
    (tag, f"{module_name(path)}.{node.name}")
    for path in SOURCES
    for node in definitions(path)
    for tag in re.findall(TAG, ast.get_docstring(node) or "")
}
ROWS = [
    (row[1], row[0])
    for paper in ("scrf", "structured", "rf2")
    for row in re.finditer(
        rf"(?m)^\| ({TAG}) \|.*", (ROOT / f"specs/{paper}.md").read_text("utf-8")
    )
]


def test_all_35_numbered_items_have_a_tagged_function():
    assert len(ITEMS) == 35
    assert {tag for tag, _ in TAGGED} == set(ITEMS)


def test_tags_and_tables_agree_in_both_directions():
    assert {(tag, name) for tag, row in ROWS for name in re.findall(FUNCTION, row)} == TAGGED


def test_every_row_names_a_test():
    assert [tag for tag, row in ROWS if not re.search(TEST, row)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_names_exists(page):
    text = page.read_text("utf-8")
    for path, name in re.findall(TEST, text):
        assert name in [node.name for node in definitions(ROOT / path)]
    for name in re.findall(FUNCTION, text):
        if not name.startswith(("refimpl.oracle", "refimpl.json")):
            assert pkgutil.resolve_name(name)
    for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text):
        assert (page.parent / link).exists()


LAYERS = [
    {"arrays", "errors"},
    {"imaging"},
    {"files", "metrics", "forest"},
    {"base"},
    {"scrf", "structured", "rf2"},
    {"extensions"},
    {"api"},
    {"demo"},
    {"oracle", "experiments"},
    {"cli"},
    {"__init__", "__main__"},
]


def test_imports_point_down_and_the_papers_stand_apart():
    height = {part: index for index, layer in enumerate(LAYERS) for part in layer}
    for path in (ROOT / "refimpl").rglob("*.py"):
        own = module_name(path).split(".")[1]
        for used in re.findall(r"(?m)^ *from refimpl\.(\w+)", path.read_text("utf-8")):
            assert used == own or height[used] < height[own], f"{path} imports {used}"
