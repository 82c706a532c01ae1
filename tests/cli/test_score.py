import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from refimpl.cli import main
from refimpl.files.datasets.bsds import write_ucm2
from tests.files.samples import COLOURS, IDS, ground_truth, paletted, save, segs

HALVES = np.broadcast_to(1 + (np.arange(160) >= 80), (120, 160))
LINE = np.broadcast_to(np.arange(160) == 79, (120, 160))


@pytest.fixture
def score(tmp_path, capsys, monkeypatch):
    """Scores `out` against `truth`. Returns the JSON, or the text, or the one-line error."""
    monkeypatch.chdir(tmp_path)

    def run(kind, *flags):
        status = main(["score", kind, "out", "truth", "--jobs=1", *flags])
        output, errors = capsys.readouterr()
        if status:
            assert not output and errors.count("\n") == 1
            return errors
        return json.loads(output) if "--json" in flags else output

    return run


def test_contours_against_a_mat(tmp_path, score):
    ground_truth(tmp_path / "truth/a.mat", [(HALVES, LINE)])
    ground_truth(tmp_path / "truth/unused.mat", [(HALVES, LINE)])
    top_half = LINE & (np.arange(120) < 60)[:, None]
    save(tmp_path / "out/a.png", np.roll(np.uint8(200) * top_half, 1, axis=1))
    result = score("contours", "--json")
    assert [result[key] for key in ("ods", "ois", "ap")] == pytest.approx([2 / 3, 2 / 3, 0.255])
    assert (result["images"], result["pairs"]) == (
        1,
        [[str(Path("out/a.png")), str(Path("truth/a.mat"))]],
    )
    assert result["truths_without_prediction"] == [str(Path("truth/unused.mat"))]
    settings = {"thresholds": 99, "tolerance": 0.0075, "invert": False}
    assert result["settings"] == settings | {"list": None, "pattern": None}
    text = score("contours", "--thresholds=3")
    assert text.startswith("1 image\nODS 0.6667\nOIS 0.6667\n")
    assert "without a prediction: 1 (unused.mat)\nsettings: thresholds 3, tolerance 0.0075" in text


@pytest.mark.parametrize("white", [1, 255])
def test_a_perfect_binary_map_scores_one_and_has_no_ap(tmp_path, score, white):
    ground_truth(tmp_path / "truth/a.mat", [(HALVES, LINE)])
    save(tmp_path / "out/a.png", np.uint8(white) * LINE)
    result = score("contours", "--json")
    assert (result["ods"], result["ap"]) == (1, None) and "binary" in result["why_no_ap"]
    assert "AP  none: " in score("contours")


def test_the_tolerance_is_a_share_of_the_diagonal(tmp_path, score):
    ground_truth(tmp_path / "truth/a.mat", [(HALVES, LINE)])
    save(tmp_path / "out/a.png", np.roll(LINE, 2, axis=1))  # 0.01 of the diagonal of 200
    for tolerance, ods in (0, 0), (0.0075, 0), (0.011, 1):
        assert score("contours", "--json", f"--tolerance={tolerance}")["ods"] == ods
    assert "share of the image's diagonal" in score("contours", "--tolerance=2")


def test_segs_stand_in_for_thresholds(tmp_path, score):
    for stem in "ab":
        ground_truth(tmp_path / f"truth/{stem}.mat", [(HALVES, LINE)])
    segs(tmp_path / "out/a.mat", [HALVES, HALVES * 0])
    segs(tmp_path / "out/b.mat", [HALVES * 0, HALVES])
    contours, regions = score("contours", "--json"), score("regions", "--json")
    assert (contours["ods"], contours["ois"]) == pytest.approx((2 / 3, 1))
    assert regions["covering"] == {"ods": 0.75, "ois": 1} and regions["settings"]["thresholds"] == 2
    segs(tmp_path / "out/b.mat", [HALVES])
    assert "same number" in score("regions")


def test_regions_in_label_images(tmp_path, score):
    save(tmp_path / "truth/a.png", COLOURS[HALVES])
    save(tmp_path / "out/a.png", np.zeros(HALVES.shape, np.uint16))
    assert score("regions", "--json")["vi"]["ods"] == 1
    save(
        tmp_path / "out/a.png", np.random.default_rng(0).integers(99, size=HALVES.shape, dtype="u1")
    )
    assert "photograph" in score("regions")


def test_a_mat_that_crashes_its_reader_is_named(tmp_path, score):
    path = ground_truth(tmp_path / "truth/a.mat", [(HALVES, LINE)], compress=False)
    tags = struct.pack("<II", 2, LINE.size), struct.pack("<II", 0x4802, LINE.size)
    path.write_bytes(path.read_bytes().replace(*tags))  # a type of number that does not exist
    save(tmp_path / "out/a.png", LINE)
    line = [sys.executable, "-m", "refimpl", "score", "contours", "out", "truth"]
    run = subprocess.run(line, capture_output=True, text=True)
    assert run.returncode == 1 and "a.mat" in run.stderr and "damaged" in run.stderr


def test_dark_contours_against_thick_drawn_truth(tmp_path, score):
    save(tmp_path / "truth/a_gt.png", LINE | np.roll(LINE, 1, axis=1) | np.roll(LINE, -1, axis=1))
    save(tmp_path / "out/a.png", ~LINE)
    assert "--invert" in score("contours")
    assert score("contours", "--invert", "--json")["ods"] > 0.99


