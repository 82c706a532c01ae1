import os

import pytest

from refimpl.errors import InputError
from refimpl.files.datasets.folders import IMAGE_OR_MAT_SUFFIXES, by_stem, list_files, pair_files
from refimpl.files.output import atomic_write, check_outputs, drafted


def folder(path, *names):
    path.mkdir()
    for name in names:
        (path / name).write_text(name, "utf-8")
    return path


def names(pairs):
    return [(first.name, second.name) for first, second in pairs]


def test_listing_skips_clutter_and_sorts_by_stem(tmp_path):
    photos = folder(tmp_path / "my photos", "B.JPG", "a.png", "Thumbs.db", ".DS_Store", "._a.png")
    folder(photos / "old.png", "c.png")
    assert list_files([photos / "B.JPG", photos]) == [photos / "a.png", photos / "B.JPG"]
    with pytest.raises(InputError, match="no file"):
        list_files([folder(tmp_path / "empty")])


def test_pairing_is_by_stem(tmp_path):
    images = folder(tmp_path / "i", "a.jpg", "a_l.jpg", "B.JPG", "café.png", "v1.2.png")
    partners = ["A_GT.bmp", "a_l.png", "b.jpg_mask.png", "cafe\u0301_L.png", "v1.2-label.tif"]
    pairs = pair_files(images, folder(tmp_path / "m", *partners))
    assert [second.name for _, second in pairs] == partners


@pytest.mark.parametrize(
    "image, mask",
    [
        ("{}_training.tif", "{}_manual1.gif"),
        ("ulm_00{}_000019_leftImg8bit.png", "ulm_00{}_000019_gtFine_labelIds.png"),
        ("Image_{}L.jpg", "Image_{}L_1stHO.png"),
        ("cell{}.ome.tif", "cell{}_Simple Segmentation.npy"),
        ("{}_pred.png", "{}.png"),
        ("t{}.png", "t{}mask.png"),
        ("{}.png", "{}_1.png"),
    ],
)
@pytest.mark.parametrize("numbers", [[21], [1, 10, 21]])
def test_each_folder_may_have_its_own_ending(tmp_path, image, mask, numbers):
    images = folder(tmp_path / "i", *map(image.format, numbers))
    pairs = pair_files(images, folder(tmp_path / "m", *map(mask.format, numbers)))
    assert set(names(pairs)) == {(image.format(n), mask.format(n)) for n in numbers}


def test_a_pattern_chooses_among_several_masks(tmp_path):
    images = folder(tmp_path / "i", "a_left.png", "b_left.png")
    kinds = "color", "instanceIds", "labelIds"
    masks = folder(tmp_path / "m", *(f"{stem}_gtFine_{k}.png" for stem in "ab" for k in kinds))
    with pytest.raises(InputError, match=r'a_gtFine_labelIds.png all fit .*"\*_gtFine_color.png"'):
        pair_files(images, masks)
    pairs = pair_files(images, masks, pattern="*_labelids")
    assert [mask.stem for _, mask in pairs] == ["a_gtFine_labelIds", "b_gtFine_labelIds"]
    with pytest.raises(InputError, match="no name fits"):
        pair_files(images, masks, pattern="*.tif")


def test_the_truth_of_another_image_is_no_partner(tmp_path):
    truth = folder(tmp_path / "t", "a.png", "a_2.png", "a_big.png", "b_2.png", "c_big_cat.png")
    pairs = pair_files(folder(tmp_path / "a", "a.png"), truth, spare_partners=True)
    assert names(pairs) == [("a.png", "a.png")]
    for stem in "bc":
        with pytest.raises(InputError, match="pairs with"):
            pair_files(folder(tmp_path / stem, f"{stem}.png"), truth, spare_partners=True)


def test_a_pattern_finds_the_masks_in_a_shared_folder(tmp_path):
    both = folder(tmp_path / "both", "1_sat.jpg", "1_mask.png", "2_sat.jpg", "2_mask.png")
    assert names(pair_files(both, both, pattern="*_mask.png"))[1] == ("2_sat.jpg", "2_mask.png")


