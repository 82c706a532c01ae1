"""ContextForest beside the scikit pair, away from MSRC: python -m tests.benchmarks.scenes BSDS"""

import sys
import time
from pathlib import Path

import numpy as np

from refimpl import ContextForest
from refimpl.demo.scenes import membranes, scribbled, street
from refimpl.files.datasets.bsds import read_segmentations
from refimpl.files.images import read_image
from refimpl.metrics.labels import label_scores
from tests.benchmarks.peer import ScikitPair


def generated(scene, training, rng):
    images, masks = zip(*(scene(rng) for _ in range(training + 4)))
    images = [np.uint8(255 * image) for image in images]
    return [(images[4:], masks[4:], images[:4], masks[:4])]


def photos(bsds, split, rng):
    """Each photo is its own task: strokes in its large regions, scored on all their pixels."""
    for path in sorted((bsds / "images" / split).glob("*.jpg"))[:8]:
        regions = read_segmentations(bsds / "groundTruth" / split / f"{path.stem}.mat")[0]
        truth = np.where(np.bincount(regions.ravel())[regions] > 0.03 * regions.size, regions, -1)
        if len(np.unique(truth[truth >= 0])) > 1:
            yield [read_image(path)], [scribbled(truth, rng)], [read_image(path)], [truth]


def run(model, images, masks, tests, truths):
    start = time.process_time()
    model.fit(images, masks)
    fitted = time.process_time()
    predictions = [model.predict(image) for image in tests]
    each = (time.process_time() - fitted) / len(tests)
    return 100 * label_scores(predictions, truths).average_jaccard, fitted - start, each


def main(bsds, split="test"):
    rng = np.random.default_rng(list(split.encode()))
    tasks = {
        "street, 20 images": (generated(street, 20, rng), 5),
        "membranes, 6 images": (generated(membranes, 6, rng), 2),
        "one scribbled photo": (list(photos(Path(bsds), split, rng)), 1),
    }
    for name, (cases, grid) in tasks.items():
        for model in ContextForest(), ScikitPair(grid):
            jaccard, fit, predict = np.mean([run(model, *case) for case in cases], axis=0)
            print(f"{name}, {type(model).__name__}: AJ {jaccard:.1f}, {fit:.2f} s, {predict:.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
