"""Names for arrays in signatures. They tell the reader the kind; docstrings give the shape."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = Array
Counts: TypeAlias = Array
Floats: TypeAlias = Array
Ints: TypeAlias = Array
Shape: TypeAlias = tuple[int, ...]
