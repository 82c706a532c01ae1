"""(RF)² on one image: its graph of regions, and what the leaves say of two of them."""

import numpy as np
from PIL import Image
from scipy import ndimage

from refimpl.arrays import Array, Bools, Counts, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.explain.chains import ChainView, chain_of
from refimpl.explain.forests import field_classes, picture_of
from refimpl.explain.marks import Overlay, bars, spotlight
from refimpl.explain.view import (
    BLACK,
    GREY,
    MARK,
    PANEL,
    ClassPalette,
    Names,
    View,
    checked_index,
    working_pixel,
)
from refimpl.forest.histograms import normalise
from refimpl.imaging.drawing import GAP, LINE_HEIGHT, blank, outlined, panels
from refimpl.imaging.resizing import resize_labels
from refimpl.rf2.chain import Field, cooling
from refimpl.rf2.estimates import node_votes
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.rf2.graph import FAR, NESTED, RELATIONS, SELF, TOUCHING, RegionGraph
from refimpl.rf2.potentials import LeafCounts

WIDE = 296  # the width of a panel, so that three fit across a page
ALL_NUMBERED = 14  # with more finest regions, only the large ones have room for their number
MOST_COLUMNS = 7  # the classes that fit on a line of text
RELATION_NAMES = {SELF: "the region", NESTED: "nested", TOUCHING: "touching", FAR: "far"}
RELATION_COLOURS = np.array([MARK, (250, 170, 30), (40, 130, 220), GREY], np.uint8)


