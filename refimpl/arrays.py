"""Names for arrays in signatures, which tell the reader their kind, and records of arrays."""

from dataclasses import dataclass, fields
from typing import Any, TypeAlias, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = Array
Counts: TypeAlias = Array
Floats: TypeAlias = Array
Ints: TypeAlias = Array
Shape: TypeAlias = tuple[int, ...]

Record = TypeVar("Record")


@dataclass_transform(eq_default=False)
def record(cls: type[Record]) -> type[Record]:
    """A frozen dataclass that may hold large arrays: it prints their shapes, and equals itself.

    >>> @record
    ... class Table:
    ...     counts: Counts
    ...     names: list[str]
    >>> Table(np.zeros((500, 3), np.uint8), ["a", "b"])
    Table(counts=<uint8 (500, 3)>, names=<2 of str>)
    """
    cls.__repr__ = _outline  # type: ignore[method-assign]
    cls.__setstate__ = _set_aligned  # type: ignore[attr-defined]
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def _set_aligned(instance: Any, state: dict[str, Any]) -> None:
    """Unpickle. Dask may deliver an array at an odd address, which `take` would copy every time."""
    for name, value in state.items():
        is_array = isinstance(value, np.ndarray)
        vars(instance)[name] = np.require(value, requirements="A") if is_array else value


def _outline(instance: Any) -> str:
    parts = (f"{field.name}={_brief(getattr(instance, field.name))}" for field in fields(instance))
    return f"{type(instance).__name__}({', '.join(parts)})"


def _brief(value: Any) -> str:
    if getattr(value, "shape", ()) and hasattr(value, "dtype"):
        return f"<{value.dtype} {value.shape}>"
    if isinstance(value, list) and value:
        return f"<{len(value)} of {type(value[0]).__name__}>"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_brief(item)}" for key, item in value.items()) + "}"
    return repr(value)
