"""Read a set of masks as class ids. What a value means is decided once, over the whole set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from refimpl.arrays import Ints
from refimpl.errors import MAX_CLASSES, InputError, setting
from refimpl.files.images import require_same_size
from refimpl.files.masks import conventions
from refimpl.files.masks.blends import spell
from refimpl.files.masks.class_lines import Entry
from refimpl.files.masks.classes import read_classes
from refimpl.files.masks.instances import instance_error
from refimpl.files.masks.legend import Colour, Legend
from refimpl.files.masks.stored import StoredMask, Value, read_stored_mask
from refimpl.files.masks.unlabelled import (
    Ignore,
    ignore_texts,
    unlabelled_values,
    with_opaque_ground,
)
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
    paths: Sequence[PathLike], classes: PathLike | None = None, ignore: Ignore = None
) -> tuple[list[Ints], Legend]:
    """(H, W) arrays of the user's ids with -1 for unlabelled, and their legend.

    `classes` is "msrc21" or a class file. `ignore` is an id, a colour such as "0,0,0", a class's
    name or "none", or a list of these. Arrays are int16, or int32 if the ids need it. Colours
    without a class file are numbered from 0 in sorted order.
    """
    if not paths:
        raise InputError("there is no mask to read; give at least one")
    masks = _interpret([read_stored_mask(path) for path in paths], [], classes, ignore)
    return list(masks), masks.legend


def scored_masks(
    predictions: Sequence[StoredMask],
    truths: Sequence[StoredMask],
    classes: PathLike | None,
    ignore: Ignore,
) -> tuple[MaskSet, MaskSet]:
    """The predictions and their truths, with the same id for a class."""
    for prediction, truth in zip(predictions, truths):
        require_same_size(prediction.path, prediction, truth.path, truth)
    if classes is not None:  # the classes are fixed, so one side may hold ids and the other colours
        return _interpret([], predictions, classes, ignore), _interpret(truths, [], classes, ignore)
    both, n = _interpret(truths, predictions, None, ignore), len(truths)
    return replace(both, stored=both.stored[n:]), replace(both, stored=both.stored[:n])


def _interpret(
    truths: Sequence[StoredMask],
    predictions: Sequence[StoredMask],
    classes: PathLike | None,
    ignore: Ignore,
) -> MaskSet:
    """Decide which values are classes, and which are unlabelled. Shares are those in the truths."""
    ignored = ignore_texts(ignore)
    stored = conventions.with_greys_alike([*truths, *predictions])
    stored = stored if ignored != ["none"] else with_opaque_ground(stored)
    truths = stored[: len(truths)]
    entries = [] if classes is None else read_classes(classes)
    for mask in stored:
        if mask.has_instances and not entries:
            raise instance_error(mask.path, len(mask.ids))
    by_colour = conventions.read_by_colour(stored, entries)
    pixels = _pixels(stored, by_colour)
    listed = {entry.colour if by_colour else entry.id for entry in entries}
    conventions.refuse_blends(stored, by_colour, pixels, listed)

    unlabelled = unlabelled_values(stored, truths, by_colour, entries, ignored)
    found = {value for value in pixels if value not in unlabelled}
    chosen = _listed_classes(entries, by_colour) or _found_classes(stored, by_colour, found)
    chosen = {value: entry for value, entry in chosen.items() if value not in unlabelled}
    _refuse_unknown(stored, by_colour, found - set(chosen))
    counted = _pixels(truths or stored, by_colour)
    if not chosen or (truths and set(counted) <= unlabelled):
        raise InputError(f"{stored[0].path}: no mask has a labelled pixel; check what is ignored")
    labels = dict.fromkeys(unlabelled, -1) | {v: entry.id or 0 for v, entry in chosen.items()}
    legend = _legend(chosen, _encoding(stored, by_colour), _palette(stored), counted)
    return MaskSet(stored, by_colour, labels, legend)


def _pixels(stored: Sequence[StoredMask], by_colour: bool) -> Counter[Value]:
    pixels: Counter[Value] = Counter()
    for mask in stored:
        for value, count in zip(mask.values(by_colour), mask.pixels):
            pixels[value] += count
    return pixels


def _listed_classes(entries: Sequence[Entry], by_colour: bool) -> dict[Value, Entry]:
    return {entry.colour if by_colour else entry.id: entry for entry in entries if entry.is_class}


def _found_classes(
    stored: Sequence[StoredMask], by_colour: bool, found: set[Value]
) -> dict[Value, Entry]:
    if len(found) > MAX_CLASSES:
        raise InputError(
            f"{max(stored, key=lambda mask: len(mask.ids)).path}: the masks have {len(found)} "
            f"classes, past the limit of {MAX_CLASSES}; give class masks, not instance masks"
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
                f"class file or, only if it means unlabelled, pass "
                f"{setting('ignore', values[0])}"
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
