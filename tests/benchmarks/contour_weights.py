"""Fit the weights of the refined contours: python -m tests.benchmarks.contour_weights BSDS

A logistic regression on the borders that arise while the `train` images are merged. Which borders
arise depends on the weights, so the fit is repeated, starting from the gradient and size alone.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import ndimage, optimize, special

from refimpl import RefinedContours
from refimpl.base.workers import Workers
from refimpl.extensions.refined.estimator import WEIGHTS
from refimpl.extensions.refined.merging import GONE, rounds
from refimpl.files.datasets.bsds import read_boundaries, read_segmentations
from refimpl.files.images import read_image
from refimpl.imaging.watershed import cracks, touching_pairs
from refimpl.metrics.regions import overlaps

NEAR = 7  # the side of the square around a drawn pixel in which a border counts as drawn
MOST_REGIONS = 700  # the borders of more regions than this are nearly all false
THINNING = 0.6  # a round is sampled once the regions have fallen to this share of the last sample
REPEATS = 3


def bsds_pairs(root, split):
    images = sorted(Path(root, "images", split).glob("*.jpg"))
    return [(path, Path(root, "groundTruth", split, f"{path.stem}.mat")) for path in images]


def measured(path):
    method = RefinedContours()
    return method.measure(method.layers(read_image(path)), Workers())


def annotated(finest, truth):
    """For each annotator: how basins overlap their regions, and each border's drawn length."""
    sides = cracks(finest)
    _, border = touching_pairs(finest, sides)
    return [
        (
            overlaps(finest.ravel(), segments.ravel()),
            np.bincount(border, ndimage.maximum_filter(lines, NEAR).ravel()[sides[0]]),
        )
        for segments, lines in zip(read_segmentations(truth), read_boundaries(truth))
    ]


def targets(regions, annotations):
    """How far each border was drawn, and parts two of an annotator's regions.

    Recall counts every annotator and precision the most willing one, so both weigh a half.
    """
    stays, drawn = regions.of_first_border != GONE, []
    for table, near in annotations:
        merged = overlaps(regions.of_basin[table.row], table.col, table.data)
        a, b = merged.toarray().argmax(axis=1)[regions.pairs.T]
        drawn.append((a != b) * np.bincount(regions.of_first_border[stays], near[stays]))
    return (np.mean(drawn, axis=0) + np.max(drawn, axis=0)) / 2 / regions.lengths


def samples(regions, annotations, weights):
    """Rows of the cues, the target and the border's length."""
    most = MOST_REGIONS
    for now, _, _ in rounds(regions, weights):
        if len(now.areas) < most:
            most, cues = THINNING * len(now.areas), now.cues() | {"bias": np.ones(len(now.pairs))}
            yield np.column_stack([*map(cues.get, WEIGHTS), targets(now, annotations), now.lengths])


def logistic_regression(rows):
    x, y, share = rows[:, :-2], rows[:, -2], rows[:, -1] / rows[:, -1].sum()

    def loss(w):
        z = x @ w
        return share @ (np.logaddexp(0, z) - y * z), share * (special.expit(z) - y) @ x

    def hessian(w):
        p = special.expit(x @ w)
        return share * p * (1 - p) * x.T @ x

    start = np.zeros(x.shape[1])
    return optimize.minimize(loss, start, jac=True, hess=hessian, method="trust-exact", tol=1e-8).x


def training_images(root):
    images = ((*measured(path), truth) for path, truth in bsds_pairs(root, "train"))
    return [(regions, annotated(finest, truth)) for finest, regions, truth in images]


def training_rows(images, weights):
    return np.concatenate([rows for image in images for rows in samples(*image, weights)])


def fitted(rows, without=None):
    names = [name for name in WEIGHTS if name != without]
    weights = logistic_regression(rows[:, [*map(list(WEIGHTS).index, names), -2, -1]])
    return dict.fromkeys(WEIGHTS, 0) | dict(zip(names, weights.round(2).tolist()))


def main(root):
    images = training_images(root)
    weights = dict.fromkeys(WEIGHTS, 0) | {"gradient": 10, "region size": 0.25}
    for _ in range(REPEATS):
        weights = fitted(training_rows(images, weights))
        print(weights, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
