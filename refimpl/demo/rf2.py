"""The SW-cut chain at work on a scene, and Fig. 2 of (RF)²."""

from collections.abc import Iterator

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.demo import Figure
from refimpl.demo.scenes import LANDSCAPE, landscape
from refimpl.explain.regions import regions_of
from refimpl.extensions.region_sources import RandomForestField
from refimpl.imaging.drawing import blank
from refimpl.rf2.bounds import error_probability, node_rate, pair_rate


def figures() -> Iterator[Figure]:
    yield chain_at_work()
    yield error_curve()


def chain_at_work() -> Figure:
    """Every object starts with a wrong label, which a cluster can put right in one step."""
    rng = np.random.default_rng(0)
    *training, (image, mask) = (landscape(rng) for _ in range(3))
    model = RandomForestField(trees=15, regions=20, ancestry=0, bonds="agreement")
    regions = regions_of(model.fit(*zip(*training)), image, LANDSCAPE)
    wrong = (regions.field.node.argmax(axis=1) + 1) % len(regions.votes.classes)
    chain = regions.chain(500, start=wrong)

    labels = regions.graph.paint(regions.votes.classes[chain.states[-1]])
    largest = max(step.cluster.sum() for step in chain.accepted)
    caption = (
        f"RF2: SW-cut relabels up to {largest} of {len(wrong)} regions in one step, and ends with "
        f"{(labels == mask).mean():.0%} of the pixels right"
    )
    return Figure("rf2-chain", np.asarray(chain.picture()), caption)


def error_curve() -> Figure:
    """Theorem 1 at the paper's C = 20, T = 100 and pi = 0.1."""
    margin = np.linspace(0, 0.5, 201)
    error = error_probability(node_rate(20, 100, margin), pair_rate(20, 100, margin, 0.1))
    caption = (
        "RF2 Fig. 2: the chance of a wrong jump falls below a half at a margin of "
        f"{margin[error < 0.5][0]:.2f}"
    )
    return Figure("rf2-error", _plot(margin, error, "margin (gamma)", "P(error)"), caption)


def _plot(x: Floats, y: Floats, x_name: str, y_name: str) -> Array:
    """A curve on a grid from 0 to the largest x and y."""
    left, top, width, height = 45, 30, 400, 240
    sheet, pen = blank(left + width + 20, top + height + 45)
    for share in np.linspace(0, 1, 6):
        column, row = left + share * width, top + (1 - share) * height
        pen.line([(column, top), (column, top + height)], "lightgrey")
        pen.line([(left, row), (left + width, row)], "lightgrey")
        pen.text((column, top + height + 5), f"{share * x.max():.1f}", "black", anchor="mt")
        pen.text((left - 6, row), f"{share * y.max():.1f}", "black", anchor="rm")
    pen.text((left + width / 2, top + height + 24), x_name, "black", anchor="mt")
    pen.text((left, top - 8), y_name, "black", anchor="mb")
    points = zip(left + x / x.max() * width, top + (1 - y / y.max()) * height)
    pen.line(list(points), "royalblue", width=3, joint="curve")
    return np.asarray(sheet)
