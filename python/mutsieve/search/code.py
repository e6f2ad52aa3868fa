"""Small operations on Python source. Programs are kept as source, so any can become a test."""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

_LONGEST_REPEAT = 100_000
_STANDARD_MAKER = re.compile(
    r"(datetime|decimal|fractions|pathlib|uuid)\.\w+|complex|range|bytearray"
)
_PROSE = re.compile(r"[A-Za-z]{2}[,:.]? [A-Za-z]{2}")


def parse(source: str) -> ast.stmt:
    return ast.parse(source).body[0]


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


@lru_cache(maxsize=20_000)
def mentions(source: str) -> tuple[str, ...]:
    """The names in some source, once for each use."""
    return tuple(node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))


class _Substitution(ast.NodeTransformer):
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return expression(self._sources[node.id]) if node.id in self._sources else node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        """`f"/{'a'}/{b}"` is written `f"/a/{b}"`."""
        node.value = self.visit(node.value)
        if isinstance(node.format_spec, ast.JoinedStr):
            self.generic_visit(node.format_spec)
        if isinstance(node.value, ast.Constant) and node.conversion < 0 and not node.format_spec:
            return ast.Constant(format(node.value.value))
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        parts = [self.visit(each) for each in node.values]
        if all(isinstance(each, ast.Constant) for each in parts):
            return ast.Constant("".join(each.value for each in parts))
        return ast.JoinedStr(parts)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """`f(*(1, 2))` is written `f(1, 2)`."""
        self.generic_visit(node)
        spread: list[ast.expr] = []
        for each in node.args:
            held = each.value if isinstance(each, ast.Starred) else None
            spread += held.elts if isinstance(held, ast.Tuple | ast.List) else [each]
        node.args = spread
        return node


def substituted(source: str, sources: Mapping[str, str]) -> str:
    """`source` with expressions in the place of some names."""
    if not any(name in sources for name in mentions(source)):
        return source
    return ast.unparse(_Substitution(sources).visit(ast.parse(source)))


class _Replacement(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self._new if node is self._old else self.generic_visit(node)


def with_node(tree: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    """Changes `tree`, and returns it."""
    return _Replacement(old, new).visit(tree)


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


def is_prose(text: str) -> bool:
    return _PROSE.search(text) is not None


def snake(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return re.sub(r"[^a-z\d]+", "_", spaced.lower()).strip("_")
