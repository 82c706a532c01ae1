import json

import numpy as np
import pytest
from PIL import Image, ImageFilter
from scipy import ndimage

from refimpl.errors import InputError
from refimpl.files.datasets.msrc import CLASS_NAMES, read_split
from refimpl.files.masks import read_masks
from refimpl.files.masks.legend import Legend
from tests.files.samples import COLOURS, IDS, PHOTO, deep_png, paletted, png, pnm, save

VOID = np.where(np.arange(96) < 4, np.uint8(255), IDS)
VOID_IDS = VOID.view(np.int8)
BINARY = np.uint8(255) * (IDS == 2)
GREYS = np.array([0, 128, 255], np.uint8)[IDS]
SPARSE = np.array([7, 300, 60000], np.uint16)[IDS]


@pytest.fixture
def read(tmp_path):
    def save_and_read(*pictures, suffix=".png", **options):
        paths = [save(tmp_path / f"{i}{suffix}", picture) for i, picture in enumerate(pictures)]
        return read_masks(paths, **options)

    return save_and_read


@pytest.mark.parametrize(
    "stored, expected",
    [
        (IDS, IDS),
        (paletted(IDS, COLOURS), IDS),
        (paletted(IDS, np.zeros((3, 3))), IDS),
        (np.dstack([IDS] * 3), IDS),
        (BINARY, BINARY),
        (IDS == 2, BINARY),
        (SPARSE, SPARSE),
        (COLOURS[IDS], IDS),
    ],
)
def test_masks_are_read_and_written_in_the_users_encoding(tmp_path, read, stored, expected):
    [mask], legend = read(stored)
    assert np.array_equal(mask, expected)
    assert mask.dtype == (np.int32 if stored is SPARSE else np.int16)
    restored = Legend.from_json(json.loads(json.dumps(legend.to_json())))
    assert restored == legend
    restored.write(tmp_path / "out.png", mask)
    with Image.open(tmp_path / "0.png") as original, Image.open(tmp_path / "out.png") as written:
        assert written.mode == original.mode
        assert np.array_equal(written, original)
        assert np.array_equal(written.convert("RGB"), original.convert("RGB"))


def test_ids_in_floats_and_in_16_bit_rgb(tmp_path, read):
    assert np.array_equal(read(VOID_IDS.astype(np.float32), suffix=".tif")[0], [VOID_IDS])
    assert np.array_equal(
        read_masks([deep_png(tmp_path / "a.png", np.dstack([IDS] * 3))])[0], [IDS]
    )
    with pytest.raises(InputError, match="fractions"):
        read(IDS / np.float32(2), suffix=".tif")


@pytest.mark.parametrize("stored", [VOID, paletted(VOID, COLOURS)])
def test_255_is_unlabelled_beside_ids_that_count_up(read, stored):
    [mask], legend = read(stored)
    assert np.array_equal(mask, VOID_IDS)
    assert legend.ids == (0, 1, 2)
    assert legend.describe().endswith(f"2  {np.mean(IDS == 2):.2%}\nunlabelled: 255 (4.17%)")


def test_the_meaning_of_255_is_decided_over_the_whole_set(read):
    masks, _ = read(BINARY, IDS)
    assert np.array_equal(masks[0], BINARY.view(np.int8))


