import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat, savemat

from refimpl import ContextForest, ContourForest, load
from refimpl.cli import main
from refimpl.demo.scenes import landscape

COLOURS = np.uint8([[0, 0, 255], [90, 90, 90], [0, 200, 0], [255, 0, 0]])
QUICK = "--trees 2 --candidates 50"


def refimpl(line):
    return main([*line.split(), *([] if "--jobs" in line else ["--jobs", "1"])])


def pixels(path):
    return np.array(Image.open(path))


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    Path("masks").mkdir()
    for seed, stem in enumerate("abc"):
        image, mask = landscape(np.random.default_rng(seed), (40, 56))
        Image.fromarray(np.uint8(image * 255)).save(f"images/{stem}.png")
        Image.fromarray(COLOURS[mask]).save(f"masks/{stem}_GT.png")


def one_error(capsys):
    (line,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("refimpl")]
    return line


@pytest.mark.parametrize("inputs", ["images --jobs 1", "images --jobs 2", "images/b.png --jobs 2"])
def test_contours_are_those_of_the_api_for_any_jobs(inputs):
    assert refimpl(f"contours {inputs} -o out {QUICK} --seed 3 --coherency inf") == 0
    forest = ContourForest(trees=2, candidates=50, seed=3, coherency=np.inf)
    assert (pixels("out/b.png") == np.rint(255 * forest.contours(pixels("images/b.png")))).all()


@pytest.mark.parametrize("content", [None, b"", b"not a picture", "half"])
def test_a_bad_file_costs_one_line_and_the_rest_are_done(content, capsys):
    if content is not None:
        half = Path("images/a.png").read_bytes()[:2000]
        Path("aa.png").write_bytes(half if content == "half" else content)
    assert refimpl(f"contours images aa.png -o out {QUICK}") == 1
    assert "aa.png" in one_error(capsys)
    assert sorted(os.listdir("out")) == ["a.png", "b.png", "c.png"]


@pytest.mark.parametrize(
    ("line", "written"),
    [
        (f"contours images -o out {QUICK}", "out/b.png"),
        ("regions images -o out --trees 2", "out/b.mat"),
        (f"train images masks -o out/model.npz {QUICK}", "out/model.npz"),
    ],
)
def test_nothing_is_overwritten_unasked(line, written, capsys):
    Path("out").mkdir()
    Path(written).write_bytes(b"precious")
    assert refimpl(line) == 1
    assert "--overwrite" in one_error(capsys)
    assert Path(written).read_bytes() == b"precious"
    assert refimpl(f"{line} --overwrite") == 0
    assert Path(written).read_bytes() != b"precious"


def test_an_output_never_replaces_an_input(capsys):
    assert refimpl("contours images -o images --overwrite") == 1
    assert "is also an input" in one_error(capsys)


def test_regions_writes_a_hierarchy_and_a_picture():
    assert refimpl("regions images/a.png -o out --trees 2") == 0
    ucm2 = loadmat("out/a.mat")["ucm2"]
    assert ucm2.shape == (81, 113) and ucm2.any() and not ucm2[1::2, 1::2].any()
    assert pixels("out/a.png").shape == (40, 56, 3)


def test_train_predict_and_score(capsys):
    assert refimpl("train images masks -o model.npz --trees 4") == 0
    assert "4 classes" in capsys.readouterr().out
    assert refimpl("predict model.npz images -o out --probabilities --priors --overlay") == 0
    assert (pixels("out/a.png") == pixels("masks/a_GT.png")).all(axis=2).mean() > 0.9
    assert np.load("out/probabilities/a.npy").shape == (40, 56, 4)
    assert sorted(np.load("out/priors/a.npz")) == sorted(
        load("model.npz").priors(pixels("images/a.png"))
    )
    assert pixels("out/overlay/a.png").shape == (40, 56, 3)
    capsys.readouterr()
    assert refimpl("score labels out masks --json") == 0
    assert json.loads(capsys.readouterr().out)["average_jaccard"] > 0.85


