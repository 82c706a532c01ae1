"""The SW-cut chain at work on a scene, and Fig. 2 of (RF)²."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from refimpl.api import RandomForestField
from refimpl.arrays import Array, Floats
from refimpl.demo import Figure
from refimpl.demo.scenes import landscape
from refimpl.imaging.drawing import paint, palette, panels
from refimpl.rf2.bounds import error_probability, node_rate, pair_rate
from refimpl.rf2.chain import cooling, run_chain


def figures() -> Iterator[Figure]:
    yield chain_at_work()
    yield error_curve()


def chain_at_work() -> Figure:
    """Every object starts with a wrong label, which a cluster can put right in one step."""
    rng = np.random.default_rng(0)
    *training, (image, mask) = (landscape(rng) for _ in range(4))
    model = RandomForestField(trees=30, regions=30, ancestry=0, bonds="agreement").fit(
        *zip(*training)
    )
    graph, votes, field = model.image_field(model.working_image(image))
    wrong = (field.node.argmax(axis=1) + 1) % len(votes.classes)
    trace = run_chain(field, cooling(1000), rng, start=wrong)

    pictures = {"input": image, "finest regions": paint(graph.finest)}
    for step in (0, 10, 30, 100, 300, 1000):
        labels = graph.paint(votes.classes[trace.labels[step]])
        title = f"step {step}: log p = {trace.log_posterior[step]:.0f}"
        pictures[title] = paint(labels, palette(len(model.classes)))
    caption = (
        f"RF2: SW-cut relabels up to {trace.moved_sizes().max()} of {len(field.node)} regions in "
        f"one step, and ends with {(labels == mask).mean():.0%} of the pixels right"
    )
    return Figure("rf2-chain", panels(pictures, columns=4), caption)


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
    sheet = Image.new("RGB", (left + width + 20, top + height + 45), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for share in np.linspace(0, 1, 6):
        column, row = left + share * width, top + (1 - share) * height
        pen.line([(column, top), (column, top + height)], "lightgrey")
        pen.line([(left, row), (left + width, row)], "lightgrey")
        pen.text((column, top + height + 5), f"{share * x.max():.1f}", "black", font, "mt")
        pen.text((left - 6, row), f"{share * y.max():.1f}", "black", font, "rm")
    pen.text((left + width / 2, top + height + 24), x_name, "black", font, "mt")
    pen.text((left, top - 8), y_name, "black", font, "mb")
    points = zip(left + x / x.max() * width, top + (1 - y / y.max()) * height)
    pen.line(list(points), "royalblue", width=3, joint="curve")
    return np.asarray(sheet)
