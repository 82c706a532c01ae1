"""The manual and the code agree."""

import ast
import pkgutil
import re

import pytest
from PIL import Image

from refimpl.oracle.operations import OPERATIONS
from specs.photo import photo_figure
from specs.refresh import (
    FIGURES,
    PAGES,
    QUOTE,
    ROOT,
    demo_figures,
    has_drifted,
    shown_figures,
    with_fresh_quotes,
)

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


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8")))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


SOURCES = [path for path in (ROOT / "refimpl").rglob("*.py") if "oracle" not in path.parts]
TAGGED = {
    (tag, f"{module_name(path)}.{node.name}")
    for path in SOURCES
    for node in definitions(path)
    for tag in re.findall(TAG, ast.get_docstring(node) or "")
}
CHAPTERS = {
    name: (ROOT / f"specs/{name}.md").read_text("utf-8")
    for name in ("forest", "scrf", "structured", "rf2")
}
BOOK = "".join(CHAPTERS.values())


def test_all_35_numbered_items_have_a_tagged_function():
    assert len(ITEMS) == 35
    assert {tag for tag, _ in TAGGED} == set(ITEMS)


def test_the_chapters_quote_every_tagged_function():
    quoted = {
        f"{module_name(ROOT / path)}.{name}"
        for path, names in QUOTE.findall(BOOK)
        for name in names.split(", ")
    }
    assert {name for _, name in TAGGED} - quoted == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_quoted_source_is_current(page):
    text = page.read_text("utf-8")
    assert text == with_fresh_quotes(text), "run python -m specs.refresh --quotes"


def test_a_stale_quote_is_renewed():
    stale = "```python\n# refimpl/forest/splits.py: goes_right\nreturn response > threshold\n```"
    fresh = with_fresh_quotes(stale)
    assert fresh.endswith('"""\n    return response >= threshold\n```')
    assert ">>>" not in fresh


def test_the_demo_draws_the_stored_figures_and_every_figure_has_a_source():
    drawn, stored = demo_figures(), {path.name for path in FIGURES.iterdir()}
    assert [name for name in stored & set(drawn) if has_drifted(name, drawn[name])] == []
    assert stored == shown_figures() | {"photo.jpg"}
    saved = re.findall(r'\.save(?:_gif)?\("([\w.-]+)"\)', BOOK)
    assert stored - set(drawn) == {*saved, "photo.jpg"}


def test_the_readmes_picture_is_current():
    pytest.importorskip("skimage")
    assert not has_drifted("photo.jpg", photo_figure())


def test_a_changed_panel_is_drift():
    with Image.open(FIGURES / "scrf-mixtures.png") as stored:
        changed = stored.copy()
    assert not has_drifted("scrf-mixtures.png", changed)
    changed.paste("white", (480, 80, 540, 140))
    assert has_drifted("scrf-mixtures.png", changed)


def test_the_chapters_set_every_stub_of_the_course_in_its_order():
    lines = re.findall(r"(?m)^\*\*Course:\*\*.*", BOOK)
    assert re.findall(r"`(\w+)`", "".join(lines)) == list(OPERATIONS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_names_exists(page):
    text = page.read_text("utf-8")
    for path, name in re.findall(TEST, text):
        assert name in [node.name for node in definitions(ROOT / path)]
    for name in re.findall(FUNCTION, text):
        if not name.startswith(("refimpl.oracle", "refimpl.json")):
            assert pkgutil.resolve_name(name)
    for link, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / (link or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


LAYERS = [
    {"arrays", "errors"},
    {"imaging"},
    {"files", "metrics", "forest"},
    {"base"},
    {"scrf", "structured", "rf2"},
    {"extensions"},
    {"api"},
    {"explain"},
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
