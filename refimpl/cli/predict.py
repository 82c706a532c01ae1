"""`refimpl predict`: write each image's mask as `<stem>.png`, in the training masks' encoding."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from refimpl.api import load
from refimpl.arrays import Array
from refimpl.base.segmenter import Segmenter
from refimpl.cli import batch
from refimpl.errors import InputError
from refimpl.files.images import write_image
from refimpl.files.masks.legend import Legend
from refimpl.files.output import atomic_write
from refimpl.imaging.drawing import blend, overlay, panels, preview
from refimpl.structured.product import ProductSegmenter

# Extras go in folders of their own, so that `score` finds only masks in DIR.
EXTRAS = {
    "probabilities": (["probabilities/*.npy"], "class probabilities (H, W, K), by increasing id"),
    "priors": (["priors/*.npz", "priors/*.png"], "each factor of the posterior, and a picture"),
    "overlay": (["overlay/*.png"], "the classes' colours over the image"),
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    batch.add_options(parser)
    scale = Segmenter.parameters()["scale"]
    parser.add_argument("--scale", choices=scale.choices, help=f"{scale.meaning} [as in training]")
    for name, (_, meaning) in EXTRAS.items():
        parser.add_argument(f"--{name}", action="store_true", help=f"in DIR/{name}: {meaning}")


def run(args: Namespace) -> int:
    model = load(args.model)
    if args.priors and not isinstance(model, ProductSegmenter):
        raise InputError(f"{args.model}: the {model.method} method has no priors; drop --priors")
    model.scale = args.scale or model.scale
    model.rgba = False  # `read_image` has dealt with alpha, so four channels are four bands
    stored = model.metadata.get("legend")
    legend = Legend.from_json(stored) if stored else Legend.from_ids(model.classes)
    extras = [path for name, (paths, _) in EXTRAS.items() if getattr(args, name) for path in paths]
    job = partial(_write, model, legend)
    return batch.run(args, job, [f"*{legend.suffix}", *extras], [args.model])


def _write(model: Segmenter[Any], legend: Legend, image: Array, task: batch.Task) -> None:
    if path := task.paths.get("probabilities/*.npy"):
        probabilities = model.predict_proba(image)
        labels = model.classes[probabilities.argmax(axis=-1)]
        with atomic_write(path) as file:
            np.save(file, legend.spread(probabilities, model.classes))
    else:
        labels = model.predict(image)

    if path := task.paths.get(f"*{legend.suffix}"):
        legend.write(path, labels)
    if path := task.paths.get("overlay/*.png"):
        write_image(path, overlay(image, legend.paint(labels)))
    if isinstance(model, ProductSegmenter) and task.paths.keys() & EXTRAS["priors"][0]:
        factors = model.priors(image).items()
        priors: dict[str, Any] = {name: legend.spread(p, model.classes) for name, p in factors}
        if path := task.paths.get("priors/*.npz"):
            with atomic_write(path) as file:
                np.savez(file, **priors)
        if path := task.paths.get("priors/*.png"):
            blends = {name: blend(p, np.array(legend.colours)) for name, p in priors.items()}
            pictures = {"image": preview(image)} | blends | {"labels": legend.paint(labels)}
            colours = dict(zip(legend.names, legend.colours))
            write_image(path, panels(pictures, width=320, legend=colours))
