"""Open a file for reading, so that every way of failing ends in one clear line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TypeAlias

from refimpl.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike, kind: str, cure: str) -> Iterator[BinaryIO]:
    """The open file. An error inside the block becomes an `InputError` that names the file."""
    if not os.path.isfile(path):
        cause = "is not a file" if os.path.exists(path) else "no such file"
        raise InputError(f"{path}: {cause}; give the path of {kind}")
    try:
        with open(path, "rb") as file:
            yield file
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except PermissionError as error:
        raise InputError(f"{path}: may not be read; check its permissions") from error
    except MemoryError as error:
        raise InputError(f"{path}: does not fit in memory; use a smaller file") from error
    except Exception as error:  # decoders meet damaged bytes with errors of every type
        raise InputError(f"{path}: is damaged, or is not {kind}; {cure}") from error
