import json
import sys

import numpy as np
import pytest

from refimpl.cli import main
from refimpl.files.datasets.bsds import write_ucm2
from tests.files.samples import COLOURS, IDS, ground_truth, paletted, save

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
    assert score("contours", "--json") == pytest.approx({"ods": 2 / 3, "ois": 2 / 3, "ap": 0.255})
    assert score("contours", "--thresholds=1") == "1 image\nODS 0.6667\nOIS 0.6667\nAP  0.0000\n"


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
    assert result.pop("per_class")[name] == {"recall": 1, "jaccard": share}
    assert result == pytest.approx(
        {"global_recall": share, "average_recall": 1 / 3, "average_jaccard": share / 3}
    )


def test_labels_leave_out_the_void_and_say_so(tmp_path, score):
    save(tmp_path / "truth/a.png", np.array([[0, 255, 255, 1]], np.uint8))
    save(tmp_path / "out/a.png", np.array([[0, 2, 2, 0]], np.uint8))
    text = score("labels")
    assert "global recall   0.5000" in text and "unlabelled: 255" in text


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
