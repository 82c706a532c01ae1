import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat, savemat

from refimpl.errors import InputError
from refimpl.files.datasets import bsds
from refimpl.files.datasets.matlab import read_variable
from tests.files.damage import damaged, each_byte_flipped
from tests.files.samples import COLOURS, GREY, IDS, ground_truth, save

REGIONS = np.array([[1, 1, 2], [1, 300, 2]])
LINES = np.eye(40, 50, dtype=bool)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mat")
    annotations = [(REGIONS, REGIONS == 2), (REGIONS + 1, REGIONS == 1)]
    return {
        zipped: ground_truth(folder / f"{zipped}.mat", annotations, zipped) for zipped in (0, 1)
    }


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "?"])
def test_numbers_are_read_as_scipy_wrote_them(tmp_path, compress, dtype):
    for array in np.arange(-3, 12).reshape(3, 5).astype(dtype), np.ones((1, 1), dtype):
        savemat(tmp_path / "a.mat", {"other": 1j, "x": array}, do_compression=compress)
        assert np.array_equal(read_variable(tmp_path / "a.mat", "x"), array)


def test_ground_truth(files):
    for path in files.values():
        assert np.array_equal(bsds.read_segmentations(path), [REGIONS, REGIONS + 1])
        assert np.array_equal(bsds.read_boundaries(path), [REGIONS == 2, REGIONS == 1])


def check_damaged(files, compressed, data):
    """Only compressed files have checksums. In others, a changed number cannot be noticed."""
    path = files[0].with_name("damaged.mat")
    path.write_bytes(data)
    try:
        segmentations = bsds.read_segmentations(path)
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        assert np.shape(segmentations) == (2, 2, 3)
        assert not compressed or np.array_equal(segmentations, [REGIONS, REGIONS + 1])


@given(st.booleans(), st.data())
def test_damage_is_refused_or_harmless(files, compressed, data):
    check_damaged(files, compressed, data.draw(damaged(files[compressed].read_bytes())))


@pytest.mark.parametrize("compressed", [False, True])
def test_damage_to_any_one_byte_is_refused_or_harmless(files, compressed):
    for data in each_byte_flipped(files[compressed].read_bytes()):
        check_damaged(files, compressed, data)


def test_an_oversize_variable_is_refused_from_its_header(tmp_path, files):
    body = zlib.compress(struct.pack("<II", 14, 3_000_000_000))
    header = files[1].read_bytes()[:128]
    (tmp_path / "a.mat").write_bytes(header + struct.pack("<II", 15, len(body)) + body)
    with pytest.raises(InputError, match="limit"):
        bsds.read_ucm2(tmp_path / "a.mat")


def test_ucm2_round_trip(tmp_path):
    ucm2 = np.random.default_rng(0).random((5, 7))
    bsds.write_ucm2(tmp_path / "a.mat", ucm2)
    assert np.array_equal(loadmat(tmp_path / "a.mat")["ucm2"], ucm2)
    assert np.array_equal(bsds.read_ucm2(tmp_path / "a.mat"), ucm2)
    assert np.array_equal(bsds.read_contour_map(tmp_path / "a.mat"), ucm2[2::2, 2::2])


@pytest.mark.parametrize(
    "value", [np.zeros((4, 4)), np.full((3, 3), 255), np.full((3, 3), np.nan), "text", {"a": 1}]
)
def test_other_contents_are_refused(tmp_path, value):
    savemat(tmp_path / "a.mat", {"ucm2": value, "groundTruth": value})
    with pytest.raises(InputError, match="ucm2 has"):
        bsds.read_ucm2(tmp_path / "a.mat")
    with pytest.raises(InputError, match="groundTruth has"):
        bsds.read_boundaries(tmp_path / "a.mat")


def test_dark_edges_need_invert_and_bright_ones_refuse_it(tmp_path):
    bright = save(tmp_path / "bright.png", np.uint8(51) * LINES)
    dark = save(tmp_path / "dark.png", np.dstack([255 - np.uint8(51) * LINES] * 3))
    assert np.array_equal(bsds.read_contour_map(bright), 0.2 * LINES)
    assert np.array_equal(bsds.read_contour_map(dark, invert=True), 0.2 * LINES)
    for path, invert, cure in (dark, False, "pass --invert"), (bright, True, "leave out --invert"):
        with pytest.raises(InputError, match=cure):
            bsds.read_contour_map(path, invert)


def test_boundaries_from_pictures(tmp_path):
    for stored in LINES, ~LINES, LINES.astype(np.uint8), COLOURS[LINES.astype(int)]:
        assert np.array_equal(bsds.read_boundaries(save(tmp_path / "a.png", stored)), [LINES])
    for stored, cause in (GREY, "two colours"), (IDS == 2, "filled"):
        with pytest.raises(InputError, match=cause):
            bsds.read_boundaries(save(tmp_path / "a.png", stored))
