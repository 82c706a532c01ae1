"""The example ports, and copies of the Python one with a bug planted."""

from pathlib import Path
from types import ModuleType

PORTS = Path(__file__).parents[2] / "specs" / "ports"
SOURCE = (PORTS / "float32_port.py").read_text(encoding="utf-8")


def float32_port(right=None, wrong=None):
    assert right is None or SOURCE.count(right) == 1
    port = ModuleType("float32_port")
    exec(SOURCE.replace(right, wrong) if right else SOURCE, vars(port))
    return port
