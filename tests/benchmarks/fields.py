"""Segmenters beside the scikit pair: python -m tests.benchmarks.fields ROOT SPLIT [METHOD...]

ROOT has `<name>/{train,val,test}/{images,masks}`, and a split may have `strokes` for some images.
Everything runs on one core, with features included. Scores are for the classes above 0.
"""

import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from refimpl.api import SEGMENTERS
from refimpl.metrics.labels import label_scores
from tests.benchmarks.peer import SampledPixels


def read(folder, stems=None):
    paths = [path for path in sorted(folder.iterdir()) if stems is None or path.stem in stems]
    return [np.array(Image.open(path)) for path in paths]


def run(model, images, masks, new_images):
    start = time.process_time()
    model.fit(images, masks)
    fitted = time.process_time()
    labels = [model.predict(image) for image in new_images]
    return labels, fitted - start, (time.process_time() - fitted) / len(new_images)


def jaccard_and_areas(labels, truths):
    scores = label_scores(labels, truths)
    areas = scores.confusion.sum(axis=0) / scores.confusion.sum(axis=1)
    return scores.jaccards[1:].mean(), areas[1:].round(2).tolist()


def from_masks(make, folder, split):
    training = read(folder / "train/images"), read(folder / "train/masks")
    labels, fit, predict = run(make(), *training, read(folder / split / "images"))
    jaccard, areas = jaccard_and_areas(labels, read(folder / split / "masks"))
    return f"Jaccard {jaccard:.3f}, area {areas}, train {fit:.2f} s, predict {predict:.3f} s"


def from_strokes(make, folder):
    """Each image is its own task. Also gives the least share of a class's strokes that is kept."""
    stems, jaccards, kept = {path.stem for path in (folder / "strokes").iterdir()}, [], []
    for image, mask, drawn in zip(
        *(read(folder / n, stems) for n in ("images", "masks", "strokes"))
    ):
        strokes = np.where(drawn == 255, -1, drawn.astype(int))
        labels = run(make(), [image], [strokes], [image])[0]
        jaccards.append(jaccard_and_areas(labels, [mask])[0])
        kept.append(label_scores(labels, [strokes]).recalls.min())
    return f"from strokes {np.mean(jaccards):.3f}, keeping {min(kept):.3f}"


def main(root, split, *methods):
    makers = {"peer": SampledPixels} | {name: SEGMENTERS[name] for name in methods or ["context"]}
    for folder in sorted(path for path in Path(root).iterdir() if path.is_dir()):
        for name, make in makers.items():
            results = from_masks(make, folder, split), from_strokes(make, folder / split)
            print(f"{folder.name}, {name}: {'; '.join(results)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