def test_a_model_from_the_api_predicts_its_ids():
    image, mask = landscape(np.random.default_rng(0), (40, 56))
    ContextForest(trees=4).fit([image], [mask * 100]).save("model.npz")
    assert refimpl("predict model.npz images/a.png -o out") == 0
    assert (pixels("out/a.png") == mask * 100).mean() > 0.9


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: os.remove("masks/b_GT.png"), "b.png"),
        (lambda: Image.new("RGB", (5, 6)).save("masks/b_GT.png"), "b_GT.png is 5 x 6"),
        (lambda: Image.new("RGB", (5, 6)).save("images/d.png"), "d.png"),
    ],
)
def test_faults_are_reported_before_training(spoil, cause, capsys, monkeypatch):
    spoil()
    monkeypatch.setattr(ContextForest, "fit", None)
    assert refimpl("train images masks -o model.npz") == 1
    assert cause in one_error(capsys)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("train images masks -o m.npz --peaks 3", "--method context has no --peaks"),
        ("contours images -o out --window 4", "an odd number"),
        ("contours images -o out --jobs 0", "1 or more"),
        ("predict images/a.png images -o out", "refimpl model"),
        ("reproduce scrf nowhere", "check the path"),
    ],
)
def test_a_mistake_gets_one_line(line, cure, capsys):
    assert refimpl(line) == 1
    assert cure in one_error(capsys)


def test_an_interrupted_save_leaves_the_earlier_model(monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    Path("model.npz").write_bytes(b"earlier")
    monkeypatch.setattr(np.lib.format, "write_array", interrupt)
    assert refimpl(f"train images masks -o model.npz --overwrite {QUICK}") == 130
    assert Path("model.npz").read_bytes() == b"earlier"
    assert sorted(os.listdir()) == ["images", "masks", "model.npz"]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_stops_the_workers_and_keeps_finished_outputs():
    Image.new("L", (3, 3)).save("images/0.png")
    line = "-m refimpl contours images -o out --jobs 2 --trees 300 --exhaustive --min-leaf 10"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *line.split()], start_new_session=True, **pipes) as run:
        try:
            assert "0.png" in run.stdout.readline()
            time.sleep(0.2)
            os.killpg(run.pid, signal.SIGINT)
            _, errors = run.communicate(timeout=20)  # the pipes close when the workers are gone
        except BaseException:
            os.killpg(run.pid, signal.SIGKILL)
            raise
    assert run.returncode == 130 and "Traceback" not in errors
    assert os.listdir("out") == ["0.png"]


def test_reproduce_scrf_prints_three_rows_for_each_data_set(capsys):
    image = np.zeros((12, 16), np.uint8)
    image[:, 8:] = 200
    truth = {"Boundaries": np.uint8(np.indices(image.shape)[1] == 8), "Segmentation": image}
    for split in "test", "val":
        for folder in "images", "groundTruth":
            Path(folder, split).mkdir(parents=True)
        Image.fromarray(image).save(f"images/{split}/1.png")
        savemat(f"groundTruth/{split}/1.mat", {"groundTruth": np.array([[truth]], object)})
    assert refimpl("reproduce scrf .") == 0
    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith("| lambda")]
    assert len(rows) == 6 and "(0.55)" in rows[2]


def test_reproduce_structured_has_ten_rows(capsys):
    msrc = np.uint8([[128, 128, 128], [128, 128, 0], [0, 128, 0], [0, 0, 128]])
    image, mask = landscape(np.random.default_rng(0), (16, 20))
    for folder, picture in ("msrc/Images", np.uint8(255 * image)), ("msrc/GroundTruth", msrc[mask]):
        Path(folder).mkdir(parents=True)
        Image.fromarray(picture).save(f"{folder}/1.bmp")
    for split in "Train", "Test":
        Path(f"msrc/{split}.txt").write_text("1.bmp")
    assert refimpl("reproduce structured msrc --json") == 0
    rows = json.loads(capsys.readouterr().out)[0]["rows"]
    assert len(rows) == 10 and min(row["ours"]["global_recall"] for row in rows) > 0.8
