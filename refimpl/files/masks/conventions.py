"""The conventions by which a set of masks is read: ids or colours, and what is unlabelled."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from refimpl.errors import InputError
from refimpl.files.masks.blends import spell, stray_error
from refimpl.files.masks.classes import Entry, parse_values
from refimpl.files.masks.stored import StoredMask, Value, is_grey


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


def unlabelled_values(
    stored: Sequence[StoredMask],
    by_colour: bool,
    entries: Sequence[Entry],
    ignore: int | str | None,
) -> set[Value]:
    """Transparency, -1, the class file's unlabelled lines, and what `ignore` or convention adds."""
    values: set[Value] = {None, -1}
    values |= {entry.colour if by_colour else entry.id for entry in entries if not entry.is_class}
    if ignore is not None:
        return values | _parse_ignore(str(ignore), stored, by_colour)
    if by_colour:
        return values
    if entries:
        return values | {255} - {entry.id for entry in entries}
    return values | _void_by_convention(stored)


def refuse_blends(
    stored: Sequence[StoredMask], by_colour: bool, pixels: Counter[Value], listed: Collection[Value]
) -> None:
    """Refuse masks with several rare, unlisted values that are mostly blends of their neighbours.

    One or two such values may be a class for outlines. Among ids that count up, lying between
    two others means nothing, unless they fill the whole range of grey.
    """
    ids = [value for value in pixels if isinstance(value, int) and 0 <= value != 255]
    if not by_colour and _count_up(ids) and not (255 in pixels and max(ids) > 200):
        return
    blends: Counter[Value] = Counter()
    for mask in stored:
        blends.update(dict(zip(mask.values(by_colour), mask.blends)))
    rare = max(pixels.values()) / 5
    strays = {v for v in pixels if v not in listed and pixels[v] < min(2 * blends[v], rare)}
    if len(strays) > 2:
        worst = max(stored, key=lambda mask: len(strays.intersection(mask.values(by_colour))))
        examples = [value for value in worst.values(by_colour) if value in strays][:3]
        cause = (
            f"{len(strays)} values lie along borders, so it was anti-aliased or smoothly resized"
        )
        raise stray_error(worst.path, examples, cause)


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


def _parse_ignore(text: str, stored: Sequence[StoredMask], by_colour: bool) -> set[Value]:
    if text.strip().casefold() == "none":
        return set()
    label, colour = parse_values(text) or (None, None)
    if (label is None) == (colour is None):
        raise InputError(f"--ignore {text}: is not understood; give an id, a colour R,G,B or none")
    pairs = {pair for mask in stored for pair in zip(mask.ids, mask.colours)}
    if colour is not None:
        return {colour} if by_colour else {i for i, shown in pairs if shown == colour}
    if by_colour and label not in (0, 255) and not any(i == label for i, _ in pairs):
        example = spell(stored[0].colours[0])
        raise InputError(f"--ignore {text}: the masks hold colours; give one, such as {example}")
    return {shown for i, shown in pairs if i == label} if by_colour else {label}


def _void_by_convention(stored: Sequence[StoredMask]) -> set[Value]:
    """White is unlabelled beside ids that count up, and a class beside black alone."""
    ids = {label for mask in stored for label in mask.ids if label is not None and label >= 0}
    white = max(ids, default=0)
    others = ids - {white}
    if white not in (255, 65535) or others <= {0}:
        return set()
    # Binary masks, some saved as 0 and 1 and some as 0 and 255, are not ids with a void.
    maybe_binary = others <= {0, 1} and not any({1, white} <= set(mask.ids) for mask in stored)
    if len(others) > 1 and _count_up(others) and not maybe_binary:
        return {white}
    path = next(mask.path for mask in stored if white in mask.ids)
    raise InputError(
        f"{path}: beside {', '.join(map(str, sorted(others)[:5]))}, the value {white} may be a "
        f"class or mean unlabelled; pass --ignore {white} or --ignore none"
        + (f", or save all masks alike if 1 and {white} are one class" if maybe_binary else "")
    )


def _count_up(ids: Collection[int]) -> bool:
    """Whether ids run from 0 or 1, allowing for classes that these masks happen to lack."""
    return bool(ids) and min(ids) <= 1 and max(ids) <= 2 * len(ids)