@pytest.mark.parametrize("pictures", [[GREYS], [BINARY, BINARY // 255]])
def test_an_ambiguous_255_needs_a_choice(read, pictures):
    with pytest.raises(InputError, match='ignore="255" or ignore="none"'):
        read(*pictures)
    assert 255 in read(*pictures, ignore="none")[1].ids
    assert 255 not in read(*pictures, ignore="255")[1].ids


def test_a_colour_is_one_class_in_every_file(read):
    swapped = paletted(2 - IDS, COLOURS[::-1])
    for first in COLOURS[IDS], paletted(IDS, COLOURS):
        masks, _ = read(first, swapped, np.full((2, 2, 3), 128, np.uint8))
        assert np.array_equal(masks[:2], [IDS, IDS])
        assert (masks[2] == 2).all()
    masks, _ = read(paletted([[0]], COLOURS[1:]), paletted([[1]], COLOURS))
    assert np.array_equal(*masks)


def test_grey_ids_that_an_optimiser_put_in_a_palette(read):
    masks, _ = read(IDS, paletted([[0, 1]], [[2, 2, 2], [1, 1, 1]]))
    assert masks[1].tolist() == [[2, 1]]


def test_scribbles_are_classes_however_thin(read):
    strokes = np.zeros_like(IDS)
    strokes[5, 5:50], strokes[60, 5:50], strokes[30:40, 40] = 10, 50, 90
    assert read(strokes, ignore=0)[1].ids == (10, 50, 90)
    layer = np.dstack([COLOURS[IDS], np.uint8(255) * (strokes > 0)])
    black = COLOURS[IDS] * (strokes > 0)[..., None]
    for masks, _ in read(layer), read(black, ignore=0), read(black, ignore="#000000"):
        assert np.array_equal(masks, [np.where(strokes > 0, IDS.astype(int), -1)])


@pytest.mark.parametrize("clean", [COLOURS[IDS], BINARY])
@pytest.mark.parametrize("ignore", [None, "none"])
def test_smoothed_and_lossy_masks_are_refused(tmp_path, read, clean, ignore):
    picture = Image.fromarray(clean)
    for spoilt in (
        picture.reduce(2),
        picture.resize((150, 110), Image.Resampling.BICUBIC),
        picture.filter(ImageFilter.GaussianBlur(2)),
        Image.open(save(tmp_path / "once.jpg", picture)),
    ):
        with pytest.raises(InputError, match="0.png: has stray colours such as"):
            read(spoilt, ignore=ignore)
    with pytest.raises(InputError, match="stray colours .* JPEG"):
        read(picture, suffix=".jpg", ignore=ignore)


@pytest.mark.parametrize("size", [(48, 36), (90, 70), (200, 150)])
def test_smoothly_resized_ids_are_refused_unless_they_are_listed(tmp_path, read, size):
    spoilt = Image.fromarray(np.uint8([0, 1, 5])[IDS]).resize(size, Image.Resampling.BILINEAR)
    with pytest.raises(InputError, match="smoothly resized"):
        read(spoilt)
    (tmp_path / "names").write_text("\n".join("abcdef"))
    assert np.array_equal(read(spoilt, classes=tmp_path / "names")[0], [spoilt])


def test_slivers_among_many_regions_are_classes(read):
    stripes = np.tile(np.repeat(np.uint8([0, 3, 6, 1, 4]), 5), (60, 2))
    stripes[:20, 4], stripes[:20, 9] = 2, 5
    assert read(stripes)[1].ids == tuple(range(7))


def test_an_outline_is_a_class(read):
    outlined = np.uint8(IDS == 2) + ndimage.binary_erosion(IDS == 2)
    assert read(outlined)[1].ids == (0, 1, 2)


def test_lossy_compression_is_refused_though_it_adds_no_value(tmp_path, read):
    flat = np.zeros((16, 16), np.uint8)
    for name, options in ("a.webp", {}), ("a.tif", {"compression": "jpeg"}), ("a.jp2", {}):
        with pytest.raises(InputError, match="compression, which can change"):
            read_masks([save(tmp_path / name, flat, **options)])
    exact = save(tmp_path / "a.webp", IDS, lossless=True, icc_profile=b"odd")
    assert np.array_equal(read_masks([exact])[0], [IDS])


def test_a_mask_means_the_numbers_that_it_stores(tmp_path):
    rows = [(row[0::2] << 4 | row[1::2]).tobytes() for row in IDS]
    paths = [png(tmp_path / "a.png", 96, 72, 4, 0, rows), pnm(tmp_path / "a.pgm", IDS, 20)]
    for dtype in "i8", "u8", ">f8", "f2":
        np.save(tmp_path / f"{dtype[-2:]}.npy", IDS.astype(dtype)[..., None])
    for path in *paths, *tmp_path.glob("*.npy"):
        assert np.array_equal(read_masks([path])[0], [IDS])


@pytest.mark.parametrize(
    "array, cause", [(np.eye(4)[IDS], "4 bands"), (np.int64(IDS) << 32, "past the limit")]
)
def test_arrays_that_hold_no_ids_are_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        read_masks([tmp_path / "a.npy"])


@pytest.mark.parametrize("side", [11, 40])
def test_an_instance_mask_is_named(read, side):
    cells = np.kron(np.arange(1, side**2 + 1).reshape(side, side), np.pad(np.ones((5, 5)), 1))
    with pytest.raises(InputError, match=f"instance mask, with {side**2 + 1:,} ids"):
        read(cells.astype(np.uint16))
    if side == 11:  # the same ids, each in two places
        assert len(read(np.tile(cells, 2).astype(np.uint8))[1].ids) == 122


def test_a_binary_gif_that_is_nearly_grey_is_binary(tmp_path):
    gif = save(tmp_path / "a.gif", paletted(IDS == 2, [[4, 2, 4], [252, 254, 252]]))
    masks, _ = read_masks([gif, save(tmp_path / "b.png", BINARY)])
    assert np.array_equal(masks, [BINARY, BINARY])


@pytest.mark.parametrize("level, ids", [(255, [0, 255]), (0, [255, 0])])
def test_an_object_on_transparency_needs_a_choice(read, level, ids):
    layer = np.dstack([np.full_like(PHOTO, level), BINARY])
    with pytest.raises(InputError, match='pass ignore="none"'):
        read(layer)
    assert np.array_equal(read(layer, ignore="none")[0], [np.take(ids, IDS == 2)])
    assert read(layer, ignore="transparent")[1].ids == (level,)


@pytest.mark.parametrize(
    "stored, ignore",
    [
        (IDS, [0, "1"]),
        (IDS, ["0.0", "1,1,1", 77]),
        (paletted(IDS, COLOURS), ["0,0,128", 1]),
        (COLOURS[IDS], ["#000080", "0, 128, 0"]),
    ],
)
def test_every_value_to_ignore_counts(read, stored, ignore):
    assert np.array_equal(read(stored, ignore=ignore)[0][0] == -1, IDS < 2)


@pytest.mark.parametrize("ignore", ["1.5", "0,255", "0,1,2", "class1", "1-2", "", ["none", 1]])
def test_a_value_to_ignore_is_never_misread(read, ignore):
    with pytest.raises(InputError, match="ignore="):
        read(IDS, ignore=ignore)


def test_a_listed_class_is_ignored_by_name_id_or_colour(tmp_path, read):
    (tmp_path / "classes").write_text("Sky,0,0,0,128\ngrass,1,0,128,0\ndisc,2,128,128,128")
    for stored in IDS, COLOURS[IDS]:
        for ignore in "sky", 0, "0,0,128":
            assert read(stored, classes=tmp_path / "classes", ignore=ignore)[1].ids == (1, 2)


def test_the_class_limit(read):
    def stripes(start, stop):
        return np.arange(start, stop, dtype=np.uint16)[None].repeat(3, axis=1)

    assert len(read(stripes(0, 255))[1].ids) == 255
    for pictures in [stripes(0, 200), stripes(200, 400)], [stripes(0, 5000)]:
        with pytest.raises(InputError, match="limit of 255"):
            read(*pictures)


@pytest.mark.parametrize(
    "pictures, options, cause",
    [
        ([IDS, COLOURS[IDS]], {}, "holds ids, but"),
        ([0 * IDS], {"ignore": 0}, "no mask has a labelled pixel"),
        ([IDS], {"ignore": "sky"}, "not understood"),
        ([COLOURS[IDS]], {"ignore": 2}, "hold colours"),
        ([COLOURS[IDS] // 128 * 99], {"classes": "msrc21"}, "no class has the value 0,0,99"),
    ],
)
def test_contradictions_are_refused(read, pictures, options, cause):
    with pytest.raises(InputError, match=cause):
        read(*pictures, **options)


def test_a_class_file_names_ids_or_colours(tmp_path, read):
    classes = tmp_path / "classes.txt"
    classes.write_text("sky,0,0,0,128\ngrass,1,0,128,0\ndisc,2,128,128,128\ncow,9,1,2,3")
    for stored, expected in (VOID, VOID_IDS), (COLOURS[IDS], IDS), (np.dstack([IDS] * 3), IDS):
        [mask], legend = read(stored, classes=classes)
        assert np.array_equal(mask, expected)
        assert (legend.name(9), legend.colours[3], legend.shares[3]) == ("cow", (1, 2, 3), 0)


def test_plain_ids_of_any_size_are_written(tmp_path):
    legend, labels = Legend.from_ids([10**6, 4]), np.array([[4, 10**6]])
    legend.write(tmp_path / f"a{legend.suffix}", labels)
    assert np.array_equal(read_masks([tmp_path / "a.tif"])[0], [labels])
    for name, wrong in ("a.png", labels), ("a.tif", labels + 1):
        with pytest.raises(InputError, match="ids"):
            legend.write(tmp_path / name, wrong)


def test_a_legend_is_stored_under_the_released_keys():
    stored = {
        "ids": [0, 7],
        "names": ["sky", "road"],
        "colours": [[1, 2, 3], [4, 5, 6]],
        "encoding": "palette",
        "shares": [0.5, 0.25],
        "ignored": {"255": 0.25},
    }
    legend = Legend.from_json(stored)
    assert legend.paint(np.array([7, 0, 3])).tolist() == [[4, 5, 6], [1, 2, 3], [0, 0, 0]]
    assert json.loads(json.dumps(legend.to_json())) == stored


@pytest.mark.parametrize("damage", [{"ids": [2, 1]}, {"colours": [3, 3]}, {"encoding": "?"}])
def test_a_damaged_legend_is_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        Legend.from_json(Legend.from_ids([1, 2]).to_json() | damage)


@pytest.mark.parametrize("suffix", [".bmp", ".png"])
def test_msrc_split(tmp_path, suffix):
    colours = np.array([[192, 64, 0], [128, 0, 128], [0, 0, 128]], np.uint8)  # boat, horse, cow
    for stem in "1_1_s", "1_2_s":
        save(tmp_path / "Images" / f"{stem}{suffix}", PHOTO)
        save(tmp_path / "GroundTruth" / f"{stem}_GT{suffix}", colours[IDS])
    (tmp_path / "Test.txt").write_text("1_2_s.bmp\n")
    [image], [mask] = read_split(tmp_path, "Test")
    assert np.array_equal(image, PHOTO)
    assert np.array_equal(mask, np.array([20, -1, 3])[IDS])
    assert (CLASS_NAMES[20], CLASS_NAMES[3]) == ("boat", "cow")
