"""Find the files that the user means: in folders, by a pattern, or by a list."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PureWindowsPath

from refimpl.errors import InputError, setting
from refimpl.files.datasets.endings import (
    find_partners,
    name_key,
    pattern_for,
    shared_endings,
    split_shared_folder,
)
from refimpl.files.reading import PathLike
from refimpl.files.tables import read_table

# HEIC and AVIF cannot be read. They are listed so that they get a message and are not skipped.
IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".npy"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".heic", ".heif", ".avif"}
)
IMAGE_OR_MAT_SUFFIXES = IMAGE_SUFFIXES | {".mat"}

_UNPAIRED_CURE = (
    "give each a partner with the same stem, but for an ending that its folder's files share, or "
    f"choose files with {setting('list_file', 'FILE')}"
)


def list_files(
    inputs: Iterable[PathLike],
    list_file: PathLike | None = None,
    suffixes: Collection[str] = IMAGE_SUFFIXES,
) -> list[Path]:
    """The named files and the images in the named folders, once each, sorted by stem.

    A list file keeps only the stems that it names. A named file that is missing stays in the
    result, so that its reader reports it and the rest of a batch can be done.
    """
    found: dict[str, Path] = {}
    for given in map(Path, inputs):
        for path in _folder_files(given, suffixes) if os.path.isdir(given) else [given]:
            found.setdefault(os.path.abspath(path), path)
    files = sorted(found.values(), key=lambda path: (name_key(path.stem), path))
    return files if list_file is None else _select(files, list_file)


def list_partners(
    folder: PathLike, suffixes: Collection[str] = IMAGE_SUFFIXES, pattern: str | None = None
) -> list[Path]:
    """The files of a folder that may be paired, of those whose name or stem fits the pattern."""
    files, glob = list_files([folder], None, suffixes), name_key(pattern or "*")
    files = [f for f in files if any(fnmatchcase(name_key(n), glob) for n in (f.name, f.stem))]
    if not files:
        raise InputError(f"{folder}: no name fits {pattern}; give a pattern such as *_mask.png")
    # A picture beside a `.mat` of the same stem, as `refimpl regions` writes, only shows it.
    mats = {path.stem for path in files if path.suffix.lower() == ".mat"}
    return [path for path in files if path.stem not in mats or path.suffix.lower() == ".mat"]


def pair_files(
    first: PathLike,
    second: PathLike,
    list_file: PathLike | None = None,
    suffixes: Collection[str] = IMAGE_SUFFIXES,
    spare_partners: bool = False,
    pattern: str | None = None,
) -> list[tuple[Path, Path]]:
    """Pair images with masks (or predictions with truth), each a folder or a single file.

    Partners have the same stem, but for each folder's own ending, such as `_GT`. `pattern` chooses
    among the files of `second`. Files left without a partner are refused, unless they are in
    `second` and `spare_partners` or a list file allows it.
    """
    for given in first, second:
        if not os.path.exists(given):
            raise InputError(f"{given}: no such file or folder; check the path")
    if os.path.isfile(first) and os.path.isfile(second):
        return [(Path(first), Path(second))]
    files, partners = list_partners(first, suffixes), list_partners(second, suffixes, pattern)
    if os.path.samefile(first, second) and (pattern or not spare_partners):
        files, partners = split_shared_folder(files, partners if pattern else None)
    fits = find_partners(files, partners)
    chosen = files if list_file is None else _select(files, list_file)
    by_stem(chosen)
    if not chosen:
        raise InputError(f"{first}: every file fits {pattern}; let it fit only the masks")

    for path in chosen:
        if len(fits[path]) > 1:
            example = pattern_for(fits[path][0], path)
            raise InputError(
                f"{some_names(fits[path])} all fit {path}; choose one kind with a pattern, such as "
                f"{setting('pattern', example)}"
            )
    if alone := [path for path in chosen if not fits[path]]:
        raise InputError(f"nothing in {second} pairs with {some_names(alone)}; {_UNPAIRED_CURE}")
    spare = sorted(set(partners).difference(*fits.values()))
    if spare and not (spare_partners or list_file or os.path.isfile(first)):
        raise InputError(f"nothing in {first} pairs with {some_names(spare)}; {_UNPAIRED_CURE}")
    return [(path, fits[path][0]) for path in chosen]


def by_stem(files: Iterable[Path]) -> dict[str, Path]:
    """Index files by stem, in any letter case. Two files with one stem are refused."""
    index: dict[str, Path] = {}
    for path in files:
        if (other := index.setdefault(name_key(path.stem), path)) != path:
            raise InputError(f"{other} and {path} have the same stem; rename or move one of them")
    return index


def _folder_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    try:
        visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
        files = [path for path in visible if path.suffix.lower() in suffixes and not path.is_dir()]
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed; check its permissions") from error
    if not files:
        raise InputError(f"{folder}: has no file to read; name the folder that holds them directly")
    return files


def _select(files: Sequence[Path], list_file: PathLike) -> list[Path]:
    """The files that the first column names, with or without folders, ending and extension."""
    exact = [name_key(path.stem) for path in files]
    stems = {stem.removesuffix(end): stem for end in shared_endings(exact)[::-1] for stem in exact}
    wanted = set()
    for number, row in read_table(list_file).items():
        cells = list(filter(None, row))
        # A comma may be part of a name, so the whole line is tried first.
        names = [_stem(name_key(name)) for name in (",".join(cells), ", ".join(cells), cells[0])]
        if known := [stems[name] for name in names if name in stems]:
            wanted.add(known[0])
        elif wanted or not re.fullmatch(r"(image|file|name|stem|path|id|[ _s])+", names[-1]):
            raise InputError(
                f"{list_file}, line {number}: no input is named {cells[0]!r}; "
                "correct or remove the line"
            )
    if not wanted:
        raise InputError(f"{list_file}: names no file; give one stem on each line")
    return [path for path in files if name_key(path.stem) in wanted]


def _stem(name: str) -> str:
    """Drop folders and a known extension. Other dots belong to the stem."""
    path = PureWindowsPath(name)
    return path.stem if path.suffix in IMAGE_OR_MAT_SUFFIXES else path.name


def some_names(paths: Sequence[Path]) -> str:
    """The first ten names, for a message."""
    rest = f" and {len(paths) - 10} more" if len(paths) > 10 else ""
    return ", ".join(path.name for path in paths[:10]) + rest
