"""The usual tool: scikit-image's multiscale features with scikit-learn's random forest."""

import numpy as np
from scipy import ndimage
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier


class ScikitPair:
    """Ten trees, leaves of five, balanced classes, and the same 5 x 5 grid as the paper."""

    def __init__(self, grid=5, trees=10):
        self.grid = np.s_[grid // 2 :: grid, grid // 2 :: grid]
        self.forest = RandomForestClassifier(
            trees, min_samples_leaf=5, class_weight="balanced", random_state=0
        )

    def features(self, image):
        return features(image)

    def fit(self, images, masks):
        grids = [mask[self.grid] for mask in masks]
        rows = [features(image)[self.grid][grid >= 0] for image, grid in zip(images, grids)]
        self.forest.fit(np.concatenate(rows), np.concatenate([grid[grid >= 0] for grid in grids]))
        return self

    def predict_proba(self, image):
        table = self.features(image)
        return self.forest.predict_proba(table.reshape(-1, table.shape[2])).reshape(
            *table.shape[:2], -1
        )

    def predict(self, image):
        return self.forest.classes_[self.predict_proba(image).argmax(axis=-1)]

    def with_context(self, probabilities):
        """An 11 x 11 mean, times the square of the image's mean distribution."""
        smooth = ndimage.uniform_filter(probabilities, (11, 11, 1))
        return self.forest.classes_[(smooth * probabilities.mean(axis=(0, 1)) ** 2).argmax(axis=-1)]


class SampledPixels(ScikitPair):
    """As it is set up for micrographs: 50 trees of depth 12, on 50,000 random labelled pixels."""

    def __init__(self):
        self.forest = RandomForestClassifier(
            50, max_depth=12, min_samples_leaf=5, max_samples=0.5, random_state=0
        )

    def features(self, image):
        return features(image, sigma_min=1, sigma_max=16)

    def fit(self, images, masks):
        rng, rows, labels = np.random.default_rng(0), [], []
        for image, mask in zip(images, masks):
            places = rng.permutation(np.flatnonzero(mask >= 0))[: 50_000 // len(images)]
            rows.append(self.features(image).reshape(mask.size, -1)[places])
            labels.append(mask.take(places))
        self.forest.fit(np.concatenate(rows), np.concatenate(labels))
        return self


def features(image, **scales):
    channel_axis = -1 if image.ndim == 3 else None
    return multiscale_basic_features(image, channel_axis=channel_axis, workers=1, **scales)
