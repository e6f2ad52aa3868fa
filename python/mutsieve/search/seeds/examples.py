"""Reads arguments that a model or a docstring wrote. They are parsed, never evaluated."""

import ast
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...channel import Message
from ..values.source import to_source

_LONGEST_LITERAL = 20_000
_UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
_CODE = re.compile(r"""[][(){}'"]|^\.\.\.$""")
_JSON_NAMES = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Example:
    """`expected` is normal, edge_case or error."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    expected: str = "normal"


class _SpecialValues(ast.NodeTransformer):
    """Infinity and NaN have no literal, and models often write JSON's `true` and `null`."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=str(text))]):
                return ast.Constant(float(text))
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_JSON_NAMES[node.id]) if node.id in _JSON_NAMES else node


def _value(node: ast.expr) -> Any:
    value = ast.literal_eval(_SpecialValues().visit(node))
    to_source(value)  # Refuses `...`, the one literal that is no argument.
    return value


def parse_literal(text: str) -> Any:
    """Raises ValueError for anything but a literal."""
    if len(text) > _LONGEST_LITERAL:
        raise ValueError("the literal is too long")
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except _UNREADABLE as error:
        raise ValueError("it is not a literal") from error


def _proposed_value(text: str) -> Any:
    """Small models leave the quotes off a string. What has brackets or quotes was meant as code."""
    try:
        return parse_literal(text)
    except ValueError:
        if _CODE.search(text) or len(text) > _LONGEST_LITERAL:
            raise
        return text


def proposed_example(proposal: Message) -> Example | None:
    try:
        args = tuple(map(_proposed_value, proposal["args"]))
        kwargs = {each["name"]: _proposed_value(each["value"]) for each in proposal["kwargs"]}
    except ValueError:
        return None
    is_named_well = all(name.isidentifier() and not keyword.iskeyword(name) for name in kwargs)
    return Example(args, kwargs, proposal["expected"]) if is_named_well else None


def documented_examples(name: str, docstring: str) -> Iterator[Example]:
    """The calls of `name` with literal arguments in the docstring's `>>>` lines."""
    for line in re.findall(r"^\s*>>> (.*)", docstring, re.MULTILINE):
        try:
            for node in ast.walk(ast.parse(line)):
                if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == name:
                    kwargs = {each.arg: _value(each.value) for each in node.keywords if each.arg}
                    yield Example(tuple(map(_value, node.args)), kwargs)
        except _UNREADABLE:
            continue
