"""A module's text beside its tree, and the edits that operators make to that text."""

import ast
import io
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from ..outline import parse_quietly

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SEPARATOR = re.compile(r",|\band\b|\bor\b")
Span = tuple[int, int]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def name_of(node: ast.AST) -> str:
    """The last name of `a`, `a.b`, `a.b()` or `a.b[c]`. Empty for anything else."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return name_of(inner)
    return ""


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all below it, without the functions that it defines."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        children = ast.iter_child_nodes(node)
        pending += (each for each in children if not isinstance(each, (*FUNCTIONS, ast.Lambda)))


@lru_cache(maxsize=64)
def yield_count(function: ast.AST) -> int:
    return sum(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(function))


class Code:
    """Offsets count characters of `text`, which has plain newlines and no byte-order mark."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = parse_quietly(text)
        self.lines = text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._parents = {c: p for p in ast.walk(self.tree) for c in ast.iter_child_nodes(p)}
        self._places = {
            statement: (block, index)
            for parent in set(self._parents.values())
            for field in ("body", "orelse", "finalbody")
            if isinstance(block := getattr(parent, field, None), list)
            for index, statement in enumerate(block)
        }
        self._strings: list[Span] = []
        self.logical_lines: list[Span] = []
        """From the first token of each to its last, without a comment that follows."""
        opened: Span | None = None
        uncommented = list(self.lines)
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            (line, column), (end_line, end_column) = token.start, token.end
            if token.type == tokenize.COMMENT:
                uncommented[line - 1] = self.lines[line - 1][:column].ljust(end_column)
            elif token.type == tokenize.NEWLINE and opened:
                self.logical_lines.append(opened)
                opened = None
            elif token.string.strip():
                span = self.starts[line - 1] + column, self.starts[end_line - 1] + end_column
                opened = (opened or span)[0], span[1]
                if token.type == tokenize.STRING:
                    self._strings.append(span)
        # With comments blanked, what lies between two nodes is only punctuation and keywords.
        self.bare = "\n".join(uncommented)

    def parent(self, node: ast.AST) -> Any:
        return self._parents.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node := self.parent(node):
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        """The nearest function around a node, or else the module."""
        return next((n for n in self.ancestors(node) if isinstance(n, FUNCTIONS)), self.tree)

    def siblings(self, statement: ast.AST) -> list[ast.stmt]:
        """The block that holds a statement."""
        return self._places[statement][0]

    def index(self, statement: ast.AST) -> int:
        """A statement's place in its block."""
        return self._places[statement][1]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def _offset(self, line: int, utf8_column: int) -> int:
        text = self.lines[line - 1]
        column = utf8_column if text.isascii() else len(text.encode()[:utf8_column].decode())
        return self.starts[line - 1] + column

    def span(self, node: Any) -> Span:
        """It leaves out the brackets that only group."""
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def source(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def atom(self, node: ast.expr) -> str:
        """An expression's source, in brackets if an operator beside it could split it."""
        source = self.source(node)
        whole = ast.Name | ast.Attribute | ast.Call | ast.Subscript | ast.List | ast.Dict
        is_safe = isinstance(node, whole | ast.Constant) and "\n" not in source
        return source if is_safe else f"({source})"

    def string_pieces(self, node: ast.AST) -> list[Span]:
        """The literals that Python joins into this string."""
        start, end = self.span(node)
        return self._strings[
            bisect_right(self._strings, (start, 0)) : bisect_right(self._strings, (end, 0))
        ]

    def replace(self, node: ast.AST, text: str) -> Edit:
        return Edit(*self.span(node), text)

    def edited(self, span: Span, edit: Edit) -> str:
        """The text of a span that holds the edit, with the edit made."""
        return self.text[span[0] : edit.start] + edit.text + self.text[edit.end : span[1]]

    def _widened(self, span: Span, brackets: int) -> Span:
        start, end = span
        for _ in range(brackets):
            start, end = self.bare.rindex("(", 0, start), self.bare.index(")", end) + 1
        return start, end

    def remove(self, items: Sequence[Span], index: int) -> Edit:
        """Removes one of some items that commas, `and` or `or` separate, with its separator."""
        start, end = items[index]
        if index + 1 < len(items):
            gap = self.bare[end : items[index + 1][0]]
            before, after = _SEPARATOR.split(gap, maxsplit=1)
            start = self._widened((start, end), before.count(")"))[0]
            end = self._widened(items[index + 1], after.count("("))[0]
        elif index > 0:
            gap = self.bare[items[index - 1][1] : start]
            before, after = _SEPARATOR.split(gap, maxsplit=1)
            own, end = self._widened((start, end), after.count("("))
            start = self._widened(items[index - 1], before.count(")"))[1]
            if lines := self._own_lines(own, end):
                return lines
        elif comma := re.compile(r"\s*,").match(self.bare, end):
            end = comma.end()
        return Edit(start, end, "")

    def _own_lines(self, start: int, end: int) -> Edit | None:
        """Removes the lines of an item that has them to itself, with its comma."""
        first, after = self.starts[self.line_of(start) - 1], self.starts[self.line_of(end)]
        is_alone = not self.bare[first:start].strip() and self.bare[end:after].strip() == ","
        return Edit(first, after, "") if is_alone else None

    def remove_node(self, nodes: Sequence[ast.AST], node: ast.AST) -> Edit:
        spans = sorted(map(self.span, nodes))
        return self.remove(spans, spans.index(self.span(node)))
