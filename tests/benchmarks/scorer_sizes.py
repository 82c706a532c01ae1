"""`score contours` by size: python -m tests.benchmarks.scorer_sizes BSDS [FOLDER...]

Scores the refined contours of mosaics of `train` photos, against one annotator (as in BIPED) and
against four. Prints CPU seconds, start-up included, here and for each other version of refimpl,
given as the folder that `pip install --target` put it in.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

from refimpl import RefinedContours
from refimpl.files.datasets.bsds import read_boundaries
from refimpl.files.images import read_image
from tests.benchmarks.contour_weights import bsds_pairs

SIZES = (480, 270), (1280, 720)


def mosaic(tiles, width, height):
    return np.vstack([np.hstack(tiles[start : start + 3]) for start in (0, 3, 6)])[:height, :width]


def timed(version, prediction, truth):
    command = [sys.executable, "-m", "refimpl", "score", "contours", prediction, truth, "--jobs=1"]
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"PYTHONPATH": "."}
    scores = subprocess.check_output(command, cwd=version, env=environment, text=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    return f"{seconds:.1f} s, " + ", ".join(re.findall(r"[A-Z]+ +[0-9.]+", scores))


def main(root, *folders):
    wide = [pair for pair in bsds_pairs(root, "train") if read_image(pair[0]).shape[1] == 481][:9]
    maps = [np.uint8(255 * RefinedContours().contours(read_image(path))) for path, _ in wide]
    annotators = list(zip(*(read_boundaries(truth) for _, truth in wide)))
    with tempfile.TemporaryDirectory() as scratch:
        prediction, truth = Path(scratch, "mosaic.png"), Path(scratch, "mosaic.mat")
        for size in SIZES:
            Image.fromarray(mosaic(maps, *size)).save(prediction)
            for count in 1, 4:
                cells = [{"Boundaries": mosaic(tiles, *size)} for tiles in annotators[:count]]
                savemat(truth, {"groundTruth": np.array([cells], object)})
                for version in ".", *folders:
                    result = timed(version, prediction, truth)
                    print(f"{size}, {count} annotators, {version}: {result}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
