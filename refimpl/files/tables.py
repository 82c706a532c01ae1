"""Small text tables, as editors and spreadsheets save them: list files and class files."""

import csv
import io

from refimpl.errors import InputError
from refimpl.files.reading import PathLike, reading

MAX_TABLE_BYTES = 20_000_000


def read_table(path: PathLike) -> dict[int, list[str]]:
    """The cells of each line, by line number. Blank lines and `# comments` are left out."""
    return _split_cells(_read_lines(path), path)


def _read_lines(path: PathLike) -> dict[int, str]:
    with reading(path, "a text file", "save it as UTF-8") as file:
        data = file.read(MAX_TABLE_BYTES + 1)
    if len(data) > MAX_TABLE_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_TABLE_BYTES:,} bytes; check the path")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{path}: is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as CSV UTF-8)"
        ) from None
    return {
        number: line.rstrip("\n")
        for number, line in enumerate(io.StringIO(text, None), 1)
        if line.strip() and not line.lstrip().startswith(("# ", "sep="))
    }


def _split_cells(lines: dict[int, str], path: PathLike) -> dict[int, list[str]]:
    """Divide lines by tabs, semicolons or commas: the first of these that half the lines have."""
    texts = [line.strip() for line in lines.values()]
    common = (mark for mark in "\t;" if 2 * sum(mark in text for text in texts) >= len(texts))
    delimiter = next(common, ",")
    rows = {}
    for number, line in lines.items():
        reader = csv.reader(
            [line.rstrip()], delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            rows[number] = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}; check its quotes") from None
    return {number: cells for number, cells in rows.items() if any(cells)}
