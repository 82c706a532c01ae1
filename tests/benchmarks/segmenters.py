"""The forests beside the scikit pair on MSRC-21: python -m tests.benchmarks.segmenters MSRC

Everything runs on one core, with features included and full-size output.
"""

import pickle
import sys
import tempfile
import time
import zlib
from pathlib import Path

from refimpl import ContextForest, StructuredForest
from refimpl.files.datasets.msrc import read_split
from refimpl.metrics.labels import label_scores
from tests.benchmarks.peer import ScikitPair


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def scores(predictions, truths):
    s = label_scores(predictions, truths)
    return f"{s.global_recall:.1%} / {s.average_recall:.1%} / {s.average_jaccard:.1%}"


def sizes(model):
    """Megabytes as pickled, and as a deflated file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        if isinstance(model, ScikitPair):
            path.write_bytes(zlib.compress(pickle.dumps(model), 1))
        else:
            model.save(path)
        return (
            f"{len(pickle.dumps(model)) / 1e6:.0f} MB, {path.stat().st_size / 1e6:.1f} MB deflated"
        )


def main(root):
    training, (images, truths) = read_split(root, "Train"), read_split(root, "Test")
    models = {
        "scikit pair": ScikitPair(),
        "ContextForest": ContextForest(),
        "StructuredForest, local": StructuredForest(predictors=["local"]),
        "StructuredForest, all four": StructuredForest(),
    }
    for name, model in models.items():
        _, seconds = timed(model.fit, *training)
        print(f"{name}: trains in {seconds:.1f} s; {sizes(model)}", flush=True)

    # The models take turns, so that a change in the machine's load touches them all.
    results = {name: [] for name in [*models, "scikit pair with context"]}
    for image in images:
        for name, model in models.items():
            if isinstance(model, ScikitPair):
                p, seconds = timed(model.predict_proba, image)
                results[name].append((model.forest.classes_[p.argmax(axis=-1)], seconds))
                labels, more = timed(model.with_context, p)
                results["scikit pair with context"].append((labels, seconds + more))
            else:
                results[name].append(timed(model.predict, image))
    for name, result in results.items():
        labels, seconds = zip(*result)
        print(f"{name}: {sum(seconds) / len(seconds):.3f} s an image; {scores(labels, truths)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
