"""A page's examples run in an empty folder, and a figure that they save must be the stored one."""

import pytest
from PIL import Image

from specs.refresh import has_drifted


@pytest.fixture(autouse=True)
def saved_figures_are_current(request, tmp_path, monkeypatch):
    saves_figures = ".picture().save(" in request.path.read_text("utf-8")
    if saves_figures:
        monkeypatch.chdir(tmp_path)
    yield
    for path in tmp_path.iterdir():
        with Image.open(path) as fresh:
            assert not has_drifted(path.name, fresh), f"{path.name}: run python -m specs.refresh"
