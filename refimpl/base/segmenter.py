"""What the four segmenters share: fit, predict and save, around each one's own method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, get_type_hints

import numpy as np

from refimpl.arrays import Array, Floats, Ints
from refimpl.base.intensity import IntensityScaler, Magnification
from refimpl.base.parameters import Estimator
from refimpl.base.saving import flatten, rebuild
from refimpl.base.training_set import TrainingSet, prepare
from refimpl.base.validation import checked_image
from refimpl.base.workers import Progress, Workers
from refimpl.errors import InputError
from refimpl.files.models import write_model
from refimpl.imaging.resizing import resize, resized_argmax, shape_within, shrink, tiles

Learned = TypeVar("Learned")


@dataclass(frozen=True)
class Terms:
    """How the user's images and class ids map to those that a method works with."""

    intake: IntensityScaler
    magnification: Magnification
    classes: Ints


@dataclass(kw_only=True)
class Segmenter(Estimator, ABC, Generic[Learned]):
    """Gives each pixel a class. A method supplies `_learn` and `_posterior`."""

    method: ClassVar[str]  # its name in model files and on the command line
    max_pixels: ClassVar[int]  # the most that it works on at once

    legend: dict[str, Any] | None = field(default=None, init=False, repr=False)
    """How the training masks were encoded, if the command line read them."""
    _fitted: tuple[Terms, Learned] | None = field(default=None, init=False, repr=False)

    @abstractmethod
    def _learn(self, data: TrainingSet, workers: Workers) -> Learned:
        """A frozen dataclass that `records.flatten` can store."""

    @abstractmethod
    def _posterior(self, image: Array) -> Floats:
        """Class probabilities (h, w, K) for a uint8 image (H, W, C), at that size or smaller."""

    def _priors(self, image: Array) -> dict[str, Floats]:
        """The named factors of the posterior, each (h, w, K)."""
        raise InputError(f"the {self.method} method has no priors; use another method")

    def __setattr__(self, name: str, value: Any) -> None:
        if self._fitted is not None and name in self.rules():
            raise InputError(f"the model was fitted with its present {name}; fit a new model")
        super().__setattr__(name, value)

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
        data, intake, classes = prepare(images, masks, self.max_pixels)
        return self._keep(self._learn(data, workers), intake, data.images, classes)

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

    def priors(self, image: Array) -> dict[str, Floats]:
        """The distributions whose product is the posterior, by name, each (h, w, K).

        They have the size at which the model worked, which is smaller than a large image. A field
        so wide that `predict` tiles it is shrunk to one tile here.
        """
        image = self.working_image(image)
        priors = self._priors(shrink(image, shape_within(image.shape, self.max_pixels)))
        return dict(zip(priors, np.broadcast_arrays(*priors.values())))

    @classmethod
    def has_priors(cls) -> bool:
        return cls._priors is not Segmenter._priors

    @property
    def classes(self) -> Ints:
        """The class ids that the training masks had, in increasing order."""
        return self._state()[0].classes

    @property
    def learned(self) -> Learned:
        """The trees and tables, for study."""
        return self._state()[1]

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file that `refimpl.load` reads."""
        terms, learned = self._state()
        header = {"method": self.method, "settings": self.settings(), "legend": self.legend}
        write_model(Path(path), header, flatten(terms, "terms") | flatten(learned, "learned"))

    @classmethod
    def restore(cls, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> Self:
        """The model that `save` wrote as this header and these arrays."""
        model = cls(**header["settings"])
        learned = rebuild(get_type_hints(cls._learn)["return"], "learned", arrays)
        model._fitted, model.legend = (rebuild(Terms, "terms", arrays), learned), header["legend"]
        return model

    def _keep(
        self, learned: Learned, intake: IntensityScaler, images: list[Array], classes: Ints
    ) -> Self:
        """Become the model that was fitted to these working images, and forget any earlier one."""
        self._fitted = Terms(intake, Magnification.of(images), classes), learned
        self.legend = None
        return self

    def _state(self) -> tuple[Terms, Learned]:
        if self._fitted is None:
            raise InputError("the model is not fitted; call fit(images, masks), or load a model")
        return self._fitted

    def working_image(self, image: Array) -> Array:
        """The image as the method sees it: uint8 (h, w, C), on the training images' scale."""
        terms, image = self._state()[0], checked_image(image)
        levels = terms.intake.levels(image)
        terms.intake.check_depth(image)
        return terms.magnification.matched(levels, self.max_pixels)

    def _at_full_size(self, image: Array, enlarge: Callable[..., Array]) -> Array:
        """The posterior, enlarged. A wide field at the training magnification is done in tiles."""
        working, shape = self.working_image(image), np.shape(image)[:2]
        if working.shape[:2] != shape or shape == shape_within(shape, self.max_pixels):
            return enlarge(self._posterior(working), shape)
        result = None
        for tile, core in tiles(shape, math.isqrt(self.max_pixels)):
            piece = enlarge(self._posterior(working[tile]), working[tile].shape)
            if result is None:
                result = np.empty(shape + piece.shape[2:], piece.dtype)
            result[tile][core] = piece[core]
        return np.asarray(result)
