"""What the commands write, and how they survive what goes wrong."""

import io
import multiprocessing
import os
import re
import signal
import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from scipy.io import loadmat

from refimpl import ContextForest, ContourForest, RandomForestField, StructuredForest, load
from refimpl.base.parameters import Estimator, parameter
from refimpl.cli import main, options
from tests.cli.test_commands import QUICK, one_error, pixels, refimpl
from tests.files.samples import GREY, IDS, PHOTO, save

forks = pytest.mark.skipif(
    multiprocessing.get_all_start_methods()[0] != "fork", reason="workers must inherit a patch"
)


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Path("mask.png"), IDS)
    for height, stem in enumerate("abcd", 20):
        save(Path(f"images/{stem}.png"), PHOTO[:height, :30])


def test_the_fourth_band_reaches_the_model(capsys):
    np.save("four.npy", np.dstack([np.full_like(PHOTO, 255), 80 * IDS]))  # over white, all is white
    assert refimpl("train four.npy mask.png -o four.npz --trees 3") == 0
    assert refimpl("predict four.npz four.npy -o out") == 0
    assert (pixels("out/four.png") == IDS).mean() > 0.95
    assert refimpl(f"contours four.npy -o edges {QUICK}") == 0
    assert pixels("edges/four.png").any()

    ContextForest(trees=2).fit([PHOTO], [IDS]).save("three.npz")
    assert refimpl("predict three.npz four.npy -o refused") == 1
    assert "has 4 channel(s), and the model was trained on 3" in one_error(capsys)


def test_a_class_with_no_samples_keeps_its_channel():
    save(Path("photo.png"), PHOTO)
    save(Path("mask.png"), np.uint8([0, 2, 3])[IDS])
    Path("names").write_text("sky\ncow\nground\ndisc")
    assert refimpl("train photo.png mask.png -o m.npz --classes names --trees 3") == 0
    assert refimpl("predict m.npz photo.png -o out --probabilities --priors") == 0
    probabilities = np.load("out/probabilities/photo.npy")
    assert np.array_equal(probabilities.argmax(axis=2), pixels("out/photo.png"))
    assert probabilities.shape[2] == 4 and not probabilities[..., 1].any()
    assert {prior.shape[2] for prior in np.load("out/priors/photo.npz").values()} == {4}


def test_a_flag_takes_a_list_of_numbers():
    save(Path("photo.png"), PHOTO)
    assert refimpl("train photo.png mask.png -o m.npz --trees 2 --class-weights 1,0.4,2") == 0
    assert load("m.npz").class_weights == (1, 0.4, 2)


def test_a_setting_is_named_as_a_flag(capsys):
    ContextForest(trees=2).fit([PHOTO], [IDS]).save("m.npz")
    assert refimpl("predict m.npz images -o out --jobs 2") == 1
    errors = capsys.readouterr().err
    assert "--scale native" in errors and "--scale fit" in errors and "scale=" not in errors
    with pytest.raises(ValueError, match='scale="native"'):
        load("m.npz").predict(pixels("images/a.png"))


def test_regions_are_cut_at_a_count_or_a_threshold():
    save(Path("photo.png"), PHOTO)
    assert refimpl("regions photo.png -o count --count 3 --trees 2") == 0
    assert np.unique(pixels("count/labels/photo.png")).tolist() == [1, 2, 3]
    ucm2 = loadmat("count/photo.mat")["ucm2"]
    threshold = float(np.unique(ucm2)[-3:-1].mean())
    assert refimpl(f"regions photo.png -o cut --threshold {threshold} --trees 2") == 0
    expected = ndimage.label(ucm2 <= threshold)[0][1::2, 1::2]
    found = pixels("cut/labels/photo.png")
    assert len(set(zip(expected.flat, found.flat))) == expected.max() == found.max() > 1


@pytest.mark.parametrize("image", [GREY.astype("u2") * 4, GREY * -1e5])
def test_pictures_show_a_dim_or_measured_image(image):
    np.save("dim.npy", image)
    assert refimpl("regions dim.npy -o out --count 1 --trees 2") == 0
    assert refimpl("train dim.npy mask.png -o m.npz --trees 2") == 0
    assert refimpl("predict m.npz dim.npy -o labels --overlay") == 0
    shown = pixels("out/dim.png")[..., 0]
    assert np.ptp(shown) == 255 and np.corrcoef(shown.flat, image.flat)[0, 1] > 0.99
    assert np.ptp(pixels("labels/overlay/dim.png")[:10, :, 0]) > 30


