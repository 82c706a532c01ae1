import io
import json
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.errors import InputError
from refimpl.files import models
from refimpl.files.models import read_model, write_model
from tests.files.damage import damaged, each_byte_flipped

HEADER = {"kind": "forêt", "depth": [1, None]}
ARRAYS = {"trees/0": np.arange(12, dtype=np.int16).reshape(3, 4).T, "scale": np.array(0.5)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "no suffix"
    write_model(path, HEADER, ARRAYS)
    return path


def assert_intact(path):
    version, header, arrays = read_model(path)
    assert version == models.FORMAT_VERSION
    assert header == HEADER
    assert arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        assert arrays[name].dtype == array.dtype and np.array_equal(arrays[name], array)


def assert_intact_or_refused(path, data):
    path.write_bytes(data)
    try:
        assert_intact(path)
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)


def test_a_model_reads_back_and_is_a_plain_npz(model):
    assert_intact(model)
    with np.load(model) as archive:
        assert np.array_equal(archive["trees/0"], ARRAYS["trees/0"])
    with zipfile.ZipFile(model) as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


@given(st.data())
def test_damage_never_gives_a_wrong_model(model, data):
    assert_intact_or_refused(model.with_name("damaged"), data.draw(damaged(model.read_bytes())))


def test_no_single_byte_gives_a_wrong_model(model):
    for data in each_byte_flipped(model.read_bytes()):
        assert_intact_or_refused(model.with_name("damaged"), data)


def test_foreign_and_pickled_files_are_refused(tmp_path):
    np.savez(tmp_path / "foreign.npz", a=[1])
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]))
    with zipfile.ZipFile(tmp_path / "pickled.npz", "w") as archive:
        contents = {"version": 1, "arrays": {"a": zlib.crc32(pickled.getvalue())}, "header": {}}
        archive.writestr("refimpl.json", json.dumps(contents))
        archive.writestr("a.npy", pickled.getvalue())
    for name in "foreign.npz", "pickled.npz":
        with pytest.raises(InputError, match="not a refimpl model"):
            read_model(tmp_path / name)


def test_a_newer_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(models, "FORMAT_VERSION", models.FORMAT_VERSION + 1)
        write_model(tmp_path / "new", HEADER, ARRAYS)
    with pytest.raises(InputError, match="upgrade"):
        read_model(tmp_path / "new")


def test_a_model_past_the_limit_is_neither_read_nor_written(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(models, "MAX_MODEL_BYTES", 300)
        with pytest.raises(InputError, match="limit"):
            read_model(model)
        with pytest.raises(InputError, match="limit"):
            write_model(model, {}, {"big": np.zeros(100)})
    assert_intact(model)