def test_images_and_masks_may_share_a_folder(tmp_path):
    both = folder(tmp_path / "both", "a.jpg", "a_mask.png")
    assert names(pair_files(both, both)) == [("a.jpg", "a_mask.png")]


def test_a_picture_beside_a_mat_is_not_a_second_result(tmp_path):
    results = folder(tmp_path / "r", "a.mat", "a.png", "b.png")
    truth = folder(tmp_path / "t", "a.mat", "b.mat", "c.mat")
    pairs = pair_files(results, truth, None, IMAGE_OR_MAT_SUFFIXES, spare_partners=True)
    assert names(pairs) == [("a.mat", "a.mat"), ("b.png", "b.mat")]


@pytest.mark.parametrize(
    "images, masks, cause",
    [
        (["a.png", "b.png"], ["a.png"], "pairs with b.png"),
        (["a.png"], ["a.png", "c.png"], "pairs with c.png"),
        (["a.png", "a.jpg"], ["a.png"], "same stem"),
        (["a.png"], ["a.png", "a_GT.png"], "a.png, a_GT.png all fit"),
        (["img_1.png"], ["img_2.png"], "pairs with img_1.png"),
    ],
)
def test_unclear_pairs_are_named(tmp_path, images, masks, cause):
    with pytest.raises(InputError, match=cause):
        pair_files(folder(tmp_path / "i", *images), folder(tmp_path / "m", *masks))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffImages\\a.bmp\r\n\r\nB, C.PNG \r\nv1.2\r\n",
        'File name;split\n"C:\\my photos\\a.png";test\n;\nb, c;test\nv1.2.png;test',
        'images/a,\n"b, c",\nv1.2,\na,',
    ],
)
def test_lists_however_they_are_saved(tmp_path, text):
    images = folder(tmp_path / "i", "a.png", "b, c.png", "v1.png", "v1.2.png")
    (tmp_path / "list").write_bytes(text.encode())
    assert [path.stem for path in list_files([images], tmp_path / "list")] == ["a", "b, c", "v1.2"]


def test_a_list_of_images_also_selects_their_masks(tmp_path):
    masks = folder(tmp_path / "m", "a_GT.png", "b_GT.png")
    (tmp_path / "list").write_text("b.bmp")
    assert list_files([masks], tmp_path / "list") == [masks / "b_GT.png"]


@pytest.mark.parametrize("text, cause", [("typo\na", "line 1.*typo"), ("\n", "names no file")])
def test_a_list_must_name_inputs(tmp_path, text, cause):
    (tmp_path / "list").write_text(text)
    with pytest.raises(InputError, match=cause):
        list_files([folder(tmp_path / "i", "a.png")], tmp_path / "list")


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path):
    path = folder(tmp_path / "out", "a") / "a"
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in path.parent.iterdir()] == ["a"]


def test_of_two_writers_that_may_not_overwrite_only_one_succeeds(tmp_path):
    with pytest.raises(InputError, match="during this run"), drafted(tmp_path / "a", False) as slow:
        slow.write_text("slow")
        with drafted(tmp_path / "a", False) as quick:
            quick.write_text("quick")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["quick"]


def test_a_written_file_has_normal_permissions(tmp_path):
    (tmp_path / "plain").touch()
    with atomic_write(tmp_path / "new") as file:
        file.write(b"all")
    assert (tmp_path / "new").read_bytes() == b"all"
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_outputs_never_lose_data(tmp_path):
    here = folder(tmp_path / "here", "a.jpg", "A.png", "b.jpg", "b.png")
    with pytest.raises(InputError, match="same stem"):
        by_stem([here / "a.jpg", here / "A.png"])
    with pytest.raises(InputError, match="overwrite=True"):
        check_outputs([here / "b.png"], [here / "b.jpg"])
    check_outputs([here / "b.png"], [here / "b.jpg"], overwrite=True)
    os.link(here / "b.jpg", here / "alias")
    with pytest.raises(InputError, match="also an input"):
        check_outputs([here / "alias"], [here / "b.jpg"], overwrite=True)
    for unwritable in here, here / "b.jpg" / "model":
        with pytest.raises(InputError, match="folder"):
            check_outputs([unwritable], overwrite=True)
