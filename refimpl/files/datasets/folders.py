"""Find the files that the user means, and pair them by stem, never by listing order."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PureWindowsPath

from refimpl.errors import InputError
from refimpl.files.reading import PathLike
from refimpl.files.tables import read_table

# HEIC and AVIF cannot be read. They are listed so that they get a message and are not skipped.
IMAGE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".heic", ".heif", ".avif"}
)
IMAGE_OR_MAT_SUFFIXES = IMAGE_SUFFIXES | {".mat"}

_MASK_ENDING = re.compile(r"[-_. ](gt|masks?|labels?|l|seg|segmentation|truth|annotation)$")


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
    files = sorted(found.values(), key=lambda path: (_key(path.stem), path))
    return files if list_file is None else _select(files, list_file)


def pair_files(
    first: PathLike,
    second: PathLike,
    list_file: PathLike | None = None,
    suffixes: Collection[str] = IMAGE_SUFFIXES,
    spare_partners: bool = False,
) -> list[tuple[Path, Path]]:
    """Pair images with masks (or predictions with truth), each a folder or a single file.

    A partner has the same stem, perhaps with an ending such as `_GT`. Files left without one are
    refused, unless they are in `second` and `spare_partners` or a list file allows it.
    """
    for given in first, second:
        if not os.path.exists(given):
            raise InputError(f"{given}: no such file or folder; check the path")
    if os.path.isfile(first) and os.path.isfile(second):
        return [(Path(first), Path(second))]
    files = _without_previews(list_files([first], list_file, suffixes))
    partners = _without_previews(list_files([second], None, suffixes))
    if os.path.samefile(first, second) and not spare_partners:
        partners = [path for path in partners if _MASK_ENDING.search(_key(path.stem))]
        files = sorted(set(files) - set(partners), key=lambda path: _key(path.stem))
    found = _find_partners(by_stem(files), partners)
    if alone := [path for path in files if path not in found]:
        raise InputError(
            f"nothing in {second} pairs with {_some(alone)}; "
            "give each a partner with the same stem, or choose files with --list"
        )
    spare = sorted(set(partners) - set(found.values()))
    if spare and not (spare_partners or list_file or os.path.isfile(first)):
        raise InputError(
            f"nothing in {first} pairs with {_some(spare)}; "
            "give each a partner with the same stem, or choose files with --list"
        )
    return [(path, found[path]) for path in files]


def by_stem(files: Iterable[Path]) -> dict[str, Path]:
    """Index files by stem, in any letter case. Two files with one stem are refused."""
    index: dict[str, Path] = {}
    for path in files:
        if (other := index.setdefault(_key(path.stem), path)) != path:
            raise InputError(f"{other} and {path} have the same stem; rename or move one of them")
    return index


def _key(name: str) -> str:
    """One spelling for every letter case, and for accents as macOS and others store them."""
    return unicodedata.normalize("NFC", name).casefold()


def _folder_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    try:
        visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
        files = [path for path in visible if path.suffix.lower() in suffixes and not path.is_dir()]
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed; check its permissions") from error
    if not files:
        raise InputError(f"{folder}: has no file to read; name the folder that holds them directly")
    return files


def _without_previews(files: Sequence[Path]) -> list[Path]:
    """A picture beside a `.mat` of the same stem, as `refimpl regions` writes, only shows it."""
    mats = {path.stem for path in files if path.suffix.lower() == ".mat"}
    return [path for path in files if path.stem not in mats or path.suffix.lower() == ".mat"]


def _find_partners(files: dict[str, Path], candidates: Iterable[Path]) -> dict[Path, Path]:
    found: dict[Path, Path] = {}
    for candidate in candidates:
        stem = _key(candidate.stem)
        bare = _MASK_ENDING.sub("", stem)
        owner = files.get(stem) or files.get(bare) or files.get(_stem(bare))
        if owner and (other := found.setdefault(owner, candidate)) != candidate:
            raise InputError(f"{other} and {candidate} both pair with {owner}; move one of them")
    return found


def _select(files: Sequence[Path], list_file: PathLike) -> list[Path]:
    """The files that the first column names, with or without folders and an extension."""
    exact = [_key(path.stem) for path in files]
    stems = {_MASK_ENDING.sub("", stem): stem for stem in exact} | {stem: stem for stem in exact}
    wanted = set()
    for number, row in read_table(list_file).items():
        cells = list(filter(None, row))
        # A comma may be part of a name, so the whole line is tried first.
        names = [_stem(_key(name)) for name in (",".join(cells), ", ".join(cells), cells[0])]
        if known := [stems[name] for name in names if name in stems]:
            wanted.add(known[0])
        elif wanted or not re.fullmatch(r"(image|file|name|stem|path|id|[ _s])+", names[-1]):
            raise InputError(
                f"{list_file}, line {number}: no input is named {cells[0]!r}; "
                "correct or remove the line"
            )
    if not wanted:
        raise InputError(f"{list_file}: names no file; give one stem on each line")
    return [path for path in files if _key(path.stem) in wanted]


def _stem(name: str) -> str:
    """Drop folders and a known extension. Other dots belong to the stem."""
    path = PureWindowsPath(name)
    return path.stem if path.suffix in IMAGE_OR_MAT_SUFFIXES else path.name


def _some(paths: Sequence[Path]) -> str:
    rest = f" and {len(paths) - 10} more" if len(paths) > 10 else ""
    return ", ".join(path.name for path in paths[:10]) + rest
