"""Model files. Those in fixtures/ stand for released formats: add to them, never remake them.

Beside each is `<name>.expected.npz`: images, and the probabilities that its release gave them.
"""

import ast
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import refimpl
from refimpl import InputError, load
from refimpl.api import SEGMENTERS
from refimpl.base.migration import from_format_1
from refimpl.files.models import FORMAT_VERSION, read_model, write_model

FIXTURES = Path(__file__).with_name("fixtures")
MODELS = sorted(FIXTURES.glob("*-v?.npz"))


def assert_predicts_as_it_did(model, fixture):
    with np.load(fixture.with_suffix(".expected.npz")) as expected:
        for image, probabilities in zip(expected["images"], expected["probabilities"]):
            np.testing.assert_allclose(model.predict_proba(image), probabilities, atol=1e-4)


def test_every_method_has_a_fixture_of_every_format():
    wanted = {f"{m}-v{v}" for m in SEGMENTERS for v in range(1, FORMAT_VERSION + 1)}
    assert wanted <= {path.stem for path in MODELS}


@pytest.mark.parametrize("fixture", MODELS, ids=lambda path: path.stem)
def test_a_stored_model_predicts_as_it_did_and_is_saved_whole(fixture, tmp_path):
    load(fixture).save(tmp_path / "again.npz")
    assert_predicts_as_it_did(load(tmp_path / "again.npz"), fixture)
    version, header, arrays = read_model(fixture)
    if version == 1:
        header, arrays = from_format_1(header, arrays, load(fixture).storage)
    np.testing.assert_equal(read_model(tmp_path / "again.npz")[2], arrays)


def test_no_file_depends_on_the_name_of_a_field_or_a_class(tmp_path):
    """In a copy of the package, rename these everywhere but in strings."""
    names = {"darkest", "takes_grey", "vote_weights", "children", "deviation", "region_given_pixel"}
    names |= {"sure", "working_areas", "IntensityScaler", "LeafTables", "RegionForest", "Layout"}
    package = shutil.copytree(Path(refimpl.__file__).parent, tmp_path / "refimpl")
    for path in package.rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        for node in ast.walk(tree):
            for part in "id", "attr", "arg", "name":
                if getattr(node, part, None) in names:
                    setattr(node, part, f"{getattr(node, part)}_renamed")
        path.write_text(ast.unparse(tree), "utf-8")
    script = "import sys, refimpl; [refimpl.load(p).save('copy.npz') for p in sys.argv[1:]]"
    script += "; refimpl.load('copy.npz').fitted.preprocessor.intensity.darkest_renamed"
    subprocess.run([sys.executable, "-c", script, *MODELS], cwd=tmp_path, check=True)


def test_the_manual_specifies_every_member():
    page = (Path(__file__).parents[2] / "specs/models.md").read_text("utf-8")
    for fixture in FIXTURES.glob(f"*-v{FORMAT_VERSION}.npz"):
        for name in read_model(fixture)[2]:
            assert re.search(rf"[`/]{name.split('/')[-1]}`", page), name


def test_metadata_is_saved_with_the_model(tmp_path):
    model = load(FIXTURES / "context-v1.npz")
    model.metadata["stain"] = ["H", "E"]
    model.save(tmp_path / "model.npz")
    assert load(tmp_path / "model.npz").metadata == {"stain": ["H", "E"]}


@given(st.data())
def test_a_missing_or_swapped_member_is_refused(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("models") / "edited.npz"
    with zipfile.ZipFile(FIXTURES / "context-v1.npz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(sorted(members)))
    members[name] = data.draw(
        st.sampled_from([None, *sorted(set(members.values()) - {members[name]})])
    )
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    with pytest.raises(InputError, match="edited.npz"):
        load(path)


@pytest.mark.parametrize(
    "change",
    [{"method": "other"}, {"method": "rf2"}, {"parameters": {"trees": 0}}, {"parameters": 3}],
)
def test_a_header_that_does_not_fit_is_refused(change, tmp_path):
    load(FIXTURES / "context-v1.npz").save(tmp_path / "model.npz")
    _, header, arrays = read_model(tmp_path / "model.npz")
    write_model(tmp_path / "model.npz", header | change, arrays)
    with pytest.raises(InputError, match="not a whole refimpl model"):
        load(tmp_path / "model.npz")