def test_resume_writes_only_what_is_missing(capsys):
    line = "regions images -o out --trees 2"
    assert refimpl(line) == 0
    whole = Path("out/b.png").read_bytes()
    for name in "b.png", "c.png", "c.mat":
        os.remove(f"out/{name}")
    Path("out/b.mat").write_bytes(b"kept")
    assert refimpl(line) == 1
    assert "--resume" in one_error(capsys)
    assert refimpl(f"{line} --resume") == 0
    assert "already done: 2 of 4" in capsys.readouterr().err
    assert Path("out/b.mat").read_bytes() == b"kept" and Path("out/b.png").read_bytes() == whole
    assert len(os.listdir("out")) == 8 and refimpl(f"{line} --resume") == 0


@forks
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("killed", [False, True])
def test_an_image_that_runs_out_of_memory_costs_one_line(monkeypatch, capsys, jobs, killed):
    def contours(self, image, **workers):
        if len(image) == 21 and killed:
            os.kill(os.getpid(), signal.SIGKILL)
        if len(image) == 21:
            raise MemoryError
        return np.zeros(image.shape[:2])

    monkeypatch.setattr(ContourForest, "contours", contours)
    assert refimpl(f"contours images -o out --jobs {jobs}") == 1
    error = one_error(capsys)
    assert "b.png" in error and "memory" in error
    assert sorted(os.listdir("out")) == ["a.png", "c.png", "d.png"]


def test_a_model_that_appears_during_training_is_kept(monkeypatch, capsys):
    def fit_while_another_run_ends(*args, fit=ContextForest.fit, **kwargs):
        Path("m.npz").write_bytes(b"theirs")
        return fit(*args, **kwargs)

    save(Path("photo.png"), PHOTO)
    monkeypatch.setattr(ContextForest, "fit", fit_while_another_run_ends)
    assert refimpl("train photo.png mask.png -o m.npz --trees 2") == 1
    assert "--overwrite" in one_error(capsys)
    assert Path("m.npz").read_bytes() == b"theirs"


def test_anything_prints_in_cp1252(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", output)
    save(Path("é猫.png"), PHOTO)
    Path("names").write_text("空\nground\ndisc", "utf-8")
    assert refimpl("train é猫.png mask.png -o m.npz --classes names --trees 2") == 0
    with pytest.raises(SystemExit, match="0"):
        main(["contours", "--help"])
    text = output.buffer.getvalue().decode("cp1252")
    assert "é\\u732b.png" in text and "\\u7a7a" in text and "--coherency" in text


@pytest.mark.parametrize(
    "flags, value", [([], None), (["--mirror"], True), (["--no-mirror"], False)]
)
def test_a_flag_sets_an_optional_bool_either_way(flags, value):
    @dataclass(kw_only=True)
    class Measured(Estimator):
        mirror: bool | None = parameter(None, "measured if unset", bool)

    parser = ArgumentParser()
    options.add_method_options(parser, {"measured": Measured})
    assert options.estimator(parser.parse_args(flags), {"measured": Measured}).mirror is value


@pytest.mark.parametrize(
    "line", ["contours images -o out --method refined", "train images/a.png mask.png -o m.npz"]
)
def test_a_method_without_a_paper_has_no_printed_form(line, capsys):
    assert refimpl(f"{line} --as-printed") == 1
    assert "comes from no paper" in one_error(capsys)


def test_no_message_about_files_or_scores_names_a_flag():
    package = Path(options.__file__).parents[1]
    sources = [
        path for part in ("base", "files", "metrics") for path in (package / part).rglob("*.py")
    ]
    assert sources and not [p for p in sources if re.search(r"--[a-z]", p.read_text("utf-8"))]


def test_contours_as_printed_are_scrfs_with_the_given_flags():
    save(Path("photo.png"), PHOTO)
    assert refimpl(f"contours photo.png -o out --as-printed {QUICK}") == 0
    printed = ContourForest.as_printed(trees=2, candidates=50).contours(PHOTO)
    assert np.array_equal(pixels("out/photo.png"), np.rint(255 * printed))
    assert not np.array_equal(printed, ContourForest(trees=2, candidates=50).contours(PHOTO))


@pytest.mark.parametrize("method", [StructuredForest, RandomForestField])
def test_train_as_printed_keeps_the_given_flags(method):
    save(Path("photo.png"), PHOTO)
    line = f"train photo.png mask.png -o m.npz --method {method.method} --as-printed --trees 1"
    assert refimpl(line) == 0
    parameters = load("m.npz").get_params()
    assert parameters == method.as_printed(trees=1).get_params() != method(trees=1).get_params()
