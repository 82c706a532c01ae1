import struct

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from refimpl.errors import InputError
from refimpl.files.datasets import bsds
from tests.files.damage import each_byte_flipped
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


def test_ground_truth(files):
    for path in files.values():
        assert np.array_equal(bsds.read_segmentations(path), [REGIONS, REGIONS + 1])
        assert np.array_equal(bsds.read_boundaries(path), [REGIONS == 2, REGIONS == 1])


def test_damage_to_any_one_byte_of_a_compressed_file_is_refused_or_harmless(files):
    path = files[1].with_name("damaged.mat")
    for data in each_byte_flipped(files[1].read_bytes()):
        path.write_bytes(data)
        try:
            segmentations = bsds.read_segmentations(path)
        except InputError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error)
        else:
            assert np.array_equal(segmentations, [REGIONS, REGIONS + 1])


def test_other_valid_forms_are_read_or_named(tmp_path):
    savemat(tmp_path / "a.mat", {"ucm2": np.eye(3)}, format="4")
    assert np.array_equal(bsds.read_ucm2(tmp_path / "a.mat"), np.eye(3))
    savemat(tmp_path / "a.mat", {"groundTruth": {"Boundaries": LINES}})
    assert np.array_equal(bsds.read_boundaries(tmp_path / "a.mat"), [LINES])
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM")
    with pytest.raises(InputError, match="a.mat: is of MATLAB 7.3"):
        bsds.read_ucm2(tmp_path / "a.mat")


def test_an_oversize_variable_is_refused_from_its_header(tmp_path):
    savemat(tmp_path / "a.mat", {"ucm2": np.zeros((3, 5))})
    sides = struct.pack("<ii", 3, 5), struct.pack("<ii", 30_001, 50_001)
    (tmp_path / "a.mat").write_bytes((tmp_path / "a.mat").read_bytes().replace(*sides))
    with pytest.raises(InputError, match="limit"):
        bsds.read_ucm2(tmp_path / "a.mat")


def test_full_strength_is_known_or_the_map_is_refused(tmp_path):
    for dtype, white in ("?", 1), ("u1", 1), ("u2", 1), ("i8", 1), ("f4", 1), ("u2", 65535):
        np.save(tmp_path / "a.npy", (LINES * white).astype(dtype))
        assert np.array_equal(bsds.read_contour_map(tmp_path / "a.npy"), LINES)
    for dtype in "u2", "i4", "f4":
        np.save(tmp_path / "a.npy", (LINES * 255).astype(dtype))
        with pytest.raises(InputError, match="full strength is unknown"):
            bsds.read_contour_map(tmp_path / "a.npy")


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
    for path, invert, cure in (dark, False, "pass invert=True"), (bright, True, "leave out invert"):
        with pytest.raises(InputError, match=cure):
            bsds.read_contour_map(path, invert)


def test_boundaries_from_pictures(tmp_path):
    for stored in LINES, ~LINES, LINES.astype(np.uint8), COLOURS[LINES.astype(int)]:
        assert np.array_equal(bsds.read_boundaries(save(tmp_path / "a.png", stored)), [LINES])
    for stored, cause in (GREY, "two colours"), (IDS == 2, "filled"):
        with pytest.raises(InputError, match=cause):
            bsds.read_boundaries(save(tmp_path / "a.png", stored))
