"""Which values of a set of masks mean unlabelled: by the user's word, or else by convention."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from refimpl.errors import InputError, setting
from refimpl.files.masks.blends import spell
from refimpl.files.masks.class_lines import Entry, parse_values
from refimpl.files.masks.conventions import count_up
from refimpl.files.masks.stored import StoredMask, Value, is_grey

Ignore: TypeAlias = int | str | Sequence[int | str] | None

_NONE = setting("ignore", "none")


def ignore_texts(ignore: Ignore) -> list[str]:
    """One value or several, as a list of texts."""
    values = [] if ignore is None else ignore if isinstance(ignore, list | tuple) else [ignore]
    texts = list(dict.fromkeys(str(value).strip().casefold() for value in values))
    if "none" in texts and len(texts) > 1:
        raise InputError(f"{_NONE} contradicts the other values to ignore; give it alone")
    return texts


def with_opaque_ground(stored: Sequence[StoredMask]) -> list[StoredMask]:
    """Make transparency a class: black or, where black is painted on it, white."""
    clear = [mask for mask in stored if None in mask.colours]
    painted = {colour for mask in clear for colour in mask.colours}
    for level in 0, 255:
        if (ground := (level, level, level)) not in painted:
            return [_grounded(mask, ground) if None in mask.colours else mask for mask in stored]
    raise InputError(
        f"{clear[0].path}: black and white are both painted on transparency, which leaves it no "
        "colour as a class; fill it with a colour of its own"
    )


def unlabelled_values(
    stored: Sequence[StoredMask],
    truths: Sequence[StoredMask],
    by_colour: bool,
    entries: Sequence[Entry],
    ignored: Sequence[str],
) -> set[Value]:
    """Transparency, -1, the class file's unlabelled lines, and what the user or convention adds.

    `truths` are those of the `stored` masks that are not predictions.
    """
    values: set[Value] = {None, -1}
    values |= {entry.colour if by_colour else entry.id for entry in entries if not entry.is_class}
    if ignored:
        return values.union(*(_meaning(text, stored, by_colour, entries) for text in ignored))
    in_truth = {value for mask in truths for value in mask.values(by_colour)}
    if None in in_truth and len(in_truth) == 2:  # then any mask that is all object is perfect
        raise InputError(
            f"{truths[0].path}: has one class on transparency; pass {_NONE} if that is the "
            f"background, or {setting('ignore', 'transparent')} if it is unlabelled"
        )
    if by_colour:
        return values
    if entries:
        return values | _void_beside_a_list(stored, entries)
    void = _void_by_convention(stored)
    if void & in_truth and not _void_by_convention(truths):
        raise _ambiguous(stored, *void)  # no prediction may turn the truth's foreground into void
    return values | void


def _grounded(mask: StoredMask, ground: tuple[int, int, int]) -> StoredMask:
    ids = [ground[0] if i is None and not c else i for i, c in zip(mask.ids, mask.colours)]
    return replace(mask, ids=ids, colours=[colour or ground for colour in mask.colours])


def _meaning(
    text: str, stored: Sequence[StoredMask], by_colour: bool, entries: Sequence[Entry]
) -> set[Value]:
    """The values of the masks that one text of `ignore` stands for."""
    if text in ("none", "transparent"):
        return set()
    label, colour = parse_values(text) or (None, None)
    if (label is None) == (colour is None):
        if named := [entry for entry in entries if entry.name.casefold() == text]:
            return {entry.colour if by_colour else entry.id for entry in named}
        raise InputError(
            f"{setting('ignore', text)} is not understood; give one id, one colour R,G,B, one "
            "name from the class file, or none, and repeat the setting for several"
        )
    if by_colour == (colour is not None):
        return {colour if by_colour else label}

    # An id for masks of colours, or the reverse: the masks may show its partner, or the class file.
    shown = {pair for mask in stored for pair in zip(mask.ids, mask.colours)}
    listed = {(entry.id, entry.colour) for entry in entries}
    greys = {(level, (level,) * 3) for level in (0, 255)}
    for pairs in shown, listed, greys:
        values: set[Value] = {c for i, c in pairs if by_colour and i == label and c}
        if values := values | {i for i, c in pairs if not by_colour and c == colour}:
            return values
    if colour and is_grey(colour):
        return {colour[0]}
    kind = "colours" if by_colour else "ids"
    raise InputError(
        f"{setting('ignore', text)} fits nothing, as the masks hold {kind}; give one such as "
        f"{spell(stored[0].values(by_colour)[0])}, and repeat the setting for several"
    )


def _void_by_convention(stored: Sequence[StoredMask]) -> set[int]:
    """White is unlabelled beside ids that count up, and a class beside black alone."""
    ids = _ids(stored)
    white = max(ids, default=0)
    others = ids - {white}
    if white not in (255, 65535) or others <= {0}:
        return set()
    if len(others) > 1 and count_up(others) and not _may_be_binary(stored, white):
        return {white}
    raise _ambiguous(stored, white)


def _void_beside_a_list(stored: Sequence[StoredMask], entries: Sequence[Entry]) -> set[int]:
    """255 is unlabelled if the class file lacks it, unless it may be the foreground."""
    if any(entry.id == 255 for entry in entries):
        return set()
    return set() if _may_be_binary(stored, 255) else {255}


def _may_be_binary(stored: Sequence[StoredMask], white: int) -> bool:
    """Binary masks, saved as 0 and 255 and perhaps some as 0 and 1, are not ids with a void."""
    return _ids(stored) <= {0, 1, white} and not any({1, white} <= set(m.ids) for m in stored)


def _ambiguous(stored: Sequence[StoredMask], white: int) -> InputError:
    path = next(mask.path for mask in stored if white in mask.ids)
    others = ", ".join(map(str, sorted(_ids(stored) - {white})[:5]))
    alike = f", or save all masks alike if 1 and {white} are one class"
    return InputError(
        f"{path}: beside {others}, the value {white} may be a class or mean unlabelled; pass "
        f"{setting('ignore', white)} or {_NONE}{alike if _may_be_binary(stored, white) else ''}"
    )


def _ids(stored: Sequence[StoredMask]) -> set[int]:
    return {label for mask in stored for label in mask.ids if label is not None and label >= 0}
