"""Model files. Those in fixtures/ stand for released formats: add to them, never remake them."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl import InputError, load
from refimpl.api import SEGMENTERS
from refimpl.demo.scenes import landscape
from refimpl.files.models import FORMAT_VERSION, read_model, write_model

FIXTURES = Path(__file__).with_name("fixtures")
IMAGE, MASK = landscape(np.random.default_rng(0), (16, 20))  # what the fixtures were fitted to


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("method", SEGMENTERS)
def test_every_format_version_opens_whole(method, version, tmp_path):
    path = FIXTURES / f"{method}-v{version}.npz"
    model = load(path)
    assert (model.predict(IMAGE) == MASK).mean() > 0.8
    model.save(tmp_path / "again.npz")
    np.testing.assert_equal(read_model(tmp_path / "again.npz"), read_model(path))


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
    "change", [{"method": "other"}, {"method": "rf2"}, {"settings": {"trees": 0}}, {"settings": 3}]
)
def test_a_header_that_does_not_fit_is_refused(change, tmp_path):
    header, arrays = read_model(FIXTURES / "context-v1.npz")
    write_model(tmp_path / "model.npz", header | change, arrays)
    with pytest.raises(InputError, match="not a whole refimpl model"):
        load(tmp_path / "model.npz")
