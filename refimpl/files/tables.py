"""Small text tables, as editors and spreadsheets save them: list files and class files."""

import csv
import io

from refimpl.errors import InputError
from refimpl.files.reading import PathLike, reading

MAX_TABLE_BYTES = 20_000_000


def read_table(path: PathLike) -> dict[int, list[str]]:
    """The cells of each line, by line number. Blank lines and `# comments` are left out.

    Cells are divided by tabs, semicolons or commas: the first of these that half the lines have.
    """
    with reading(
        path, "a table in UTF-8", "save it as UTF-8 (in a spreadsheet, as CSV UTF-8)"
    ) as file:
        data = file.read(MAX_TABLE_BYTES + 1)
        if len(data) > MAX_TABLE_BYTES:
            raise InputError(f"is over the limit of {MAX_TABLE_BYTES:,} bytes; check the path")
        lines = {
            number: line.strip()
            for number, line in enumerate(io.StringIO(data.decode("utf-8-sig"), None), 1)
            if line.strip() and not line.lstrip().startswith(("# ", "sep="))
        }
        delimiter = _delimiter(list(lines.values()))
        rows = {number: _cells(line, delimiter) for number, line in lines.items()}
    return {number: cells for number, cells in rows.items() if any(cells)}


def _delimiter(lines: list[str]) -> str:
    common = (mark for mark in "\t;" if 2 * sum(mark in line for line in lines) >= len(lines))
    return next(common, ",")


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    return [cell.strip() for cell in cells]
