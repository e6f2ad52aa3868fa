"""Edits that remove one item of a list, a call or a condition, and keep the rest as written."""

import ast
import re
from collections.abc import Sequence

from ..syntax.module import Edit, ParsedModule, Span

_SEPARATOR = re.compile(r",|\band\b|\bor\b")


def _widened(code: ParsedModule, span: Span, brackets: int) -> Span:
    start, end = span
    for _ in range(brackets):
        start, end = code.bare.rindex("(", 0, start), code.bare.index(")", end) + 1
    return start, end


def remove(code: ParsedModule, items: Sequence[Span], index: int) -> Edit:
    """Removes one of some items that commas, `and` or `or` separate, with its separator."""
    start, end = items[index]
    if index + 1 < len(items):
        gap = code.bare[end : items[index + 1][0]]
        before, after = _SEPARATOR.split(gap, maxsplit=1)
        start = _widened(code, (start, end), before.count(")"))[0]
        end = _widened(code, items[index + 1], after.count("("))[0]
    elif index > 0:
        gap = code.bare[items[index - 1][1] : start]
        before, after = _SEPARATOR.split(gap, maxsplit=1)
        own, end = _widened(code, (start, end), after.count("("))
        start = _widened(code, items[index - 1], before.count(")"))[1]
        if lines := _own_lines(code, own, end):
            return lines
    elif comma := re.compile(r"\s*,").match(code.bare, end):
        end = comma.end()
    return Edit(start, end, "")


def _own_lines(code: ParsedModule, start: int, end: int) -> Edit | None:
    """Removes the lines of an item that has them to itself, with its comma."""
    first, after = code.starts[code.line_of(start) - 1], code.starts[code.line_of(end)]
    is_alone = not code.bare[first:start].strip() and code.bare[end:after].strip() == ","
    return Edit(first, after, "") if is_alone else None


def remove_node(code: ParsedModule, nodes: Sequence[ast.AST], node: ast.AST) -> Edit:
    spans = sorted(map(code.span, nodes))
    return remove(code, spans, spans.index(code.span(node)))
