"""Anneal the fields of real images with SW-cut and with single-site Gibbs, in equal CPU time.

python tests/benchmarks/sampler.py MODEL IMAGE...
"""

import sys
import time
from dataclasses import replace

import numpy as np

from refimpl import load
from refimpl.files.images import read_image
from refimpl.rf2.chain import CORRECTED, GIBBS, cooling, run_chain
from refimpl.rf2.potentials import LeafCounts

FIELDS = {
    "default": {},
    "agreement": {"bonds": "agreement"},
    "unweighted": {"bonds": "agreement", "weighted": False},
}
ROW = "{:<12}{:<13}{:<8}{:>7}{:>7}{:>8}{:>7}{:>7}{:>7}{:>9}"


def timed_chain(field, start, sampler, steps):
    began = time.process_time()
    trace = run_chain(field, cooling(steps), np.random.default_rng(0), sampler, start)
    return trace, time.process_time() - began


def race(field, start, steps):
    """SW-cut takes `steps`; Gibbs takes as many as a trial run says will last as long."""
    cuts = timed_chain(field, start, CORRECTED, steps)
    _, trial = timed_chain(field, start, GIBBS, steps)
    return cuts, timed_chain(field, start, GIBBS, round(steps * cuts[1] / trial))


def report(names, fields, starts, sweeps):
    """Means over the images. `gain` is in nats over the node terms' own best labels."""
    races = [race(field, start, sweeps * len(start)) for field, start in zip(fields, starts)]
    best = np.array([[trace.log_posterior.max() for trace, _ in runs] for runs in races])
    base = [run_chain(field, cooling(0), None).log_posterior[0] for field in fields]
    for side, sampler in enumerate(["SW-cut", "Gibbs"]):
        traces, seconds = zip(*(runs[side] for runs in races))
        moved = np.concatenate([trace.moved_sizes() for trace in traces])
        figures = (
            f"{np.mean([len(trace.sizes) - 1 for trace in traces]):.0f}",
            f"{np.mean(seconds):.2f}",
            f"{np.mean(best[:, side] - base):.1f}",
            (best[:, side] > best[:, 1 - side] + 0.5).sum(),
            f"{np.mean([trace.sizes[1:].mean() for trace in traces]):.1f}",
            f"{moved.mean():.1f}",
            moved.max(),
        )
        print(ROW.format(*names, sampler, *figures))


def main(model_path, *image_paths):
    model = load(model_path)
    learned = model.learned
    images = (model.working_image(read_image(path)) for path in image_paths)
    regions = [model.described(learned.vocabulary, image) for image in images]
    seen = [(g, LeafCounts.of(learned.forest, x), learned.ancestry(g, x)) for g, x in regions]
    header = "field start sampler steps CPU_s gain wins tried moved largest"
    print(ROW.format(*header.split()))
    for name, settings in FIELDS.items():
        fields = [replace(model, **settings).field(*each) for each in seen]
        starts = [field.node.argmax(1) for field in fields]
        report((name, "node terms"), fields, starts, model.sweeps)
        report((name, "label 0"), fields, [0 * start for start in starts], model.sweeps)


if __name__ == "__main__":
    main(*sys.argv[1:])
