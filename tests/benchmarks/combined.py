"""What each part adds to CombinedSegmenter: python -m tests.benchmarks.combined MSRC [SPLIT]"""

import sys
import time

import numpy as np

from refimpl import CombinedSegmenter
from refimpl.extensions.combined.region_terms import joint_beliefs, node_terms
from refimpl.files.datasets.msrc import read_split
from refimpl.imaging.resizing import resized_argmax
from refimpl.metrics.labels import label_scores
from refimpl.structured.priors import posterior


def stages(model, image):
    image, learned = model.working_image(image), model.learned
    scene = model.scene(image)
    alone = node_terms(scene, learned.logistic, model.pooled_weight)
    jointly = joint_beliefs(scene, alone, learned.regions.forest, model.rf2)

    def with_regions(beliefs):
        return posterior(list(model.pixel_factors(image, scene, beliefs).values()))

    found = {
        "the context forest's local labels": scene.local,
        "+ the global prior": posterior([scene.local, scene.image_wide]),
        "+ node terms of regions": with_regions(alone),
        "+ joint inference": with_regions(jointly),
    }
    return {name: resized_argmax(p, image.shape).astype(np.int8) for name, p in found.items()}


def report(model, images, truths):
    start = time.process_time()
    results = [stages(model, image) for image in images]
    print(f"{(time.process_time() - start) / len(images):.2f} CPU s an image")
    for name in results[0]:
        s = label_scores([result[name] for result in results], truths)
        print(f"{name}: {s.global_recall:.1%} / {s.average_recall:.1%} / {s.average_jaccard:.1%}")


def main(root, split="Test"):
    start = time.process_time()
    model = CombinedSegmenter().fit(*read_split(root, "Train"))
    print(f"trained in {time.process_time() - start:.0f} CPU s\n{model.report}")
    report(model, *read_split(root, split))


if __name__ == "__main__":
    main(*sys.argv[1:])
