"""Pair names that differ by an ending, as `21_training` and `21_manual1` do.

An ending starts at a separator, or at a letter after a digit. Each folder may have its own.
"""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

_BREAK = re.compile(r"(?<=.)[-_. ]|(?<=\d)(?=[^\W\d])")
_NUMBERING = re.compile(r"[-_. ]\d+(?![^\W_])")  # as in `img_2`, which is another image than `img`


def name_key(name: str) -> str:
    """One spelling for every letter case, and for accents as macOS and others store them."""
    return unicodedata.normalize("NFC", name).casefold()


def shared_endings(stems: Sequence[str]) -> list[str]:
    """The endings that all of the stems have, from the empty one to the longest.

    >>> shared_endings(["a_1_gtfine_ids", "b_1_gtfine_ids"])
    ['', '_ids', '_gtfine_ids']
    """
    endings = [end for stem in stems[:1] for _, end in _splits(stem) if not _NUMBERING.match(end)]
    return [end for end in endings if all(s.endswith(end) and s != end for s in stems)] or [""]


def find_partners(files: Sequence[Path], partners: Sequence[Path]) -> dict[Path, list[Path]]:
    """The partners that fit each file, after dropping as little of its stem as pairs the most."""
    endings = shared_endings([name_key(path.stem) for path in files])
    tries = (_fits(files, ending, partners) for ending in endings)
    return max(tries, key=lambda fits: sum(map(bool, fits.values())))


def split_shared_folder(
    files: Sequence[Path], masks: Sequence[Path] | None
) -> tuple[list[Path], list[Path]]:
    """The images and the masks of one folder. A mask's stem is an image's, with an ending."""
    stems = {name_key(path.stem) for path in files}
    owners = {}
    for path in files:
        bases = (base for base, ending in _splits(name_key(path.stem)) if ending and base in stems)
        owners[path] = next(bases, None)
    owning = set(owners.values())
    extras = [path for path in files if owners[path] and name_key(path.stem) not in owning]
    masks = extras if masks is None else masks
    others = {*extras, *masks}
    return [path for path in files if path not in others], list(masks)


def pattern_for(partner: Path, path: Path) -> str:
    """A pattern for the files that are named as `partner` is, beside files like `path`."""
    shared = len(os.path.commonprefix([path.stem.lower(), partner.stem.lower()]))
    start = next(len(base) for base, _ in [*_splits(partner.stem), ("", "")] if len(base) <= shared)
    return "*" + partner.name[start:]


def _splits(stem: str) -> list[tuple[str, str]]:
    """Each way to cut a stem into a base and an ending, from the longest base."""
    cuts = [len(stem), *reversed([found.start() for found in _BREAK.finditer(stem)])]
    return [(stem[:cut], stem[cut:]) for cut in cuts]


def _fits(files: Sequence[Path], dropped: str, partners: Sequence[Path]) -> dict[Path, list[Path]]:
    bases = {path: name_key(path.stem).removesuffix(dropped) for path in files}
    known = set(bases.values())
    splits = {path: _splits(name_key(path.stem)) for path in partners}
    uses = Counter(ending for each in splits.values() for _, ending in each)
    owned = {}
    for path, each in splits.items():
        for base, ending in each:
            is_shared = uses[ending] == len(partners) and not dropped
            if base in known and (is_shared or not _NUMBERING.match(ending)):
                owned[path] = base, ending
                break
    found: dict[str, list[Path]] = {}
    for path, (base, ending) in owned.items():
        # Among files that belong to other images, an ending that only one has is part of its name.
        if not ending or uses[ending] > 1 or len(owned) == len(partners):
            found.setdefault(base, []).append(path)
    return {path: found.get(base, []) for path, base in bases.items()}
