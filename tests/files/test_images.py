import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from refimpl.errors import InputError
from refimpl.files.images import read_image, require_same_size, write_image
from tests.files.samples import COLOURS, GREY, IDS, PHOTO, deep_png, paletted, png, pnm, save


def turned(pixels):
    """Pixels as a camera held upright stores them, and the options that say so."""
    exif = Image.Exif()
    exif[0x0112] = 6
    return np.ascontiguousarray(np.rot90(pixels)), {"exif": exif}


@pytest.mark.parametrize(
    "name, stored, options, expected",
    [
        ("a.BMP", PHOTO, {}, PHOTO),
        ("a.webp", PHOTO, {"lossless": True}, PHOTO),
        ("opaque.png", Image.fromarray(PHOTO).convert("RGBA"), {}, PHOTO),
        ("turned.png", *turned(PHOTO), PHOTO),
        ("turned.tif", *turned(GREY), GREY),
        ("palette.gif", paletted(IDS, COLOURS), {}, COLOURS[IDS]),
        ("grey.gif", GREY, {}, GREY),
        ("1-bit.png", IDS == 2, {}, np.uint8(255) * (IDS == 2)),
        ("16-bit.png", GREY.astype(np.uint16) * 257, {}, GREY.astype(np.uint16) * 257),
        (
            "12-bit.tif",
            (GREY.astype(np.uint16) * 16).astype(">u2"),
            {},
            GREY.astype(np.uint16) * 16,
        ),
        ("float.tif", GREY / np.float32(255), {}, GREY / np.float32(255)),
    ],
)
def test_lossless_files_give_their_pixels(tmp_path, name, stored, options, expected):
    pixels = read_image(save(tmp_path / name, stored, **options))
    assert pixels.dtype == expected.dtype
    assert np.array_equal(pixels, expected)


@pytest.mark.parametrize(
    "stored, options",
    [
        turned(PHOTO),
        (Image.fromarray(PHOTO).convert("CMYK"), {}),
        (PHOTO, {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (9, 9))]}),
    ],
)
def test_jpegs_are_upright_and_close(tmp_path, stored, options):
    pixels = read_image(save(tmp_path / "a.JPG", stored, **options))
    assert np.abs(pixels - PHOTO.astype(float)).mean() < 5


def test_16_bit_colour_keeps_its_low_byte(tmp_path):
    deep = PHOTO.astype(np.uint16) * 15
    opaque = np.full(IDS.shape, 65535)
    assert np.array_equal(read_image(deep_png(tmp_path / "rgb.png", deep)), deep)
    assert np.array_equal(read_image(deep_png(tmp_path / "a.png", np.dstack([deep, opaque]))), deep)
    grey = deep_png(tmp_path / "grey.png", np.dstack([deep[..., 0], opaque]))
    assert np.array_equal(read_image(grey), deep[..., 0])


