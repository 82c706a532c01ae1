import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from refimpl import ContourForest
from refimpl.base.workers import Workers
from refimpl.cli import main
from refimpl.experiments.scrf import DEPARTURES, SWEEPS, image_tables, sweeps


@pytest.fixture
def bsds(tmp_path):
    """One small image in each split, with one straight border."""
    image = np.zeros((8, 10), np.uint8)
    image[:, 5:] = 200
    truth = {"Boundaries": np.uint8(np.indices(image.shape)[1] == 5), "Segmentation": image}
    for split in "train", "val", "test":
        for folder in "images", "groundTruth":
            (tmp_path / folder / split).mkdir(parents=True)
        Image.fromarray(image).save(tmp_path / f"images/{split}/1.png")
        savemat(
            tmp_path / f"groundTruth/{split}/1.mat", {"groundTruth": np.array([[truth]], object)}
        )
    return str(tmp_path)


def tables(capsys, *arguments):
    assert main(["reproduce", "scrf", *arguments, "--json", "--jobs", "1"]) == 0
    return {table["title"]: table["rows"] for table in json.loads(capsys.readouterr().out)}


def test_fig_4_varies_one_parameter_at_a_time(bsds):
    asked = []

    def stump(**parameters):
        asked.append(parameters)
        return ContourForest(trees=1, depth=1)

    rows = sweeps(stump, Path(bsds), Workers()).rows
    assert [row.name for row in rows] == [f"{p} {v}" for p in SWEEPS for v in SWEEPS[p]]
    assert asked[0] == {"coherency": 8, "depth": 2} and asked[-1] == {"coherency": 32}


def test_as_printed_a_small_image_cannot_fill_two_leaves(bsds, capsys):
    title = "SCRF Table 1: BSDS500, 1 images"
    assert [row["ours"]["ods"] for row in tables(capsys, bsds, "--as-printed")[title]] == [0, 0, 0]


def test_the_ablation_prints_each_departure_with_its_time(bsds, capsys):
    assert main(["reproduce", "scrf", bsds, "--ablation", "--jobs", "1"]) == 0
    text = capsys.readouterr().out
    assert all(f"| + {name}" in text for name in DEPARTURES)
    assert "| as printed" in text and "image, CPU s" in text


def test_each_image_is_scored_at_the_best_threshold_of_the_set():
    # By image and threshold: found, true, correct and predicted pixels.
    counts = np.array([[[9, 10, 9, 90], [8, 10, 8, 16]], [[9, 10, 9, 10], [2, 10, 2, 2]]])
    extremes, images = image_tables("set", ["a", "b"], counts)
    assert [list(row.ours.values()) for row in images.rows] == [[0.5, 0.8], [1, 0.2]]
    assert [row.name for row in extremes.rows] == [
        "highest precision: b",
        "lowest precision: a",
        "highest recall: a",
        "lowest recall: b",
    ]
