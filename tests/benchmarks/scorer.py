"""Time the boundary scorer beside pyEdgeEval, at 99 thresholds, on the first two images.

pip install pyEdgeEval==0.2.8 opencv-python-headless
python tests/benchmarks/scorer.py PREDICTIONS TRUTH
"""

import sys
import time

import numpy as np
from pyEdgeEval.common.binary_label import evaluate_boundaries_threshold_multiple_gts

from refimpl.files.datasets.bsds import read_boundaries, read_contour_map
from refimpl.files.datasets.folders import IMAGE_OR_MAT_SUFFIXES, pair_files
from refimpl.metrics.contours import boundary_counts, contour_scores
from refimpl.metrics.thresholds import threshold_levels


def peer_counts(strength, annotations):
    counts = evaluate_boundaries_threshold_multiple_gts(threshold_levels(99), strength, annotations)
    return np.transpose(counts[:4])


def main(predictions, truth):
    pairs = pair_files(predictions, truth, None, IMAGE_OR_MAT_SUFFIXES, spare_partners=True)[:2]
    images = [(read_contour_map(first), read_boundaries(second)) for first, second in pairs]
    print("images:", ", ".join(first.stem for first, _ in pairs))
    seconds = {}
    for name, count in ("refimpl", boundary_counts), ("pyEdgeEval", peer_counts):
        start = time.process_time()
        scores = contour_scores([count(*image) for image in images])
        seconds[name] = (time.process_time() - start) / len(images)
        print(
            f"{name:<11}{seconds[name]:6.2f} CPU s an image   "
            f"ODS {scores.ods:.4f}  OIS {scores.ois:.4f}  AP {scores.ap:.4f}"
        )
    print(f"ratio {seconds['pyEdgeEval'] / seconds['refimpl']:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
