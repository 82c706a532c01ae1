"""The conventions by which a set of masks is read: as ids or as colours."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from refimpl.errors import InputError, setting
from refimpl.files.masks.blends import stray_error
from refimpl.files.masks.class_lines import Entry
from refimpl.files.masks.stored import StoredMask, Value, is_grey

_FEWEST_BLENDS = 20  # a few pixels of a tiny class may lie between two others by chance
_BLENDED_BORDERS = 0.15  # a share of the borders that slivers rarely reach, and smoothing does


def with_greys_alike(stored: Sequence[StoredMask]) -> Sequence[StoredMask]:
    """Undo an optimiser that has packed some grey masks into palettes of their grey levels."""
    palettes = [mask for mask in stored if mask.encoding == "palette"]
    all_grey = all(is_grey(colour) for mask in palettes for colour in mask.colours)
    if not all_grey or len(palettes) == len(stored) and _indices_agree(stored):
        return stored
    return [
        replace(mask, encoding="grey", ids=[colour and colour[0] for colour in mask.colours])
        if mask.encoding == "palette"
        else mask
        for mask in stored
    ]


def read_by_colour(stored: Sequence[StoredMask], entries: Sequence[Entry]) -> bool:
    """Whether a class is given by a colour, or else by a grey level or palette index."""
    coloured = ("colour",) if _indices_agree(stored) else ("colour", "palette")
    in_colour = [mask for mask in stored if mask.encoding in coloured]
    if not entries:
        if in_colour:
            _refuse_ids_among_colours(stored)
        return bool(in_colour)
    colours = {colour for mask in stored for colour in mask.colours} - {None}
    listed = {entry.colour for entry in entries if entry.is_class} - {None}
    if in_colour and not listed:
        raise InputError(f"{in_colour[0].path}: is in colour; give colours in the class file")
    if in_colour or not listed or not all(map(is_grey, colours)):
        return bool(listed)
    # Grey masks hold ids, unless they are better explained as the greys among the listed colours.
    ids = {label for mask in stored for label in mask.ids} - {None}
    are_ids = all(mask.encoding == "grey" for mask in stored) and ids <= {e.id for e in entries}
    return not are_ids and colours <= {entry.colour for entry in entries}


def refuse_blends(
    stored: Sequence[StoredMask], by_colour: bool, pixels: Counter[Value], listed: Collection[Value]
) -> None:
    """Refuse masks with several rare, unlisted values that are mostly blends of their neighbours.

    One such value may be a class for outlines.
    """
    blends: Counter[Value] = Counter()
    for mask in stored:
        blends.update(dict(zip(mask.values(by_colour), mask.blends)))
    rare = max(pixels.values()) / 5
    strays = {v for v in pixels if v not in listed and pixels[v] < min(2 * blends[v], rare)}
    ids = [value for value in pixels if isinstance(value, int) and 0 <= value != 255]
    # Among ids that count up, a sliver often lies between two others by chance. Smoothing differs
    # in that it touches most of a mask's borders, of which each run crosses one.
    fewest_per_run = _BLENDED_BORDERS if count_up(ids) else 0

    def blended_pixels(mask: StoredMask) -> int:
        count = sum(n for value, n in zip(mask.values(by_colour), mask.pixels) if value in strays)
        return count if count >= fewest_per_run * len(mask.run_lengths) else 0

    if len(strays) > 1 and sum(map(blended_pixels, stored)) >= _FEWEST_BLENDS:
        worst = max(stored, key=blended_pixels)
        examples = [value for value in worst.values(by_colour) if value in strays][:3]
        raise stray_error(
            worst.path,
            examples,
            f"{len(strays)} values lie along borders, so it was anti-aliased or smoothly resized "
            f"(if they are classes, list them with {setting('classes', 'FILE')})",
        )


def count_up(ids: Collection[int]) -> bool:
    """Whether ids run from 0 or 1, allowing for classes that these masks happen to lack."""
    return bool(ids) and min(ids) <= 1 and max(ids) <= 2 * len(ids)


def _indices_agree(stored: Sequence[StoredMask]) -> bool:
    """Optimisers give each file a palette of its own, and then an index means nothing."""
    palettes = [mask for mask in stored if mask.encoding == "palette"]
    entries = {pair for mask in palettes for pair in zip(mask.ids, mask.colours) if pair[1]}
    # Where one file gives two indices the same colour, the colours cannot be the classes.
    repeats = any(len(set(mask.colours)) < len(mask.colours) for mask in palettes)
    indices, colours = {index for index, _ in entries}, {colour for _, colour in entries}
    return len(indices) == len(entries) and (repeats or len(colours) == len(entries))


def _refuse_ids_among_colours(stored: Sequence[StoredMask]) -> None:
    in_colour = [mask for mask in stored if not all(map(is_grey, mask.colours))]
    known = {colour for mask in in_colour for colour in mask.colours} | {None, (0, 0, 0)}
    for mask in stored:
        new = [colour[0] for colour in mask.colours if colour and colour not in known]
        if in_colour and new and (mask.encoding == "grey" or min(new) < 32):
            raise InputError(
                f"{mask.path}: holds ids, but {in_colour[0].path} holds colours; save them alike"
            )
