"""Write files whole or not at all, and never over something that the user wants."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from refimpl.errors import InputError, setting
from refimpl.files.reading import PathLike


class OutputExistsError(InputError):
    """An output would replace a file, and that was not asked for."""


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only when the block ends without an error."""
    with drafted(path, overwrite=True) as draft, open(draft, "x+b") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def drafted(path: PathLike, overwrite: bool) -> Iterator[Path]:
    """A hidden name to write to, which becomes `path` when the block ends. Folders are made."""
    _check_writable(Path(path))
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if not overwrite:
            _claim(path, target)
        elif target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}); choose another place"
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def check_outputs(
    outputs: Iterable[PathLike], inputs: Iterable[PathLike] = (), overwrite: bool = False
) -> None:
    """Refuse, before any work is done, outputs that would lose data or cannot be written."""
    protected = {_identity(path) for path in inputs if os.path.exists(path)}
    planned = set()
    for output in map(Path, outputs):
        _check_writable(output)
        if (name := os.path.abspath(output).casefold()) in planned:
            raise InputError(f"{output}: two inputs would both write it; rename one of them")
        planned.add(name)
        if output.exists() and _identity(output) in protected:
            raise InputError(f"{output}: is also an input; choose another place for the output")
        if output.exists() and not overwrite:
            raise OutputExistsError(
                f"{output}: already exists; pass {setting('overwrite', True)} to replace it"
            )


def _identity(path: PathLike) -> tuple[int, int]:
    """The same for every name of one file, links included."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _check_writable(path: Path) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path}: is a folder or a device; give the name of a file to write")
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"{path}: {folder} is not a folder that can be written; choose another")


def _claim(path: PathLike, target: Path) -> None:
    """Only one process can create a file, so of two runs that race for a name, one is refused."""
    try:
        target.touch(exist_ok=False)
    except FileExistsError:
        raise InputError(
            f"{path}: was written by something else during this run; choose another name, or "
            f"pass {setting('overwrite', True)}"
        ) from None
