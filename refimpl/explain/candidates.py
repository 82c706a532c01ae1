"""The tests that one node of an SCRF tree chose from, and the paper's Fig. 1 drawn from them."""

from copy import deepcopy
from dataclasses import field

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Bools, Floats, record
from refimpl.errors import InputError
from refimpl.explain.channels import contour_channels
from refimpl.explain.forests import picture_of, tree_of
from refimpl.explain.marks import Overlay, scatter, spotlight
from refimpl.explain.view import BLACK, GREY, MARK, PANEL, WHITE, View, checked_index
from refimpl.explain.words import ChannelUnits
from refimpl.forest.gains import log_det_gain
from refimpl.forest.splits import SplitTests, goes_right
from refimpl.imaging.drawing import panels
from refimpl.imaging.resizing import resize_labels
from refimpl.scrf.coherency import coherency
from refimpl.scrf.estimator import ContourForest
from refimpl.scrf.node import NodePixels
from refimpl.scrf.search import NO_GAIN, UNIT, Search

SIDES = {"left child": WHITE, "right child": BLACK, "not in the node": GREY}  # as in Fig. 1


@record
class Candidates(View):
    """The C allowed tests of a node, each scored on all its pixels, by falling score."""

    tests: SplitTests  # (C,)
    gain: Floats  # (C,) eq. 6
    coherency: Floats  # (C,) the mean of eq. 7
    score: Floats  # (C,) eq. 8
    weight: float  # λ at this node
    taken: int  # the tree's choice; a search that screens may miss the best, which is 0
    node: NodePixels
    search: Search
    channels: ChannelUnits
    image: Array

    def __str__(self) -> str:
        lines = [
            f"{len(self.score)} allowed tests on {len(self.node.pixels)} pixels, "
            f"with λ = {self.weight:.3g}",
            f"{'':17}  gain  coherency   score  test",
        ]
        for name, c in (self._highest | {"taken by the tree": self.taken}).items():
            numbers = f"{self.gain[c]:6.2f} {self.coherency[c]:10.2f} {self.score[c]:7.2f}"
            lines.append(f"{name:17}{numbers}  {self.channels.question(self.tests[c])}")
        return "\n".join(lines)

    def right(self, index: int) -> Bools:
        """The pixels that a candidate sends right, (h, w)."""
        right = np.zeros(self.node.shape, bool)
        right[self.node.mask] = _right(self.search, self.tests[index], self.node)
        return right

    def picture(self) -> Image.Image:
        """Three candidates' splits, and the window in which the first and last differ most."""
        mask, window, chosen = self.node.mask, self.search.window, self._highest
        rights = [self.right(index) for index in chosen.values()]
        C = [coherency(mask, right, window) for right in rights]
        row, column = np.argwhere(mask)[(C[-1] - C[0])[mask].argmax()]
        maps = {"the node's pixels": spotlight(resize_labels(self.image, mask.shape), mask)}
        letters = dict(zip("ABC", chosen.values()))
        cloud = scatter(self.gain, self.coherency, letters)
        windows = {"every candidate: gain across,\ncoherency up": cloud}
        for letter, (name, index), right, each in zip(letters, chosen.items(), rights, C):
            sides = np.array(list(SIDES.values()), np.uint8)[np.where(mask, right, 2)]
            marked = Overlay(sides)
            marked.square((row, column), window)
            numbers = f"gain {self.gain[index]:.2f}, coherency {self.coherency[index]:.2f}"
            maps[f"{letter}: {name}\n{numbers}"] = marked.array
            padded = np.pad(sides, [(window // 2,) * 2] * 2 + [(0, 0)], constant_values=GREY[0])
            close = Overlay(padded[row : row + window, column : column + window])
            close.square((window // 2, window // 2), window - 0.1)
            close.dot((window // 2, window // 2))
            count = round(each[row, column] * window**2)
            windows[f"the window under {letter}\nC(p) = {count} / {window**2}"] = close.array
        legend = SIDES | {"a pixel p, and its window": MARK}
        return Image.fromarray(panels(maps | windows, 4, PANEL, legend))

    @property
    def _highest(self) -> dict[str, int]:
        return {
            "highest gain": int(self.gain.argmax()),
            "highest coherency": int(self.coherency.argmax()),
            "highest score": 0,
        }


@record
class _RecordedSearch(Search):
    """A search that keeps the tests and the λ that it draws at each node."""

    drawn: list[tuple[NodePixels, SplitTests, float]] = field(default_factory=list)

    def draw_candidates(self, node: NodePixels) -> SplitTests:
        tests = super().draw_candidates(node)
        self.drawn.append((node, tests, self.draw_weight(deepcopy(self.rng))))  # the next draw
        return tests


def candidates_of(forest: ContourForest, image: Array, node: int = 0, tree: int = 0) -> Candidates:
    """The very tests that a node drew. Nodes have the numbers that `tree_of` shows."""
    if not isinstance(forest, ContourForest):
        raise InputError(f"a {type(forest).__name__} scores no coherency; give a ContourForest")
    view = tree_of(forest, image, tree)
    if view.tree.is_leaf[checked_index("node", node, len(view.tree.children))]:
        raise InputError(f"node {node} is a leaf, which took no test; choose a node above it")
    search = _RecordedSearch(**vars(forest.search(forest.layers(image))))
    forest.grow_tree(search, tree)
    mask = view.reaches(node)
    pixels, tests, weight = next(each for each in search.drawn if (each[0].mask == mask).all())

    rated = np.array([_rate(search, tests[c], pixels, weight) for c in range(len(tests.kind))])
    gain, mean_coherency, score, smaller_side = rated.T
    order = np.argsort(-score, kind="stable")
    order = order[(smaller_side[order] >= search.min_leaf) & (gain[order] > NO_GAIN)]
    taken = next(i for i, c in enumerate(order) if _same(tests[c], view.tree.tests[node]))
    return Candidates(
        tests[order],
        gain[order],
        mean_coherency[order],
        score[order],
        weight,
        taken,
        pixels,
        search,
        contour_channels(forest, image),
        picture_of(forest, image),
    )


def _rate(search: Search, test: SplitTests, node: NodePixels, weight: float) -> tuple[float, ...]:
    right = _right(search, test, node)
    values = search.canvas.read(node.pixels, test.first[2]) / UNIT
    gain = log_det_gain(values[:, None], right, search.ridge)
    C = node.coherencies(right[None], search.window)[0]
    score = search.split_score(gain, C, weight)
    return float(gain), C.mean(), float(score), min(right.sum(), (~right).sum())


def _right(search: Search, test: SplitTests, node: NodePixels) -> Bools:
    response = test.addressed(search.canvas).respond(search.canvas, node.pixels)
    return goes_right(response, test.threshold)


def _same(one: SplitTests, other: SplitTests) -> bool:
    return all(map(np.array_equal, vars(one).values(), vars(other).values()))
