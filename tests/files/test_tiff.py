import sys

import numpy as np
import pytest
from PIL import Image

from refimpl.errors import InputError
from refimpl.files.images import read_image
from refimpl.files.masks import read_masks
from tests.files.samples import GREY, IDS, PHOTO, save

tifffile = pytest.importorskip("tifffile")
pytest.importorskip("imagecodecs")


def bands(count, dtype="u2"):
    values = np.random.default_rng(0).integers(-100, 100, (20, 36, count))
    return (values * (1 if np.dtype(dtype).itemsize == 1 else 299)).astype(dtype)


@pytest.fixture
def write(tmp_path):
    def imwrite(array, **options):
        tifffile.imwrite(tmp_path / "a.tif", array, **options)
        return tmp_path / "a.tif"

    return imwrite


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize(
    "options", [{}, {"byteorder": ">", "compression": "lzw"}, {"tile": (16, 16), "bigtiff": True}]
)
def test_every_band_and_number_is_kept(write, dtype, options):
    for count in 1, 2, 3, 4, 7:
        array = bands(count, dtype).squeeze()
        layouts = [(array, "contig"), (np.moveaxis(array, -1, 0), "separate")]
        for stored, planes in layouts if count > 1 else [(array, None)]:
            for colours in ["minisblack", "miniswhite", "rgb"][: 2 + (count >= 3)]:
                path = write(stored, photometric=colours, planarconfig=planes, **options)
                pixels = read_image(path)
                assert np.array_equal(pixels, array) and pixels.dtype == array.dtype


@pytest.mark.parametrize("count", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "options", [{"imagej": True}, {"imagej": True, "truncate": True}, {"ome": True}, {}]
)
def test_channels_in_pages_are_bands_but_slices_are_a_stack(write, count, options):
    planes, options = np.moveaxis(bands(count), -1, 0), options | {"photometric": "minisblack"}
    assert np.array_equal(
        read_image(write(planes, metadata={"axes": "CYX"}, **options)), bands(count)
    )
    for axes, noun in ("ZYX", "slices"), ("TYX", "time points"):
        with pytest.raises(InputError, match=f"has {count} {noun}.* file of its own"):
            read_image(write(planes, metadata={"axes": axes}, **options))


@pytest.mark.parametrize("count", [2, 4, 7])
def test_an_array_written_with_no_options_comes_back(write, count):
    assert np.array_equal(read_image(write(bands(count))), bands(count))


@pytest.mark.parametrize("dtype, white", [("u1", 255), ("u2", 65535), ("f4", 1)])
@pytest.mark.parametrize("alpha", ["unassalpha", "assocalpha"])
def test_real_transparency_is_laid_over_white(write, dtype, white, alpha):
    opacity = np.array([[[1], [1], [0.2], [0]]])
    colour = np.full((1, 4, 3), 0.4) * (opacity if alpha == "assocalpha" else 1)
    stored = np.asarray(np.dstack([colour, opacity]) * white + (white > 1) / 2, dtype)
    pixels = read_image(write(stored, photometric="rgb", extrasamples=[alpha]))
    assert pixels[0, :, 0] / white == pytest.approx([0.4, 0.4, 0.88, 1], abs=0.005)


@pytest.mark.parametrize("image", [PHOTO, bands(3)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_preview_is_not_the_image(tmp_path, image, order):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for pixels, kind in [(image, 0), (image[::4, ::4], 1)][::order]:
            file.write(pixels, subfiletype=kind, photometric="rgb")
    assert np.array_equal(read_image(tmp_path / "a.tif"), image)


def test_plain_pages_are_refused(tmp_path):
    for other, cause in (GREY, "3 pages"), (PHOTO[:50], "2 images"):
        pages = [Image.fromarray(other)] * 2
        with pytest.raises(InputError, match=f"a.tif: has {cause}"):
            read_image(save(tmp_path / "a.tif", GREY, save_all=True, append_images=pages))


def test_bands_are_turned_upright(write):
    options = {"photometric": "minisblack", "planarconfig": "contig"}
    path = write(np.rot90(bands(5)), extratags=[(274, "H", 1, 6)], **options)
    assert np.array_equal(read_image(path), bands(5))


@pytest.mark.parametrize("options", [{"imagej": True}, {"ome": True}, {"compression": "zlib"}])
def test_a_file_that_ends_early_never_gives_fewer_bands(write, options):
    planes = np.moveaxis(bands(5), -1, 0)
    path = write(planes, metadata={"axes": "CYX"}, photometric="minisblack", **options)
    path.write_bytes(path.read_bytes()[:4000])
    with pytest.raises(InputError, match="a.tif: is damaged"):
        read_image(path)


@pytest.mark.parametrize(
    "dtype, options",
    [
        ("i2", {"byteorder": ">", "compression": "zlib"}),
        ("f4", {"byteorder": ">", "compression": "zlib"}),
        ("f8", {}),
        ("i8", {}),
        ("u1", {"photometric": "miniswhite"}),
        ("u1", {"bitspersample": 4}),
        ("u1", {"compression": "zstd"}),
        ("u2", {"colormap": np.zeros((3, 65536), "u2")}),
    ],
)
def test_a_mask_means_the_numbers_that_it_stores(write, dtype, options):
    assert np.array_equal(read_masks([write(IDS.astype(dtype), **options)])[0], [IDS])


@pytest.mark.parametrize("compression", ["jpeg", "webp", "jpeg2000"])
def test_a_lossy_mask_is_refused(write, compression):
    with pytest.raises(InputError, match="compression"):
        read_masks([write(np.dstack([IDS] * 3), compression=compression)])


def test_without_the_extra_plain_files_are_read_and_others_name_it(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "tifffile", None)
    for plain in PHOTO, GREY.astype("u2") * 16, GREY * np.float32(-9):
        assert np.array_equal(read_image(write(plain, compression="lzw")), plain)
    hidden_slices = {"imagej": True, "truncate": True, "metadata": {"axes": "ZYX"}}
    for array, options in (bands(3), {}), (np.array([GREY] * 5), hidden_slices):
        with pytest.raises(InputError, match="a.tif: .* tiff extra"):
            read_image(write(array, **options))
