import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from refimpl.errors import InputError
from refimpl.files.images import read_image, require_same_size, write_image
from tests.files.samples import COLOURS, GREY, IDS, PHOTO, deep_png, paletted, png, save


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


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"compression": "zlib"}])
def test_16_bit_colour_tiff_keeps_its_low_byte(tmp_path, options):
    deep = PHOTO.astype(np.uint16) * 15
    pytest.importorskip("tifffile").imwrite(tmp_path / "a.tif", deep, **options)
    assert np.array_equal(read_image(tmp_path / "a.tif"), deep)


def test_transparency_is_composited_on_white(tmp_path):
    black = np.zeros((1, 3, 4), np.uint8)
    black[..., 3] = 0, 51, 255
    assert read_image(save(tmp_path / "a.png", black))[0, :, 0].tolist() == [255, 204, 0]
    assert read_image(save(tmp_path / "b.png", black[..., 2:].copy())).tolist() == [[255, 204, 0]]
    expected = np.where(IDS[..., None] == 1, 255, COLOURS[IDS])
    for stored, key in (paletted(IDS, COLOURS), 1), (COLOURS[IDS], (0, 128, 0)):
        path = save(tmp_path / "c.png", stored, transparency=key)
        assert np.array_equal(read_image(path), expected)


def test_a_stack_is_refused_but_a_preview_is_not_a_page(tmp_path):
    pages = [Image.fromarray(GREY)] * 2
    with pytest.raises(InputError, match="a.tif: has 3 pages"):
        read_image(save(tmp_path / "a.tif", GREY, save_all=True, append_images=pages))
    with TiffImagePlugin.AppendingTiffWriter(str(tmp_path / "b.tif"), new=True) as file:
        for subfile_type, pixels in enumerate([GREY, GREY[::8, ::8]]):
            Image.fromarray(pixels).save(file, "TIFF", tiffinfo={254: subfile_type})
            file.newFrame()
    assert np.array_equal(read_image(tmp_path / "b.tif"), GREY)


def test_unusable_files_are_refused_by_name(tmp_path):
    whole = save(tmp_path / "whole.jpg", PHOTO).read_bytes()
    (tmp_path / "truncated.jpg").write_bytes(whole[:-200])
    (tmp_path / "empty.png").touch()
    (tmp_path / "folder.png").mkdir()
    save(tmp_path / "unscaled.tif", GREY.astype(np.float32))
    save(tmp_path / "nan.tif", np.full((2, 2), np.nan, np.float32))
    for name in "truncated.jpg", "empty.png", "folder.png", "gone.png", "unscaled.tif", "nan.tif":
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
    for pixels, expected in (PHOTO, PHOTO), (GREY / 255, GREY), (GREY * np.uint16(16),) * 2:
        write_image(tmp_path / "new" / "a.png", pixels)
        assert np.array_equal(read_image(tmp_path / "new" / "a.png"), expected)
    with pytest.raises(InputError, match="suffix"):
        write_image(tmp_path / "a.txt", GREY)


def test_a_size_mismatch_names_both_files_and_sizes():
    with pytest.raises(InputError, match="a.png is 96 x 72 pixels but b.png is 96 x 70"):
        require_same_size("a.png", PHOTO, "b.png", IDS[:70])
