"""A chain of SW-cut steps, on any field, and its animation."""

from base64 import b64encode
from io import BytesIO
from os import PathLike

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.explain.steps import Step, step_of
from refimpl.explain.view import PANEL, ClassPalette, Names, View
from refimpl.files.output import atomic_write
from refimpl.imaging.drawing import panels
from refimpl.rf2.chain import Field, best_by_node_terms
from refimpl.rf2.posterior import log_posterior

STILLS = 8  # the states in a chain's picture: two rows of four
MOST_FRAMES = 60  # more would make an animation too large for a notebook
FRAME_MS, LAST_FRAME_MS = 1200, 4000  # long enough to read a step's numbers


@record
class ChainView(View):
    """`steps[s]` explains each step. A notebook plays the chain, and its `picture` has stills."""

    field: Field
    steps: list[Step]

    @property
    def states(self) -> Ints:
        """The start, and the state after each of S steps, (S + 1, N)."""
        return np.array([self.steps[0].before, *(step.after for step in self.steps)])

    @property
    def accepted(self) -> list[Step]:
        return [step for step in self.steps if step.accepted]

    def __str__(self) -> str:
        first, last = log_posterior(self.field.node, self.field.pair, self.states[[0, -1]])
        largest = max((step.cluster.sum() for step in self.accepted), default=0)
        return (
            f"{len(self.accepted)} of {len(self.steps)} jumps accepted, the largest of {largest} "
            f"nodes; the log posterior went from {first:.1f} to {last:.1f}"
        )

    def picture(self) -> Image.Image:
        """States at evenly spaced counts of accepted jumps, from the start to the end."""
        times = [0, *(time for time, step in enumerate(self.steps, 1) if step.accepted)]
        states, first, pictures = self.states, self.steps[0], {}
        for time in _evenly(np.array(times), STILLS):
            score = log_posterior(self.field.node, self.field.pair, states[time])
            pictures[f"step {time}: log p = {score:.1f}"] = first.painted(states[time])
        return Image.fromarray(panels(pictures, 4, PANEL, first.classes.legend))

    def gif(self, refused: bool = False) -> bytes:
        """A frame for each accepted jump, or with `refused` for every step; 60 at the most."""
        steps = self.steps if refused or not self.accepted else self.accepted
        first, *rest = (steps[s].picture() for s in _evenly(np.arange(len(steps)), MOST_FRAMES))
        file, durations = BytesIO(), [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        return file.getvalue()

    def save_gif(self, path: str | PathLike[str], refused: bool = False) -> None:
        with atomic_write(path) as file:
            file.write(self.gif(refused))

    def _repr_html_(self) -> str:
        return f'<img src="data:image/gif;base64,{b64encode(self.gif()).decode()}">'


def chain_of(
    field: Field,
    temperatures: Floats,
    rng: np.random.Generator,
    start: Ints | None = None,
    names: Names = None,
    layout: Ints | None = None,
) -> ChainView:
    """The chain that `run_chain` makes with the same generator, with every step explained.

    `layout` (H, W) says which node each pixel of a picture shows. By default they form a row.
    """
    nodes, count = field.node.shape
    labels = best_by_node_terms(field) if start is None else np.asarray(start)
    if count < 2 or len(temperatures) == 0:
        raise InputError("there is no step to show; a chain needs two labels and a temperature")
    if labels.shape != (nodes,) or not np.isin(labels, range(count)).all():
        raise InputError(f"start needs a label from 0 to {count - 1} for each of {nodes} nodes")
    classes, labels = ClassPalette.of(np.arange(count), names), labels.astype(np.intp)
    layout = np.arange(nodes)[None] if layout is None else layout
    steps = []
    for temperature in np.asarray(temperatures).tolist():
        steps.append(step_of(field, labels, temperature, rng, classes, layout))
        labels = steps[-1].after
    return ChainView(field, steps)


def _evenly(items: Array, most: int) -> Array:
    """Up to `most` of the items, with the first and the last."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
