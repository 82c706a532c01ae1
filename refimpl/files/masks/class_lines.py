"""The lines of a class file, in the forms that people and labelling tools write."""

import re
from dataclasses import dataclass

from refimpl.errors import InputError
from refimpl.files.masks.legend import Colour
from refimpl.files.reading import PathLike

UNLABELLED = {"unlabelled", "unlabeled", "void", "ignore", "__ignore__"}

_NAME_TITLES = "name", "classname", "labelname", "class", "label"
_VALUE_TITLES = (
    ("id", "classid", "labelid", "index", "value", "pixelvalue"),
    ("r", "red"),
    ("g", "green"),
    ("b", "blue"),
    ("colour", "color", "rgb", "hex"),
)
_NUMBER = re.compile(r"[-+]?\d{1,12}(\.\d*)?([eE][-+]?\d{1,2})?")
_HEX = re.compile(r"#[0-9a-fA-F]{6}")
_CVAT = re.compile(r"([^:]+):([^:]*):[^:]*:[^:]*")  # name:colour:parts:actions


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


def parse_rows(rows: dict[int, list[str]], source: PathLike) -> list[Entry]:
    """An entry for each row below the titles. A row that cannot be read is refused."""
    rows = {number: _from_cvat(row) for number, row in rows.items()}
    if (columns := _under_header(rows)) is not None:
        rows, read = columns, _entry_in_columns
    else:
        rows, read = {n: list(filter(None, row)) for n, row in rows.items()}, _entry
        if names := _plain_names(list(rows.values())):
            return _by_position(names)
    entries: list[Entry] = []
    for number, cells in rows.items():
        if entry := read(cells):
            entries.append(entry)
        elif entries or columns or not _is_title(cells):
            raise InputError(
                f"{source}, line {number}: cannot read {', '.join(cells)[:80]!r}; give a "
                "name with an id or a colour, as in 'sky,3' or 'sky,70,130,180' or 'sky,#4682b4'"
            )
    return entries


def parse_values(text: str) -> tuple[int | None, Colour | None] | None:
    """An id, a colour, or an id and then a colour. None if the text is anything else.

    >>> parse_values("3"), parse_values("3, #ff0080"), parse_values("(255, 0, 7.0E+01)")
    ((3, None), (3, (255, 0, 128)), (None, (255, 0, 70)))
    >>> parse_values("1.5"), parse_values("3 px")
    (None, None)
    """
    numbers: list[int] = []
    for word in _words(text):
        if _HEX.fullmatch(word):
            numbers += bytes.fromhex(word[1:])
        elif _NUMBER.fullmatch(word) and float(word).is_integer():
            numbers.append(int(float(word)))
        else:
            return None
    match numbers:
        case [label]:
            return label, None
        case [*rest, r, g, b] if len(rest) <= 1 and 0 <= min(r, g, b) <= max(r, g, b) <= 255:
            return (rest[0] if rest else None), (r, g, b)
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;()\[\]]+", re.sub(r"\brgb\(", " ", text))


def _from_cvat(row: list[str]) -> list[str]:
    """A line of CVAT's label map as a name and a colour. Any other stays as it is."""
    found = _CVAT.fullmatch(",".join(row))
    return list(found.groups()) if found else row


def _is_name(text: str) -> bool:
    return not all(_NUMBER.fullmatch(word) or _HEX.fullmatch(word) for word in _words(text))


def _is_title(cells: list[str]) -> bool:
    """A heading above the entries, and not an entry with a mistyped value."""
    return all(map(_is_name, cells)) and not any(re.match(r"#\w|\d", cell) for cell in cells[1:])


def _under_header(rows: dict[int, list[str]]) -> dict[int, list[str]] | None:
    """If a line names the columns, the lines below it as a name and its values, in our order."""
    for start, header in rows.items():
        titles = [re.sub("[ _]", "", title.casefold()) for title in header]
        name, label, r, g, b, colour = (
            next((titles.index(title) for title in choices if title in titles), None)
            for choices in (_NAME_TITLES, *_VALUE_TITLES)
        )
        values = [label, *([colour] if None in (r, g, b) else [r, g, b])]
        if name is not None and (used := [column for column in values if column is not None]):
            wide = colour if colour in used else None
            below = {n: _fitted(row, len(header), wide) for n, row in rows.items() if n > start}
            return {n: [row[column] for column in (name, *used)] for n, row in below.items()}
    return None


def _fitted(row: list[str], width: int, colour: int | None) -> list[str]:
    """A row with a cell for each column. An R,G,B without quotes has spilled over three."""
    if colour is not None and len(row) == width + 2 and row[colour + 2]:
        return [*row[:colour], ",".join(row[colour : colour + 3]), *row[colour + 3 :]]
    return row + [""] * (width - len(row))


def _entry_in_columns(cells: list[str]) -> Entry | None:
    name, *values = cells
    gaps = values[-3:].count("") if len(values) >= 3 else 0  # among red, green and blue
    parsed = parse_values(" ".join(values))
    return Entry(name, *parsed) if name and parsed and gaps in (0, 3) else None


def _entry(cells: list[str]) -> Entry | None:
    """One cell holds the name. It may hold values too, before or after it, between spaces."""
    named = [index for index, cell in enumerate(cells) if _is_name(cell)]
    if len(named) != 1:
        return None
    before, cell, after = cells[: named[0]], cells[named[0]], cells[named[0] + 1 :]
    if values := parse_values(" ".join(before + after)):
        return Entry(cell, *values)
    words = re.findall(r"[^\s:=]+", cell)
    places = [index for index, word in enumerate(words) if _is_name(word)] or [0]
    name = words[places[0] : places[-1] + 1]
    values = parse_values(" ".join(before + words[: places[0]] + words[places[-1] + 1 :] + after))
    is_mistyped = any(re.match(r"[-+#.]?\d|#", word) for word in name[1:])
    return Entry(" ".join(name), *values) if name and values and not is_mistyped else None


def _plain_names(rows: list[list[str]]) -> list[str]:
    """The names, if the file has nothing else: one on each line, or all on one."""
    names = [cell for row in rows for cell in row]
    is_list = len(names) == len(rows) or len(rows) == 1 and all(map(_is_name, names))
    with_numbers = sum(bool(re.search(r"(^|[\s:=])[-#]?\d|#", name)) for name in names)
    if not is_list or 2 * with_numbers >= len(names):
        return []
    is_headed = re.sub("[ _]", "", names[0].casefold()) in (*_NAME_TITLES, "classes", "labels")
    return names[is_headed:]


def _by_position(names: list[str]) -> list[Entry]:
    """A name's id is its place from 0. labelme puts `__ignore__` before that, as -1."""
    start = -1 if names[0] == "__ignore__" else 0
    return [Entry(name, label, None) for label, name in enumerate(names, start)]
