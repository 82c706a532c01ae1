"""Class files, which name the classes and give their ids or colours, and the MSRC-21 classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from refimpl.errors import MAX_CLASSES, InputError
from refimpl.files.masks.legend import Colour
from refimpl.files.reading import PathLike
from refimpl.files.tables import read_table

UNLABELLED = {"unlabelled", "unlabeled", "void", "ignore"}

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

_COLUMNS = (
    ("name", "classname", "labelname", "class", "label"),
    ("id", "classid", "labelid", "index", "value", "pixelvalue"),
    ("r", "red"),
    ("g", "green"),
    ("b", "blue"),
    ("colour", "color", "rgb", "hex"),
)
_NUMBER = r"-?\d{1,10}(?:\.0*)?"
_HEX = r"#[0-9a-fA-F]{6}"
_VALUES = rf"(?:rgb)?[(\[]?(?:{_NUMBER}|{_HEX})(?:[\s,;]+(?:{_NUMBER}|{_HEX}))*[)\]]?"


@dataclass(frozen=True)
class Entry:
    """One line of a class file."""

    name: str
    id: int | None
    colour: Colour | None

    @property
    def is_class(self) -> bool:
        """False for a line that marks its id or colour as unlabelled."""
        return self.name.casefold() not in UNLABELLED and self.id != -1


def read_classes(source: PathLike) -> list[Entry]:
    """The entries of "msrc21" or of a class file. Classes without ids are numbered from 0."""
    if source == "msrc21":
        named = [Entry(name, None, colour) for name, colour in MSRC21.items()]
        return _numbered(named + [Entry("void", None, colour) for colour in _MSRC21_UNLABELLED])
    rows = read_table(source)
    if len(rows) > 10 * MAX_CLASSES:
        raise InputError(f"{source}: has {len(rows)} lines; the limit is {MAX_CLASSES} classes")
    entries: list[Entry] = []
    for number, row in _named_columns(rows).items():
        cells = list(filter(None, row))
        entry = _entry(cells)
        if entry is None and not entries and all(map(_is_name, cells)):
            continue  # a title, or the names of the columns
        if entry is None:
            raise InputError(
                f"{source}, line {number}: cannot read {', '.join(cells)[:80]!r}; give a "
                "name with an id or a colour, as in 'sky,3' or 'sky,70,130,180' or 'sky,#4682b4'"
            )
        entries.append(entry)
    _check(entries, source)
    return _numbered(entries)


def parse_values(text: str) -> tuple[int | None, Colour | None] | None:
    """An id, a colour, or an id and then a colour. None if the text is anything else.

    >>> parse_values("3"), parse_values("3, #ff0080"), parse_values("(255, 0, 128)")
    ((3, None), (3, (255, 0, 128)), (None, (255, 0, 128)))
    """
    colour = re.search(_HEX, text)
    numbers = [
        int(float(number)) for number in re.findall(_NUMBER, re.sub(_HEX, "", text, count=1))
    ]
    numbers += bytes.fromhex(colour[0][1:]) if colour else b""
    match numbers:
        case [label]:
            return label, None
        case [*rest, r, g, b] if len(rest) <= 1 and 0 <= min(r, g, b) <= max(r, g, b) <= 255:
            return (rest[0] if rest else None), (r, g, b)
    return None


def _named_columns(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """If a line names the columns, the lines below it, with only those columns, in our order."""
    for start, header in rows.items():
        titles = [re.sub("[ _]", "", title.casefold()) for title in header]
        name, *values = (next((titles.index(t) for t in c if t in titles), None) for c in _COLUMNS)
        if name is not None and values.count(None) < len(values):
            has_rgb = None not in values[1:4]  # then a further column of colours adds nothing
            columns = [c for c in (name, *values[: 4 if has_rgb else 5]) if c is not None]
            return {
                number: [row[column] for column in columns] if len(row) == len(header) else row
                for number, row in rows.items()
                if number > start
            }
    return rows


def _entry(cells: list[str]) -> Entry | None:
    """A name may hold digits if it has a cell to itself. Otherwise spaces divide cells too."""
    for parts in cells, re.findall(r"[^\s:=]+", " ".join(cells)):
        name = " ".join(part for part in parts if _is_name(part))
        values = parse_values(" ".join(part for part in parts if not _is_name(part)))
        if name and values:
            return Entry(name, *values)
    return None


def _is_name(cell: str) -> bool:
    return not re.fullmatch(_VALUES, cell)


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
