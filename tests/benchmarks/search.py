"""SCRF's two screens beside the exhaustive one: python -m tests.benchmarks.search IMAGE...

Each image is halved, and two trees are grown exhaustively. At each of their nodes, each screen
is given the same candidates and the same λ.
"""

import copy
import sys
import time

import numpy as np

from refimpl import ContourForest
from refimpl.files.images import read_image
from refimpl.forest.grower import grow
from refimpl.imaging.resizing import resize_bytes
from refimpl.scrf.node import NodePixels
from refimpl.scrf.search import Search

TREES, WEIGHT = 2, 8


def timed(search, pixels):
    start = time.process_time()
    tests, scores = Search.rate(search, pixels)
    return tests, scores, time.process_time() - start


def compare(layers, seed):
    """For each node of a tree, each search's best score and time: exhaustive, thorough, quick."""
    forest, rows = ContourForest(exhaustive=True, coherency=WEIGHT), []

    class Both(Search):
        def rate(self, pixels):
            rngs = copy.deepcopy(self.rng), copy.deepcopy(self.rng)
            tests, scores, seconds = timed(self, pixels)
            rows.append([(scores.max(), seconds)])
            for thorough, rng in zip((True, False), rngs):
                screened = ContourForest(thorough=thorough, coherency=WEIGHT).search(layers, rng)
                finalists, estimates, seconds = timed(screened, pixels)
                chosen, node = finalists[[estimates.argmax()]], NodePixels(pixels, layers.shape[:2])
                rows[-1].append((self.exact_scores(node, chosen, WEIGHT).item(), seconds))
            return tests, scores

    search = Both(**vars(forest.search(layers, np.random.default_rng(seed))))
    pixels = np.arange(layers[..., 0].size)
    grow(search.canvas, pixels, search, max_depth=forest.depth, min_leaf=search.min_leaf)
    return rows


def main(*paths):
    for path in paths:
        image = read_image(path)
        layers = ContourForest().layers(resize_bytes(image, (len(image) // 2, image.shape[1] // 2)))
        nodes = np.vstack([compare(layers, seed) for seed in range(TREES)])
        (best, slow), *screens = nodes.transpose(1, 2, 0)
        for name, (found, fast) in zip(["thorough", "quick"], screens):
            both = np.isfinite(found)
            loss = np.mean(best[both] - found[both])
            print(
                f"{path}, {name}: {slow.sum() / fast.sum():.0f}x faster; loses "
                f"{loss:.3f} of a mean score of {best[both].mean():.2f}; "
                f"misses a split at {(np.isfinite(best) & ~both).sum()} of {len(best)} nodes"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
