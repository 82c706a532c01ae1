"""The starter in C++17."""

import textwrap
from importlib import resources

import numpy as np

from refimpl.oracle.formulas import CHAPTERS
from refimpl.oracle.operation import Operation, Type
from refimpl.oracle.operations import OPERATIONS
from refimpl.oracle.starter.stubs import ADVICE, LINE, WORKED_EXAMPLE, description

COMMANDS = ["g++ -std=c++17 -O3 -march=native port.cpp -o port", "refimpl check --command ./port"]
TYPES: dict[type, str] = {np.bool_: "Bool", np.int64: "Int", np.float64: "Real"}
HEAD = f"""A port of refimpl's operations. Build and check it with

    {COMMANDS[0]}
    {COMMANDS[1]}

Add `--only NAME` for one operation, and `--bench` to time it. Array<T> has `shape` and `data`;
Array<Real> a({{H, W}}) is all zeros, a(y, x) is one element, and a[i] the i-th of them all.
You may change any type: each argument is converted to its parameter's before the clock starts.
Standard output belongs to the protocol, so log to std::cerr.

{ADVICE}"""
PREAMBLE = """\
#include <algorithm>
#include <cmath>

#include "protocol.hpp"

using Real = float;  // or double; the type that you return sets the tolerance
constexpr bool BYTE_IMAGES = false;  // true, if routing takes only bytes and whole thresholds
"""
WORKED_BODY = """\
Array<Bool> right(response.shape);
for (Int i = 0; i < right.size(); i++) right[i] = response[i] >= threshold[i];
return right;"""


def files() -> dict[str, str]:
    parts = [_comment(HEAD), PREAMBLE]
    for chapter, names in CHAPTERS.items():
        parts += [_comment(f"Chapter: {chapter}"), *(_stub(OPERATIONS[name]) for name in names)]
    rows = "".join(f'      {{"{name}", {name}}},\n' for name in OPERATIONS)
    parts.append(f"int main() {{\n  return protocol::serve({{\n{rows}  }}, BYTE_IMAGES);\n}}\n")
    header = resources.files(__package__) / "protocol.hpp"
    return {"port.cpp": "\n".join(parts), "protocol.hpp": header.read_text("utf-8")}


def _stub(operation: Operation) -> str:
    parameters = [_parameter(name, kind) for name, kind in operation.parameters.items()]
    opening = f"{_spelled(Type.parse(operation.gives))} {operation.name}("
    signature = f"{opening}{', '.join(parameters)})"
    if len(signature) > LINE:
        signature = opening + ",".join(f"\n    {each}" for each in parameters) + ")"
    body = WORKED_BODY if operation.name == WORKED_EXAMPLE else "throw Unwritten();"
    return f"{_comment(description(operation))}{signature} {{\n{textwrap.indent(body, '  ')}\n}}\n"


def _parameter(name: str, kind: Type) -> str:
    return f"const {_spelled(kind)}& {name}" if kind.axes else f"{_spelled(kind)} {name}"


def _spelled(kind: Type) -> str:
    return f"Array<{TYPES[kind.dtype]}>" if kind.axes else TYPES[kind.dtype]


def _comment(text: str) -> str:
    return "".join(f"// {line}".rstrip() + "\n" for line in text.split("\n"))