@record
class RegionsView(View):
    """The N regions of an image, with the field over them. The finest come first."""

    graph: RegionGraph
    votes: LeafCounts
    field: Field
    leaves: Ints  # (T, N) the leaf of each region in each tree
    image: Array  # (H, W, 3), at its own size
    classes: ClassPalette  # the field's labels

    def __str__(self) -> str:
        count, finest = self.graph.members.shape
        pairs = [f"{(self.graph.relations == e).sum() // 2} {RELATION_NAMES[e]}" for e in RELATIONS]
        return f"{count} regions, of which {finest} are finest; pairs: {', '.join(pairs)}"

    def at(self, row: int, column: int) -> int:
        """The finest region that holds a pixel."""
        finest = self.graph.finest
        return int(finest[working_pixel(row, column, self.image.shape, finest.shape)])

    def pixels(self, region: int) -> Bools:
        return self.graph.paint(self.graph.members[self._checked(region)])

    def pair(self, first: int, second: int) -> "RegionPair":
        """What the forest has counted for two regions."""
        if self._checked(first) == self._checked(second):
            raise InputError("a region is no pair with itself; choose two different regions")
        return RegionPair(self, first, second)

    def chain(self, steps: int, start: Ints | None = None, seed: int = 0) -> ChainView:
        """The corrected sampler on the field, as it cools.

        Its pictures show the finest regions, and below them a strip with all N nodes in order.
        """
        height, width = self.graph.finest.shape
        finest = resize_labels(self.graph.finest, (max(height * PANEL // width, 1), PANEL))
        strip = resize_labels(np.arange(len(self.graph.members))[None], (LINE_HEIGHT, PANEL))
        rng, layout = np.random.default_rng(seed), np.vstack([finest, strip])
        return chain_of(self.field, cooling(steps), rng, start, self.classes.legend, layout)

    def picture(self, region: int = 0) -> Image.Image:
        """The finest regions, the hierarchy, and how all regions are related to `region`."""
        finest, relations = self.graph.finest, self.graph.relations[self._checked(region)]
        numbered = Overlay(outlined(self.working_picture, finest), WIDE)
        related = Overlay(outlined(RELATION_COLOURS[relations][finest], finest), WIDE)
        count = self.graph.members.shape[1]
        for each in range(count):
            depth = ndimage.distance_transform_edt(np.pad(finest == each, 1))[1:-1, 1:-1]
            if count <= ALL_NUMBERED or depth.max() * numbered.zoom >= GAP:
                for marked in numbered, related:
                    marked.text(np.argwhere(depth == depth.max())[0], str(each))
        pictures = {
            "the finest regions": numbered.array,
            f"how they lie to region {region}": related.array,
            "all regions, each above its two parts": self._hierarchy(relations),
        }
        colours = map(tuple, RELATION_COLOURS.tolist())
        legend = dict(zip(RELATION_NAMES.values(), colours))
        return Image.fromarray(panels(pictures, width=WIDE, legend=legend))

    @property
    def working_picture(self) -> Array:
        return resize_labels(self.image, self.graph.finest.shape)

    def _hierarchy(self, relations: Ints) -> Array:
        members = self.graph.members
        count, finest = members.shape
        # Sorting by the regions that contain them, the largest first, keeps siblings together.
        across = np.argsort(np.lexsort(members)) / max(finest - 1, 1)
        contains = (members[:, None] >= members).all(axis=2) & ~np.eye(count, dtype=bool)
        height = np.zeros(count)
        for region in range(finest, count):  # a region comes after its parts
            height[region] = 1 + height[contains[region]].max()
        up = height / max(height.max(), 1)
        shares = np.column_stack([1 - up, members @ across / members.sum(axis=1)])
        size = np.array([WIDE * 3 // 4, WIDE])
        places, sheet = (
            LINE_HEIGHT + shares * (size - 2 * LINE_HEIGHT),
            Overlay(np.ones(size), WIDE),
        )
        for part in np.flatnonzero(contains.any(axis=0)):
            below, above = places[part], places[contains[:, part].argmax()]
            sheet.line(below, (above[0], below[1]), above, colour=BLACK, width=1)
        has_room = finest <= ALL_NUMBERED
        for region, place in enumerate(places):
            sheet.dot(place, tuple(RELATION_COLOURS[relations[region]]), 10 if has_room else 3)
            if has_room:
                sheet.text(place, str(region))
        return sheet.array

    def _checked(self, region: int) -> int:
        return checked_index("region", region, len(self.graph.members))


@record
class RegionPair(View):
    """Two regions i and j, with the Φ and Ψ of their leaves, summed over the trees."""

    regions: RegionsView
    i: int
    j: int

    @property
    def shared_leaves(self) -> Ints:
        """The trees in which both reach one leaf."""
        return np.flatnonzero(self.regions.leaves[:, self.i] == self.regions.leaves[:, self.j])

    @property
    def phi(self) -> Counts:
        """Σ_t φ(y) for i and for j, (2, k)."""
        votes = self.regions.votes
        return node_votes(votes.node_counts)[[self.i, self.j]][:, votes.classes]

    @property
    def psi(self) -> Counts:
        """Σ_t ψ(y_i, y_j, e_ij), (k, k), for pairs within a training image."""
        return self.regions.votes.pair_counts[RELATIONS.index(self._relation)][self.i, self.j]

    def __str__(self) -> str:
        shown = np.sort(np.argsort(-self.phi.sum(axis=0), kind="stable")[:MOST_COLUMNS])
        names, psi = self.regions.classes[shown].names, self.psi[np.ix_(shown, shown)]
        rows = [(f"Φ of region {r}", phi[shown]) for r, phi in zip((self.i, self.j), self.phi)]
        rows += [(f"Ψ, if {self.i} is {name}", counts) for name, counts in zip(names, psi)]
        margin, width = max(len(title) for title, _ in rows), max(6, *map(len, names)) + 1
        lines = [self._summary, " " * margin + "".join(name.rjust(width) for name in names)]
        lines += [t.ljust(margin) + "".join(f"{n:{width}.0f}" for n in row) for t, row in rows]
        return "\n".join(lines)

    def picture(self) -> Image.Image:
        regions, pictures = self.regions, {}
        for region, phi in zip((self.i, self.j), self.phi):
            shown = spotlight(regions.working_picture, regions.pixels(region))
            votes: Floats = normalise(phi.astype(float))
            pictures[f"region {region}"] = shown
            pictures[f"the examples in {region}'s leaves"] = bars(votes, regions.classes)
        sheet = panels(pictures, width=PANEL, legend=regions.classes.legend)
        heading, pen = blank(sheet.shape[1], LINE_HEIGHT + GAP)
        pen.text((GAP, 2), self._summary, "black")
        return Image.fromarray(np.vstack([np.asarray(heading), sheet]))

    @property
    def _relation(self) -> int:
        return int(self.regions.graph.relations[self.i, self.j])

    @property
    def _summary(self) -> str:
        return (
            f"Regions {self.i} and {self.j} are {RELATION_NAMES[self._relation]}, and share a "
            f"leaf in {len(self.shared_leaves)} of {len(self.regions.leaves)} trees."
        )


def regions_of(model: BaseRandomForestField, image: Array, names: Names = None) -> RegionsView:
    """The graph and the field on which a fitted model would label an image."""
    working = model.working_image(image)
    graph, votes, field = model.image_field(working)
    leaves = model.learned.forest.route(model.described(model.learned.vocabulary, working)[1])
    classes = field_classes(model, names)[votes.classes]
    return RegionsView(graph, votes, field, leaves, picture_of(model, image), classes)
