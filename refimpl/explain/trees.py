"""Any tree as text and as a drawing, and the way of one pixel through it."""

import re
import textwrap
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from PIL import Image

from refimpl.arrays import Array, Bools, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.explain.marks import LEFT_OUT, spotlight
from refimpl.explain.view import ClassPalette, View, checked_index, working_pixel
from refimpl.explain.words import ChannelUnits
from refimpl.forest.canvas import Canvas
from refimpl.forest.tree import Tree
from refimpl.imaging.drawing import GAP, LETTER_WIDTH, LINE_HEIGHT, at_width, blank, with_legend
from refimpl.imaging.resizing import resize_labels

THUMBNAIL = 104  # the width of a node's picture, so that eight fit across a page
TEXT_LINES, BRANCH = 4, 28  # the room below a node: for its words, and for the lines to children
BETWEEN_TERMS = r"(?<=:) |(?<=\.\d\d,) | (?=[+-] |>=)"  # where a line of words may break
DEEPEST_DRAWN = 6  # 64 thumbnails across


@record
class TreeInput:
    """One image, as a tree sees it. A sample may be a pixel, a cell or a region."""

    canvas: Canvas
    sample_at: Ints  # (h, w) the sample that each pixel of the working image belongs to
    picture: Array  # (H, W, 3) the image at its own size


@record
class TreeView(View):
    """A tree. All but `tree` are optional, and each adds to what is shown."""

    tree: Tree
    channels: ChannelUnits | None = None
    samples: TreeInput | None = None
    distributions: Floats | None = None  # (leaves, K)
    classes: ClassPalette | None = None

    def __str__(self) -> str:
        return self.text()

    def text(self, depth: int = 3, root: int = 0) -> str:
        """The tests down to `depth` levels below the node `root`."""
        return "\n".join(self._lines(self._checked(root), depth))

    def path(self, row: int, column: int) -> str:
        """Each test that a pixel meets, with its response, and then what its leaf holds."""
        canvas, sample_at = self._samples.canvas, self._samples.sample_at
        sample = sample_at[working_pixel(row, column, self._samples.picture.shape, sample_at.shape)]
        *inner, leaf = dict.fromkeys(self._paths[self._leaves[sample]].tolist())
        lines = []
        for node, child in zip(inner, [*inner[1:], leaf]):
            test = self.tree.tests[node]
            amount = self._channels.amount(test, test.addressed(canvas).respond(canvas, sample))
            answer = "yes" if child == self.tree.children[node, 1] else "no"
            lines.append(f"{self._in_words(node)}? It is {amount}, so {answer}.")
        return "\n".join([*lines, self._in_words(leaf)])

    def reaches(self, node: int) -> Bools:
        """Which pixels of the working image reach a node, (h, w). This is the papers' S_n."""
        is_below = (self._paths == self._checked(node)).any(axis=1)
        return is_below[self._leaves][self._samples.sample_at]

    def picture(self, depth: int = 3, root: int = 0) -> Image.Image:
        """Each node with the pixels that reach it. "No" goes left, and "yes" goes right."""
        places: dict[int, tuple[float, int]] = {}
        depth = checked_index("depth", depth, DEEPEST_DRAWN + 1)
        slots = self._place(self._checked(root), 0, depth, 0, places)
        small = at_width(self.samples.picture, THUMBNAIL) if self.samples else np.zeros((0, 0, 3))
        step_x, step_y = THUMBNAIL + GAP, len(small) + TEXT_LINES * LINE_HEIGHT + BRANCH
        levels = 1 + max(level for _, level in places.values())
        sheet, pen = blank(slots * step_x + GAP, levels * step_y - BRANCH + 2 * GAP)
        corner = {
            node: (round(GAP / 2 + (slot + 0.5) * step_x), GAP + level * step_y)
            for node, (slot, level) in places.items()
        }
        for node, (x, y) in corner.items():
            if self.samples:
                shown = spotlight(small, resize_labels(self.reaches(node), small.shape[:2]))
                sheet.paste(Image.fromarray(shown), (x - THUMBNAIL // 2, y))
            children = [child for child in self._children(node) if child in corner]
            room = step_x * (2 if children else 1) // LETTER_WIDTH + 1
            words = self._in_words(node) if children else self._ending(node)
            y += len(small) + 2
            for line in _wrapped(words, room):
                pen.text((x, y), line, "black", anchor="ma")
                y += LINE_HEIGHT
            for child, answer in zip(children, ["no", "yes"]):
                end_x, end_y = corner[child]
                fork = end_y - BRANCH + GAP
                pen.line([(x, y + 2), (x, fork), (end_x, fork), (end_x, end_y - 2)], "grey")
                pen.text((end_x + 4, fork + 2), answer, "grey")
        legend = {"not in the node": LEFT_OUT} if self.samples else {}
        return Image.fromarray(with_legend(np.asarray(sheet), legend))

    def _place(
        self, node: int, level: int, depth: int, slot: int, places: dict[int, tuple[float, int]]
    ) -> int:
        """Give the ends of a subtree the slots from `slot` on, and return the next free one."""
        children = self._children(node) if level < depth else []
        for child in children:
            slot = self._place(child, level + 1, depth, slot, places)
        places[node] = (sum(places[c][0] for c in children) / 2 if children else slot), level
        return slot if children else slot + 1

    def _lines(self, node: int, depth: int) -> Iterator[str]:
        children = self._children(node) if depth > 0 else []
        yield self._in_words(node) if children else self._ending(node)
        for child, head, tail in zip(children, ["├─ no:  ", "└─ yes: "], ["│  ", "   "]):
            first, *rest = self._lines(child, depth - 1)
            yield head + first
            yield from (tail + line for line in rest)

    def _ending(self, node: int) -> str:
        """A leaf, or a node whose subtree is left out."""
        if self.tree.is_leaf[node]:
            return self._in_words(node)
        return f"node {node}: {(self._paths == node).any(axis=1).sum()} leaves below"

    def _in_words(self, node: int) -> str:
        if not self.tree.is_leaf[node]:
            return f"node {node}: {self._channels.question(self.tree.tests[node])}"
        if self.distributions is not None:
            classes = self.classes or ClassPalette.of(np.arange(self.distributions.shape[1]))
            held = self.distributions[self.tree.leaf_numbers[node]]
            return f"leaf {node}: {classes.in_words(held)}"
        if self.samples:
            return f"leaf {node}: {self.reaches(node).sum()} pixels"
        return f"leaf {node}"

    def _children(self, node: int) -> list[int]:
        return [] if self.tree.is_leaf[node] else self.tree.children[node].tolist()

    def _checked(self, node: int) -> int:
        return checked_index("node", node, len(self.tree.children))

    @cached_property
    def _channels(self) -> ChannelUnits:
        count = 1 + max(self.tree.tests.first[:, 2].max(), self.tree.tests.second[:, 2].max())
        return self.channels or ChannelUnits.named([f"channel {c}" for c in range(count)])

    @property
    def _samples(self) -> TreeInput:
        if self.samples is None:
            raise InputError("this view has no image; make it with tree_of(model, image)")
        return self.samples

    @cached_property
    def _paths(self) -> Ints:
        return self.tree.paths()

    @cached_property
    def _leaves(self) -> Ints:
        canvas = self._samples.canvas
        return self.tree.leaves(canvas, np.arange(len(canvas.origins)))


def _wrapped(words: str, room: int) -> list[str]:
    terms = " ".join(term.replace(" ", "\0") for term in re.split(BETWEEN_TERMS, words))
    lines = textwrap.wrap(terms, room, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines[:TEXT_LINES]]
