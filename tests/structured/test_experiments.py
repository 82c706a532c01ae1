import json

import numpy as np
from PIL import Image

from refimpl.cli import main
from refimpl.demo.scenes import landscape
from refimpl.experiments.structured import DEPARTURES

MSRC_COLOURS = np.uint8([[128, 128, 128], [128, 128, 0], [0, 128, 0], [0, 0, 128]])


def test_the_ablation_starts_as_printed_and_adds_each_departure(tmp_path, capsys):
    image, mask = landscape(np.random.default_rng(0), (16, 20))
    for folder, picture in ("Images", np.uint8(255 * image)), ("GroundTruth", MSRC_COLOURS[mask]):
        (tmp_path / folder).mkdir()
        Image.fromarray(picture).save(tmp_path / folder / "1.bmp")
    for split in "Train", "Test":
        (tmp_path / f"{split}.txt").write_text("1.bmp")
    assert main(["reproduce", "structured", str(tmp_path), "--ablation", "--json", "--jobs=1"]) == 0
    rows = json.loads(capsys.readouterr().out)[0]["rows"]
    assert [row["name"] for row in rows] == ["as printed", *(f"+ {name}" for name in DEPARTURES)]
    assert rows[-1]["ours"]["global_recall"] > max(rows[0]["ours"]["global_recall"], 0.8)
    assert list(rows[0]["seconds"]) == ["train", "image"]