def test_transparency_is_composited_on_white(tmp_path):
    black = np.zeros((1, 3, 4), np.uint8)
    black[..., 3] = 0, 51, 255
    assert read_image(save(tmp_path / "a.png", black))[0, :, 0].tolist() == [255, 204, 0]
    assert read_image(save(tmp_path / "b.png", black[..., 2:].copy())).tolist() == [[255, 204, 0]]
    expected = np.where(IDS[..., None] == 1, 255, COLOURS[IDS])
    for stored, key in (paletted(IDS, COLOURS), 1), (COLOURS[IDS], (0, 128, 0)):
        path = save(tmp_path / "c.png", stored, transparency=key)
        assert np.array_equal(read_image(path), expected)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_every_orientation_is_as_a_viewer_shows_it(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    shown = ImageOps.exif_transpose(Image.open(save(tmp_path / "b.png", PHOTO, exif=exif)))
    assert np.array_equal(read_image(save(tmp_path / f"a{suffix}", PHOTO, exif=exif)), shown)


def test_odd_exif_is_no_damage(tmp_path):
    stored, _ = turned(PHOTO)
    entries = struct.pack("<HHII", 0x0112, 3, 1, 6) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + entries + bytes(4)  # a resolution as text
    pixels = read_image(save(tmp_path / "a.jpg", stored, exif=exif))
    assert np.abs(pixels - PHOTO.astype(float)).mean() < 5
    assert np.array_equal(read_image(save(tmp_path / "a.png", PHOTO, exif=b"junk" * 9)), PHOTO)


@pytest.mark.parametrize("white", [200, 255, 4095, 65535])
@pytest.mark.parametrize("plain", [False, True])
def test_pnm_gives_its_numbers_whatever_its_maximum(tmp_path, white, plain):
    for pixels in GREY, PHOTO:
        stored = np.uint16(pixels / 255 * white)
        assert np.array_equal(read_image(pnm(tmp_path / "a.pnm", stored, white, plain)), stored)


def test_grey_of_four_bits_is_widened(tmp_path):
    assert read_image(png(tmp_path / "a.png", 2, 1, 4, 0, [b"\x1f"])).tolist() == [[17, 255]]


@pytest.mark.parametrize(
    "array",
    [
        GREY * -1e9,
        PHOTO.astype(">i2") - 99,
        np.asfortranarray(np.dstack([PHOTO, IDS])),
        GREY[..., None],
    ],
)
def test_npy_gives_its_array(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    pixels = read_image(tmp_path / "a.npy")
    assert np.array_equal(pixels, array.squeeze()) and pixels.dtype == array.dtype.newbyteorder("=")


@pytest.mark.parametrize(
    "array, cause",
    [
        (np.zeros((2, 3, 4, 5)), "has shape"),
        (np.zeros((3, 3), complex), "complex128"),
        (np.array([[{}]]), "Python objects"),
        (np.zeros((3, 3, 600), bool), "limit of 512"),
    ],
)
def test_an_array_that_is_no_image_is_not_called_damaged(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "a.npy")


def test_jpeg_2000_is_read_exactly_or_refused(tmp_path):
    codecs = pytest.importorskip("imagecodecs")
    path, deep = tmp_path / "a.jp2", PHOTO.astype("u2") * 15
    for pixels in PHOTO, GREY, deep[..., 0].copy():
        assert np.array_equal(read_image(save(path, pixels)), pixels)
    for pixels, bits in (deep, 16), (deep[..., 0].copy(), 12):
        path.write_bytes(codecs.jpeg2k_encode(pixels, bitspersample=bits))
        with pytest.raises(InputError, match="would be lost"):
            read_image(path)


def test_only_a_damaged_file_is_called_damaged(tmp_path):
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    save(tmp_path / "a.gif", GREY, save_all=True, append_images=[Image.fromarray(IDS)])
    (tmp_path / "a.png").write_bytes(save(tmp_path / "b.png", PHOTO).read_bytes()[:-200])
    for name, cause in ("a.heic", "kind"), ("a.gif", "2 frames"), ("a.png", "damaged"):
        with pytest.raises(InputError, match=cause) as refusal:
            read_image(tmp_path / name)
        assert ("is damaged" in str(refusal.value)) == (cause == "damaged")


def test_unusable_files_are_refused_by_name(tmp_path):
    whole = save(tmp_path / "whole.jpg", PHOTO).read_bytes()
    (tmp_path / "truncated.jpg").write_bytes(whole[:-200])
    (tmp_path / "empty.png").touch()
    (tmp_path / "folder.png").mkdir()
    save(tmp_path / "nan.tif", np.full((2, 2), np.nan, np.float32))
    for name in "truncated.jpg", "empty.png", "folder.png", "gone.png", "nan.tif":
        with pytest.raises(InputError, match=name):
            read_image(tmp_path / name)


@pytest.mark.parametrize("side", [11_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    with pytest.raises(InputError, match="limit of 120,000,000"):
        read_image(png(tmp_path / "a.png", side, side, 8, 2, []))


def test_pillows_size_warning_is_not_passed_on(tmp_path, monkeypatch, recwarn):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", GREY.size - 1)
    assert np.array_equal(read_image(save(tmp_path / "a.tif", GREY)), GREY)
    assert not recwarn


def test_written_images_read_back(tmp_path):
    for pixels, expected in (PHOTO, PHOTO), (GREY / 255, GREY), (GREY.astype("u2") * 16,) * 2:
        write_image(tmp_path / "new" / "a.png", pixels)
        assert np.array_equal(read_image(tmp_path / "new" / "a.png"), expected)
    with pytest.raises(InputError, match="suffix"):
        write_image(tmp_path / "a.txt", GREY)


def test_a_size_mismatch_names_both_files_and_sizes():
    with pytest.raises(InputError, match="a.png is 96 x 72 pixels but b.png is 96 x 70"):
        require_same_size("a.png", PHOTO, "b.png", IDS[:70])
