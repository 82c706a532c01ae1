"""The interface of the four segmenters, around each one's own method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from refimpl.arrays import Array, Floats, Ints
from refimpl.base.parameters import Estimator, parameter
from refimpl.base.preprocessing import Preprocessor, numbered
from refimpl.base.report import TrainingReport
from refimpl.base.saving import FittedModel, Storage, write_fitted
from refimpl.base.scale import SCALES
from refimpl.base.scale_search import measured_scale
from refimpl.base.tiling import SLACK, by_tiles
from refimpl.base.training_set import TrainingSet
from refimpl.base.validation import checked_mask, checked_pairs, classes_in
from refimpl.base.workers import Progress, Workers
from refimpl.errors import InputError
from refimpl.imaging.resizing import resize, resized_argmax
from refimpl.metrics.labels import label_scores

FREE_AFTER_FIT = "scale", "rgba"  # these describe the images at hand, and not the trees

Learned = TypeVar("Learned")


class NotFittedError(InputError, AttributeError):
    """An `AttributeError` too, so that `hasattr(model, "classes")` is false before `fit`."""


@dataclass(kw_only=True, eq=False)
class Segmenter(Estimator, ABC, Generic[Learned]):
    """Gives each pixel a class. A method supplies `_learn` and `_posterior`."""

    method: ClassVar[str]  # its name in model files and on the command line
    max_pixels: ClassVar[int]  # the most that it works on at once
    storage: ClassVar[Storage]

    scale: str | None = parameter(
        None,
        "native: a pixel is a pixel; fit: each image is a whole scene, resized to the training "
        "size; if unset, only images of about the training size are taken",
        str,
        choices=SCALES,
    )
    fitted: FittedModel[Learned] | None = field(default=None, init=False, repr=False)

    @abstractmethod
    def _learn(self, data: TrainingSet, workers: Workers) -> Learned:
        """The trees and tables."""

    @abstractmethod
    def _posterior(self, image: Array) -> Floats:
        """Class probabilities (h, w, K) for a uint8 image (H, W, C), at that size or smaller."""

    def fit(
        self,
        images: Sequence[Array],
        masks: Sequence[Array],
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from images (H, W) or (H, W, C), and masks (H, W) of ids with -1 for unlabelled."""
        workers = Workers(jobs, executor, progress)
        images, masks = checked_pairs(images, masks, self.rgba, checked_mask)
        classes = classes_in(masks)
        labels = [numbered(mask, classes) for mask in masks]
        scale = self.scale or measured_scale(images, labels, partial(self._trial, workers))
        preprocessor = Preprocessor.fit(images, labels, classes, scale, self._shrinks_to)
        learned = self._learn(preprocessor.training_set(images, labels, self.max_pixels), workers)
        self.fitted = FittedModel(self.get_params(), preprocessor, learned, metadata={})
        return self

    def predict(self, image: Array) -> Ints:
        """The most probable class id of each pixel, (H, W)."""
        return self.classes[self._at_full_size(image, resized_argmax)]

    def predict_proba(self, image: Array) -> Floats:
        """Class probabilities (H, W, K), in the order of `classes`."""
        return self._at_full_size(image, resize)

    def predict_many(
        self,
        images: Sequence[Array],
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> list[Ints]:
        """`predict` for each of the images."""
        if isinstance(images, np.ndarray) and images.shape[2:] in [(), (1,), (3,), (4,)]:
            raise InputError("predict_many takes a sequence of images; for one, use predict")
        return Workers(jobs, executor, progress).map(self.predict, list(images), "images")

    def score(self, images: Sequence[Array], masks: Sequence[Array]) -> float:
        """The average Jaccard index of the predictions, over the classes in the masks."""
        images, masks = checked_pairs(images, masks, False, checked_mask)
        return label_scores(self.predict_many(images), masks).average_jaccard

    def working_image(self, image: Array) -> Array:
        """The image as the method sees it: uint8 (h, w, C), on the training images' scale."""
        return self._current().preprocessor.new_image(image, self.scale, self.rgba)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file that `refimpl.load` reads."""
        current = replace(self._current(), parameters=self.get_params())
        write_fitted(path, self.method, current, self.storage)

    @property
    def classes(self) -> Ints:
        """The class ids that the training masks had, in increasing order."""
        return self._current().preprocessor.classes

    @property
    def learned(self) -> Learned:
        """The trees and tables, for study."""
        return self._current().learned

    @property
    def metadata(self) -> dict[str, Any]:
        """Any JSON values, which are saved with the model. `fit` empties it."""
        return self._current().metadata

    @property
    def report(self) -> TrainingReport:
        """What training chose, and for some methods each class's held-out Jaccard index."""
        size = self._current().preprocessor.size
        shrunk = {"zoom": size.zoom} if size.zoom < 1 else {}
        return TrainingReport({"scale": size.scale, **shrunk}, {})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "learned")

    @property
    def _shrinks_to(self) -> float:
        return math.inf if self.scale == "native" else self.max_pixels

    @property
    def _tile_pixels(self) -> int:
        return self.max_pixels

    def _current(self) -> FittedModel[Learned]:
        if self.fitted is None:
            raise NotFittedError("the model is not fitted; call fit(images, masks), or load one")
        for name, value in self.fitted.parameters.items():
            if name not in FREE_AFTER_FIT and getattr(self, name) != value:
                raise NotFittedError(
                    f"the model was fitted with {name}={value!r}; set that again, or call fit"
                )
        return self.fitted

    def _trial(
        self, workers: Workers, scale: str, images: list[Array], masks: list[Ints]
    ) -> Callable[[Array], Ints]:
        return replace(self, scale=scale).fit(images, masks, **workers.keywords).predict

    def _at_full_size(self, image: Array, enlarge: Callable[..., Array]) -> Array:
        working, shape = self.working_image(image), np.shape(image)[:2]
        if working[..., 0].size <= SLACK * self._tile_pixels:
            return enlarge(self._posterior(working), shape)
        if working.shape[:2] != shape:
            return enlarge(self._by_tiles(working, resize), shape)
        return self._by_tiles(working, enlarge)  # so labels need no room for all the probabilities

    def _by_tiles(self, image: Array, enlarge: Callable[..., Array]) -> Array:
        def labelled(tile: Array) -> Array:
            return enlarge(self._posterior(tile), tile.shape)

        return by_tiles(labelled, image, self._tile_pixels)
