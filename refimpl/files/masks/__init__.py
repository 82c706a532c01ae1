"""Read a set of masks as class ids. What a value means is decided once, over the whole set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from refimpl.arrays import Ints
from refimpl.base.workers import Workers
from refimpl.errors import MAX_CLASSES, InputError
from refimpl.files.images import require_same_size
from refimpl.files.masks import conventions
from refimpl.files.masks.blends import spell
from refimpl.files.masks.classes import Entry, read_classes
from refimpl.files.masks.legend import Colour, Legend
from refimpl.files.masks.stored import StoredMask, Value, read_stored_mask
from refimpl.files.reading import PathLike
from refimpl.imaging.drawing import display_colour


@dataclass(frozen=True)
class MaskSet:
    """Masks that are decoded one at a time, as they are iterated over."""

    stored: Sequence[StoredMask]
    by_colour: bool
    labels: dict[Value, int]
    legend: Legend

    def __iter__(self) -> Iterator[Ints]:
        dtype = np.int16 if max(self.labels.values()) < 2**15 else np.int32
        for mask in self.stored:
            labels = [self.labels[value] for value in mask.values(self.by_colour)]
            yield mask.decode(np.array(labels, dtype))


def read_masks(
    paths: Sequence[PathLike], classes: PathLike | None = None, ignore: int | str | None = None
) -> tuple[list[Ints], Legend]:
    """(H, W) arrays of the user's ids with -1 for unlabelled, and their legend.

    `classes` is "msrc21" or a class file. `ignore` is an id, a colour such as "0,0,0", or "none".
    Arrays are int16, or int32 if the ids need it. Colours without a class file are numbered
    from 0 in sorted order.
    """
    masks = interpret([read_stored_mask(path) for path in paths], classes, ignore)
    return list(masks), masks.legend


def read_scored_masks(
    pairs: Sequence[tuple[PathLike, PathLike]],
    classes: PathLike | None,
    ignore: int | str | None,
    workers: Workers,
) -> tuple[MaskSet, MaskSet]:
    """The predictions and the truths of (prediction, truth) paths, with the same id for a class."""
    stored = workers.map(read_stored_mask, [path for pair in pairs for path in pair], "reading")
    predictions, truths = stored[0::2], stored[1::2]
    for prediction, truth in zip(predictions, truths):
        require_same_size(prediction.path, prediction, truth.path, truth)
    if classes is not None:  # the classes are fixed, so one side may hold ids and the other colours
        return interpret(predictions, classes, ignore), interpret(truths, classes, ignore)
    both = interpret(truths + predictions, None, ignore)
    n = len(truths)
    return replace(both, stored=both.stored[n:]), replace(both, stored=both.stored[:n])


def interpret(
    stored: Sequence[StoredMask], classes: PathLike | None, ignore: int | str | None
) -> MaskSet:
    """Decide which values are classes, and which are unlabelled."""
    if not stored:
        raise InputError("there is no mask to read; give at least one")
    stored = conventions.with_greys_alike(stored)
    entries = [] if classes is None else read_classes(classes)
    by_colour = conventions.read_by_colour(stored, entries)
    pixels: Counter[Value] = Counter()
    for mask in stored:
        for value, count in zip(mask.values(by_colour), mask.pixels):
            pixels[value] += count
    listed = {entry.colour if by_colour else entry.id for entry in entries}
    conventions.refuse_blends(stored, by_colour, pixels, listed)
    unlabelled = conventions.unlabelled_values(stored, by_colour, entries, ignore)
    found = {value for value in pixels if value not in unlabelled}
    if not found:
        raise InputError(f"{stored[0].path}: no mask has a labelled pixel; check what is ignored")
    chosen = _listed_classes(entries, by_colour) or _found_classes(stored, by_colour, found)
    chosen = {value: entry for value, entry in chosen.items() if value not in unlabelled}
    _refuse_unknown(stored, by_colour, found - set(chosen))
    labels = dict.fromkeys(unlabelled, -1) | {v: entry.id or 0 for v, entry in chosen.items()}
    legend = _legend(chosen, _encoding(stored, by_colour), _palette(stored), pixels)
    return MaskSet(stored, by_colour, labels, legend)


def _listed_classes(entries: Sequence[Entry], by_colour: bool) -> dict[Value, Entry]:
    return {entry.colour if by_colour else entry.id: entry for entry in entries if entry.is_class}


def _found_classes(
    stored: Sequence[StoredMask], by_colour: bool, found: set[Value]
) -> dict[Value, Entry]:
    if len(found) > MAX_CLASSES:
        raise InputError(
            f"{max(stored, key=lambda mask: len(mask.ids)).path}: the masks have {len(found)} "
            f"classes, past the limit of {MAX_CLASSES}; use a value for each class, not object"
        )
    if by_colour:
        colours = sorted(value for value in found if isinstance(value, tuple))
        return {colour: Entry(spell(colour), i, colour) for i, colour in enumerate(colours)}
    return {v: Entry(str(v), v, None) for v in found if isinstance(v, int) and v >= 0}


def _refuse_unknown(stored: Sequence[StoredMask], by_colour: bool, unknown: set[Value]) -> None:
    for mask in stored:
        if values := [spell(value) for value in mask.values(by_colour) if value in unknown]:
            raise InputError(
                f"{mask.path}: no class has the value {' or '.join(values[:3])}; list it in the "
                f"--classes file, as a class or as 'unlabelled', or pass --ignore={values[0]}"
            )


def _encoding(stored: Sequence[StoredMask], by_colour: bool) -> str:
    """How predictions are written. Ids that came in several encodings go out as grey."""
    encodings = {mask.encoding for mask in stored}
    if by_colour:
        return "colour"
    return encodings.pop() if len(encodings) == 1 else "grey"


def _palette(stored: Sequence[StoredMask]) -> dict[int | None, Colour | None]:
    palettes = (mask for mask in stored if mask.encoding == "palette")
    return {label: colour for mask in palettes for label, colour in zip(mask.ids, mask.colours)}


def _legend(
    classes: dict[Value, Entry],
    encoding: str,
    palette: dict[int | None, Colour | None],
    pixels: Counter[Value],
) -> Legend:
    values, entries = zip(*sorted(classes.items(), key=lambda item: item[1].id or 0))
    total = pixels.total()
    return Legend(
        ids=tuple(entry.id for entry in entries),
        names=tuple(entry.name for entry in entries),
        colours=tuple(e.colour or palette.get(e.id) or display_colour(e.id) for e in entries),
        encoding=encoding,
        shares=tuple(pixels[value] / total for value in values),
        ignored=dict(sorted((spell(v), n / total) for v, n in pixels.items() if v not in classes)),
    )
