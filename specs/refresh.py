"""Bring the manual's quoted source and its figures up to date: `python -m specs.refresh`.

A Python block whose first line is `# path: name, name` quotes those definitions. A figure comes
from the page's own example that saves it, from `refimpl demo`, or from `specs/photo.py`.
With `--quotes`, the figures are left alone.
"""

import ast
import contextlib
import doctest
import re
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

from refimpl.cli.demo import PARTS
from specs.photo import photo_figure

ROOT = Path(__file__).parents[1]
FIGURES = ROOT / "specs" / "figures"
PAGES = [ROOT / "README.md", *sorted((ROOT / "specs").glob("*.md"))]
QUOTE = re.compile(r"(?ms)^```python\n# ([\w/]+\.py): ([\w., ]+)\n.*?^```$")
DOCTEST = re.compile(r'(?s)\n\n( *)>>> .*?"""')
BLOCK, VISIBLE, MOST_CHANGED = 16, 24, 0.005  # in pixels, in levels of 255, and of the blocks


def source(path: str, name: str) -> str:
    """A function or method as its file has it, less the examples in its docstring."""
    text = (ROOT / path).read_text("utf-8")
    node = ast.parse(text)
    for part in name.split("."):
        node = {getattr(child, "name", None): child for child in node.body}[part]
    lines = text.splitlines()[node.lineno - 1 : node.end_lineno]
    return DOCTEST.sub(r'\n\1"""', textwrap.dedent("\n".join(lines)))


def with_fresh_quotes(page: str) -> str:
    def quote(block: re.Match[str]) -> str:
        path, names = block.groups()
        code = "\n\n\n".join(source(path, name) for name in names.split(", "))
        return f"```python\n# {path}: {names}\n{code}\n```"

    return QUOTE.sub(quote, page)


def shown_figures() -> set[str]:
    """The names of the files in `figures/` that some page shows."""
    pages = "".join(page.read_text("utf-8") for page in PAGES)
    return set(re.findall(r"figures/([\w.-]+)\)", pages))


def demo_figures() -> dict[str, Image.Image]:
    figures = (each for part in PARTS for each in import_module(f"refimpl.demo.{part}").figures())
    return {f"{figure.name}.png": Image.fromarray(figure.picture) for figure in figures}


def has_drifted(name: str, fresh: Image.Image) -> bool:
    """Whether a stored figure shows something else. Fonts and rounding differ between machines."""
    with Image.open(FIGURES / name) as stored:
        frames = {getattr(each, "n_frames", 1) for each in (stored, fresh)}
        if stored.size != fresh.size or len(frames) > 1:
            return True
        old, new = (np.array(each.convert("RGB").reduce(BLOCK), int) for each in (stored, fresh))
    return bool((np.abs(old - new).max(axis=2) > VISIBLE).mean() > MOST_CHANGED)


def main() -> int:
    failed = 0
    for page in PAGES:
        page.write_text(with_fresh_quotes(page.read_text("utf-8")), "utf-8")
    if "--quotes" in sys.argv:
        return 0
    for page in PAGES:
        if "figures/" in page.read_text("utf-8"):
            with contextlib.chdir(FIGURES):
                flags = doctest.NORMALIZE_WHITESPACE
                failed += doctest.testfile(str(page), False, optionflags=flags, encoding="utf-8")[0]
    for name, picture in demo_figures().items():
        if name in shown_figures():
            picture.save(FIGURES / name)
    photo_figure().save(FIGURES / "photo.jpg", quality=90, subsampling=0)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
