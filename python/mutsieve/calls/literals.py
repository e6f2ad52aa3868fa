"""Reads back the single values that `source.py` writes."""

import ast
import re
from typing import Any

_LONGEST_REPEAT = 100_000
_STANDARD_MAKER = re.compile(
    r"(datetime|decimal|fractions|pathlib|uuid)\.\w+|complex|range|bytearray"
)


def scalar(node: ast.AST) -> Any:
    """The number, string, bytes, bool or None that a node spells. Otherwise the node itself."""
    match node:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
            return -number
        case ast.Call(ast.Name("float"), [ast.Constant("nan" | "inf" | "-inf" as text)]):
            return float(text)
        case ast.BinOp(ast.Constant(str() | bytes() as unit), ast.Mult(), ast.Constant(int(count))):
            return unit * count if count <= _LONGEST_REPEAT else node
    return node


def is_standard_value(node: ast.AST) -> bool:
    """Whether a call only spells one value of the standard library, such as a date."""
    return isinstance(node, ast.Call) and bool(_STANDARD_MAKER.fullmatch(ast.unparse(node.func)))
