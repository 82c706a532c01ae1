"""Mutants: the source with one operator, number or function name changed, inside a function."""

import ast
import copy
import inspect
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import CodeType

OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
OPPOSITES = [
    ("min", "max"),
    ("minimum", "maximum"),
    ("argmin", "argmax"),
    ("any", "all"),
    ("floor", "ceil"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("sum", "mean"),
]
NAMES = dict(OPPOSITES) | {b: a for a, b in OPPOSITES}


def changed(node):
    """The node with one thing changed, or None if there is no rule for it."""
    match new := copy.copy(node):
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            new.op = OPERATORS[type(op)]()
        case ast.Compare(ops=[op, *others]):
            new.ops = [OPERATORS[type(op)](), *others]
        case ast.UnaryOp(operand=operand):
            new = operand
        case ast.IfExp(body=body, orelse=orelse):
            new.body, new.orelse = orelse, body
        case ast.Constant(value=bool(value)):
            new.value = not value
        case ast.Constant(value=int(value) | float(value)):
            new.value = value + 1
        case ast.Name(id=name) if name in NAMES:
            new.id = NAMES[name]
        case ast.Attribute(attr=name) if name in NAMES:
            new.attr = NAMES[name]
        case _:
            return None
    return new


def places(node):
    """The nodes below this one, but for error messages and type annotations, which do no work."""
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "exc"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield child
                    yield from places(child)


def functions(module):
    """Each function and method of a parsed module, with its qualified name."""
    for node in module.body:
        prefix, members = (
            (f"{node.name}.", node.body) if type(node) is ast.ClassDef else ("", [node])
        )
        yield from ((prefix + f.name, f) for f in members if isinstance(f, ast.FunctionDef))


@dataclass
class Mutant:
    path: Path
    function: str
    module: ast.Module
    node: ast.AST

    def __str__(self):
        file, node = f"{self.path.parent.name}/{self.path.name}", self.node
        change = f"{ast.unparse(node)}  ->  {ast.unparse(changed(node))}"
        return f"{file}:{node.lineno}:{node.col_offset + 1} {self.function}: {change}"

    def install(self):
        """Replace the function's code in this process, for all who have already imported it."""
        new = changed(self.node)
        self.node.__class__, self.node.__dict__ = type(new), vars(new)
        codes = [compile(self.module, self.path, "exec")]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        (mutated,) = (code for code in codes if code.co_qualname == self.function)
        inspect.unwrap(self._attribute()).__code__ = mutated

    def _attribute(self):
        """The plain function, from under `property`, `cached_property` or `classmethod`."""
        found = import_module(f"refimpl.{self.path.parent.name}.{self.path.stem}")
        for name in self.function.split("."):
            found = vars(found)[name]
        return getattr(found, "fget", None) or getattr(found, "func", found)


def mutants_of(path):
    module = ast.parse(path.read_text("utf-8"))
    return [
        Mutant(path, name, module, node)
        for name, function in functions(module)
        for node in places(ast.Module(function.body, []))
        if changed(node)
    ]
