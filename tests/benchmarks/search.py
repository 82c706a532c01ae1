"""SCRF's default search beside the exhaustive one: python -m tests.benchmarks.search IMAGE...

Each image is halved, and four trees are grown exhaustively. At each of their nodes, the default
search is given the same candidates and the same λ.
"""

import copy
import sys
import time
from dataclasses import replace

import numpy as np

from refimpl import ContourForest
from refimpl.files.images import read_image
from refimpl.forest.grower import grow
from refimpl.imaging.resizing import shrink
from refimpl.scrf.search import Search


def timed(search, pixels):
    start = time.process_time()
    tests, scores = Search.rate(search, pixels)
    return tests, scores, time.process_time() - start


def compare(layers, seed):
    """For each node of a tree: the exhaustive search's best score and time, then the default's."""
    forest, rows = ContourForest(exhaustive=True), []

    class Both(Search):
        def rate(self, pixels):
            twin = replace(forest.search(layers, copy.deepcopy(self.rng)), exhaustive=False)
            _, screened, screened_time = timed(twin, pixels)
            tests, scores, seconds = timed(self, pixels)
            rows.append([scores.max(), seconds, screened.max(), screened_time])
            return tests, scores

    search = Both(**vars(forest.search(layers, np.random.default_rng(seed))))
    pixels = np.arange(layers[..., 0].size)
    grow(search.canvas, pixels, search, max_depth=forest.depth, min_leaf=search.min_leaf)
    return rows


def main(*paths):
    for path in paths:
        image = read_image(path)
        layers = ContourForest().layers(shrink(image, (len(image) // 2, image.shape[1] // 2)))
        best, slow, found, fast = np.vstack([compare(layers, seed) for seed in range(4)]).T
        both = np.isfinite(found)
        print(
            f"{path}: {slow.sum() / fast.sum():.0f}x faster; loses "
            f"{np.mean(best[both] - found[both]):.3f} of a mean score of {best[both].mean():.2f}; "
            f"misses a split at {(np.isfinite(best) & ~both).sum()} of {len(best)} nodes"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