def test_regions(tmp_path, score):
    ground_truth(tmp_path / "truth/a.mat", [(HALVES, LINE), (HALVES * 0, LINE)])
    ucm2 = np.zeros((241, 321))
    ucm2[:, 160] = 1
    write_ucm2(tmp_path / "out/a.mat", ucm2)
    for name, value in {"covering": 0.75, "pri": 0.75, "vi": 0.5}.items():
        best = pytest.approx({"ods": value, "ois": value}, abs=1e-4)
        assert score("regions", "--json")[name] == best
    write_ucm2(tmp_path / "out/a.mat", ucm2[2:])
    assert "a.mat: the hierarchy has shape" in score("regions")


@pytest.mark.parametrize(
    "truth, prediction, flags, name",
    [
        (IDS, np.ones_like(IDS), [], "1"),
        (COLOURS[IDS], COLOURS[np.ones_like(IDS)], [], "0,128,0"),
        (paletted(IDS, COLOURS), np.ones_like(IDS), [], "1"),
        (paletted(IDS, COLOURS), paletted(0 * IDS, COLOURS[1:]), [], "0,128,0"),
        (COLOURS[IDS], np.ones_like(IDS), ["--classes=msrc21"], "grass"),
    ],
)
def test_labels_when_a_prediction_has_one_class(tmp_path, score, truth, prediction, flags, name):
    save(tmp_path / "truth/a_GT.png", truth)
    save(tmp_path / "out/a.png", prediction)
    result, share = score("labels", "--json", *flags), np.mean(IDS == 1)
    assert result["per_class"][name] == {"recall": 1, "jaccard": share}
    totals = [result[key] for key in ("global_recall", "average_recall", "average_jaccard")]
    assert totals == pytest.approx([share, 1 / 3, share / 3])


@pytest.mark.parametrize(
    "prediction, flags, cause",
    [
        (0 * IDS, ["--classes=binary.csv"], "no class has the value 255"),
        (IDS, [], "pass --ignore 255 or --ignore none"),
        (IDS // 2, [], "pass --ignore 255 or --ignore none"),
    ],
)
def test_the_foreground_never_becomes_void(tmp_path, score, prediction, flags, cause):
    (tmp_path / "binary.csv").write_text("background,0\nobject,1")
    save(tmp_path / "truth/a.png", np.uint8(255) * (IDS == 2))
    save(tmp_path / "out/a.png", prediction)
    assert cause in score("labels", *flags)


@pytest.mark.parametrize(
    "truth, flags, jaccard",
    [
        (np.uint8(255) * (IDS == 2), [], np.mean(IDS != 2) / 2),
        (np.dstack([np.uint8(255) * (IDS == 2)] * 4), ["--ignore=none"], np.mean(IDS != 2) / 2),
        (IDS, ["--ignore=0", "--ignore=1"], 0),
        (COLOURS[IDS], ["--classes=msrc21", "--ignore=0"], 0),
    ],
)
def test_a_black_prediction_misses_the_foreground(tmp_path, score, truth, flags, jaccard):
    save(tmp_path / "truth/a.png", truth)
    save(tmp_path / "out/a.png", np.zeros_like(COLOURS[IDS]))
    assert score("labels", "--json", *flags)["average_jaccard"] == pytest.approx(jaccard)


def test_labels_leave_out_the_void_and_say_so(tmp_path, score):
    save(tmp_path / "truth/a.png", np.array([[0, 255, 255, 1]], np.uint8))
    save(tmp_path / "out/a.png", np.array([[0, 2, 2, 0]], np.uint8))
    text = score("labels")
    assert "global recall   0.5000" in text and "unlabelled: 255 (50.00%)" in text


@pytest.mark.parametrize("kind", ["contours", "labels"])
def test_mistakes_name_the_files(tmp_path, score, kind):
    save(tmp_path / "truth/a.png", LINE)
    save(tmp_path / "out/a.png", LINE[1:])
    assert "a.png is 160 x 119 pixels but" in score(kind)
    save(tmp_path / "out/b.png", LINE)
    assert "pairs with b.png" in score(kind)


def test_plots(tmp_path, score):
    pytest.importorskip("matplotlib")
    save(tmp_path / "truth/a.png", LINE)
    save(tmp_path / "out/a.png", LINE)
    (tmp_path / "classes").write_text("$\\notmath$,0\nline,255")
    score("contours", "--plot=plot.svg", "--thresholds=3")
    assert "precision" in (tmp_path / "plot.svg").read_text("utf-8")
    assert "--overwrite" in score("labels", "--plot=plot.svg")
    assert "also an input" in score("labels", "--plot=out/a.png", "--overwrite")
    score("labels", "--plot=plot.svg", "--overwrite", "--classes=classes")
    assert "$\\notmath$" in (tmp_path / "plot.svg").read_text("utf-8")


def test_a_plot_without_matplotlib_is_refused_before_the_work(tmp_path, score, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    save(tmp_path / "truth/a.png", LINE)
    save(tmp_path / "out/a.png", LINE)
    assert "pip install matplotlib" in score("contours", "--plot=plot.png")
