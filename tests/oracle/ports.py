"""The example ports, and copies of them with a fault planted."""

import subprocess
from pathlib import Path
from types import ModuleType

from refimpl.oracle.starter import cpp

PORTS = Path(__file__).parents[2] / "specs" / "ports"
SOURCE = (PORTS / "float32_port.py").read_text(encoding="utf-8")
CPP_SOURCE = (PORTS / "vectorised_port.cpp").read_text(encoding="utf-8")
COMPILED = compile(SOURCE, "float32_port.py", "exec")


def edited(source, right, wrong):
    assert source.count(right) == 1, right
    return source.replace(right, wrong)


def float32_port(right=None, wrong=None):
    port = ModuleType("float32_port")
    exec(edited(SOURCE, right, wrong) if right else COMPILED, vars(port))
    return port


def float64_port():
    # Not np.float64 itself: on older NumPy it turns an array of one element into a number.
    wide = "f32 = lambda x: np.asarray(x, float)[()]; f32.dtype = np.dtype(float)"
    return float32_port("f32 = np.float32", wide)


def built(folder, source, *flags):
    """The command of a C++ port, compiled beside the starter's header."""
    (folder / "protocol.hpp").write_text(cpp.files()["protocol.hpp"], encoding="utf-8")
    (folder / "port.cpp").write_text(source, encoding="utf-8")
    subprocess.run(["g++", "-std=c++17", *flags, "port.cpp", "-o", "port"], cwd=folder, check=True)
    return [str(folder / "port")]
