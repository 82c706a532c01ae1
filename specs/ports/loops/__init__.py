"""The three papers in plain loops: a port that is slow, and easy to hold beside the page.

    refimpl check --module specs.ports.loops --small

It imports nothing from refimpl, so the tests use it as an independent witness. NumPy only stores
the numbers. A pixel p is a pair (row, column), and `np.ndindex(H, W)` runs over all of them.
"""

# ruff: noqa: F403

from .features import *
from .forest import *
from .printed import *
from .rf2 import *
from .scrf import *
from .structured import *
from .swcut import *
from .tree import *
