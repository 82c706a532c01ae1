"""Contour methods on BSDS500: python -m tests.benchmarks.contours BSDS SPLIT METHOD...

Methods: scrf, refined, canny, felzenszwalb. Ours also get the scores of their region hierarchy.
`ablation` scores refined without each cue in turn, at 33 thresholds, on every other image.
"""

import sys
import time
from pathlib import Path

import numpy as np
from skimage import color, feature, segmentation

from refimpl import ContourForest, RefinedContours
from refimpl.base.workers import Workers
from refimpl.extensions.refined.estimator import WEIGHTS, combine
from refimpl.files.datasets.bsds import read_boundaries, read_segmentations
from refimpl.files.images import read_image
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.metrics.contours import boundary_counts, contour_scores
from refimpl.metrics.regions import region_counts, region_scores


def canny(image, sigma=4):
    """The share of 20 thresholds that an edge survives."""
    grey, highs = color.rgb2gray(image), np.geomspace(0.03, 0.6, 20)
    return np.mean([feature.canny(grey, sigma, 0.4 * high, high) for high in highs], axis=0)


def felzenszwalb(image, sigma=1.5):
    """The share of 10 scales at which a pixel lies on a border."""
    scales = np.geomspace(100, 3000, 10)
    cuts = (segmentation.felzenszwalb(image, scale, sigma, min_size=200) for scale in scales)
    return np.mean([segmentation.find_boundaries(cut) for cut in cuts], axis=0)


OURS = {"scrf": ContourForest().contours, "refined": RefinedContours().contours}
METHODS = OURS | {"canny": canny, "felzenszwalb": felzenszwalb}


def counted(contours, truth, thresholds=99):
    as_written = np.rint(255 * contours).astype(np.uint8)
    return boundary_counts(as_written / 255, read_boundaries(truth), thresholds)


def report(name, counts):
    s = contour_scores(counts)
    print(f"{name}: ODS {s.ods:.3f}, OIS {s.ois:.3f}, AP {s.ap:.3f}", flush=True)


def evaluate(name, pairs):
    counts, regions, seconds = [], [], 0
    for path, truth in pairs:
        image, start = read_image(path), time.process_time()
        contours = METHODS[name](image)
        seconds += time.process_time() - start
        counts.append(counted(contours, truth))
        if name in OURS:
            ucm2 = region_hierarchy(contours).ucm2()
            regions.append(region_counts(ucm2, read_segmentations(truth), 99))
    report(f"{name}, {seconds / len(pairs):.2f} CPU s an image", counts)
    if regions:
        print(region_scores(regions), flush=True)


def ablation(pairs):
    counts = {name: [] for name in ["nothing", *WEIGHTS]}
    for path, truth in pairs[::2]:
        cues = RefinedContours().cues(RefinedContours().layers(read_image(path)), Workers())
        for name, rows in counts.items():
            rows.append(counted(combine({n: c for n, c in cues.items() if n != name}), truth, 33))
    for name, rows in counts.items():
        report(f"without {name}", rows)


def main(root, split, *names):
    images = sorted(Path(root, "images", split).glob("*.jpg"))
    pairs = [(path, Path(root, "groundTruth", split, f"{path.stem}.mat")) for path in images]
    for name in names:
        ablation(pairs) if name == "ablation" else evaluate(name, pairs)


if __name__ == "__main__":
    main(*sys.argv[1:])
