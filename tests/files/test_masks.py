import json

import numpy as np
import pytest
from PIL import Image, ImageFilter

from refimpl.errors import InputError
from refimpl.files.datasets.msrc import CLASS_NAMES, read_split
from refimpl.files.masks import read_masks
from refimpl.files.masks.legend import Legend
from tests.files.samples import COLOURS, IDS, PHOTO, deep_png, paletted, save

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
    with pytest.raises(InputError, match="--ignore 255 or --ignore none"):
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
