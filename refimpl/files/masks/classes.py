"""Class files, which name the classes and give their ids or colours, and the MSRC-21 classes."""

from collections.abc import Sequence
from dataclasses import replace

from refimpl.errors import MAX_CLASSES, InputError
from refimpl.files.masks.class_lines import Entry, parse_rows
from refimpl.files.reading import PathLike
from refimpl.files.tables import read_table

# fmt: off
MSRC21 = {
    "building": (128, 0, 0), "grass": (0, 128, 0), "tree": (128, 128, 0), "cow": (0, 0, 128),
    "sheep": (0, 128, 128), "sky": (128, 128, 128), "aeroplane": (192, 0, 0),
    "water": (64, 128, 0), "face": (192, 128, 0), "car": (64, 0, 128), "bicycle": (192, 0, 128),
    "flower": (64, 128, 128), "sign": (192, 128, 128), "bird": (0, 64, 0), "book": (128, 64, 0),
    "chair": (0, 192, 0), "road": (128, 64, 128), "cat": (0, 192, 128), "dog": (128, 192, 128),
    "body": (64, 64, 0), "boat": (192, 64, 0),
}
# fmt: on
_MSRC21_UNLABELLED = (0, 0, 0), (128, 0, 128), (64, 0, 0)  # void, and the rare horse and mountain


def read_classes(source: PathLike) -> list[Entry]:
    """The entries of "msrc21" or of a class file. Classes without ids are numbered from 0."""
    if source == "msrc21":
        named = [Entry(name, None, colour) for name, colour in MSRC21.items()]
        return _numbered(named + [Entry("void", None, colour) for colour in _MSRC21_UNLABELLED])
    rows = read_table(source)
    if len(rows) > 10 * MAX_CLASSES:
        raise InputError(f"{source}: has {len(rows)} lines; the limit is {MAX_CLASSES} classes")
    entries = parse_rows(rows, source)
    _check(entries, source)
    return _numbered(entries)


def _check(entries: Sequence[Entry], source: PathLike) -> None:
    classes = [entry for entry in entries if entry.is_class]
    if not 1 <= len(classes) <= MAX_CLASSES:
        raise InputError(
            f"{source}: has {len(classes)} classes; give 1 to {MAX_CLASSES} lines, "
            "each a name with an id or a colour"
        )
    if len({(entry.id is None, entry.colour is None) for entry in classes}) > 1:
        raise InputError(
            f"{source}: some classes lack an id or a colour; give all the same columns"
        )
    if any(entry.id is not None and not 0 <= entry.id < 2**31 for entry in classes):
        raise InputError(f"{source}: an id is out of range; use ids from 0 to {2**31 - 1}")
    owners: dict[object, Entry] = {}
    for entry in entries:
        for value in {entry.id, entry.colour, entry.name} - {None}:
            other = owners.setdefault(value, entry)
            if other is not entry and (other.is_class or entry.is_class):
                raise InputError(
                    f"{source}: {other.name} and {entry.name} share {value}; give each its own"
                )


def _numbered(entries: Sequence[Entry]) -> list[Entry]:
    classes = [entry for entry in entries if entry.is_class]
    numbered = [replace(e, id=i) if e.id is None else e for i, e in enumerate(classes)]
    return numbered + [entry for entry in entries if not entry.is_class]
