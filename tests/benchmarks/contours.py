"""Contour methods on BSDS500: python -m tests.benchmarks.contours BSDS SPLIT METHOD...

Methods: scrf, refined, canny, felzenszwalb. Ours also get the scores of their region hierarchy.
`ablation` fits refined again without each cue in turn, and scores it on every other image.
"""

import sys
import time

import numpy as np
from skimage import color, feature, segmentation

from refimpl import ContourForest, RefinedContours
from refimpl.extensions.refined.estimator import WEIGHTS, closed_contours
from refimpl.files.datasets.bsds import read_boundaries, read_segmentations
from refimpl.files.images import read_image
from refimpl.imaging.hierarchy import region_hierarchy
from refimpl.metrics.contours import boundary_counts, contour_scores
from refimpl.metrics.regions import region_counts, region_scores
from tests.benchmarks.contour_weights import (
    bsds_pairs,
    fitted,
    measured,
    training_images,
    training_rows,
)

ABLATION_RANGE = 0.14, 0.42  # three thresholds between these bracket the best one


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


def counted(contours, truth):
    as_written = np.rint(255 * contours).astype(np.uint8)
    return boundary_counts(as_written / 255, read_boundaries(truth))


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


def ablation(root, pairs):
    rows = training_rows(training_images(root), WEIGHTS)
    cues = [name for name in WEIGHTS if name != "bias"]
    fits = {name: fitted(rows, without=name) for name in ["nothing", *cues]}
    counts = {name: [] for name in fits}
    for path, truth in pairs[::2]:
        finest, regions = measured(path)
        for name, weights in fits.items():
            contours = closed_contours(finest, regions, weights)
            stretched = np.interp(contours, ABLATION_RANGE, (0, 1))
            counts[name].append(boundary_counts(stretched, read_boundaries(truth), 3))
    for name, rows in counts.items():
        print(f"without {name}: ODS {contour_scores(rows).ods:.3f}", flush=True)


def main(root, split, *names):
    pairs = bsds_pairs(root, split)
    for name in names:
        ablation(root, pairs) if name == "ablation" else evaluate(name, pairs)


if __name__ == "__main__":
    main(*sys.argv[1:])
