"""The model of a module: its text, tree, definitions and tokens. Each is made on first use."""

import ast
import io
import tokenize
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from .nodes import Function, FunctionOrClass, Lines, parse_quietly
from .source import code_of, decode

Span = tuple[int, int]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class LogicalLine:
    """A simple statement, a decorator or a block's header. Equality ignores place and layout."""

    depth: int
    words: tuple[str, ...]
    lines: Lines = field(compare=False)
    span: Span = field(compare=False)
    is_docstring: bool


def _definitions(
    node: ast.AST, around: tuple[ast.AST, ...]
) -> Iterator[tuple[FunctionOrClass, tuple[ast.AST, ...]]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FunctionOrClass):
            yield child, around
        if not isinstance(child, ast.expr):
            yield from _definitions(child, (*around, child))


class ParsedModule:
    """Offsets count characters of `text`, which has plain newlines and no byte-order mark."""

    def __init__(self, source: str | bytes) -> None:
        self.text = code_of(source if isinstance(source, str) else decode(source).text)
        self.tree = parse_quietly(self.text)
        self.lines = self.text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def definitions(self) -> dict[FunctionOrClass, tuple[ast.AST, ...]]:
        """Every function and class in source order, with the blocks around it, outermost first."""
        return dict(_definitions(self.tree, ()))

    def top_level_functions(self) -> Iterator[tuple[str | None, Function]]:
        """The functions that mutmut can mutate, each with the name of its class."""
        for node in self.tree.body:
            if isinstance(node, Function):
                yield None, node
            elif isinstance(node, ast.ClassDef):
                yield from ((node.name, each) for each in node.body if isinstance(each, Function))

    @cached_property
    def _tokens(self) -> list[tokenize.TokenInfo]:
        return list(tokenize.generate_tokens(io.StringIO(self.text).readline))

    def _token_span(self, first: tokenize.TokenInfo, last: tokenize.TokenInfo) -> Span:
        (line, column), (end_line, end_column) = first.start, last.end
        return self.starts[line - 1] + column, self.starts[end_line - 1] + end_column

    @cached_property
    def comments(self) -> dict[int, str]:
        """The comment of each line that has one."""
        return {t.start[0]: t.string for t in self._tokens if t.type == tokenize.COMMENT}

    @cached_property
    def bare(self) -> str:
        """The text with comments blanked, so that only punctuation and keywords separate nodes."""
        return "\n".join(
            line.removesuffix(self.comments.get(number, "")).ljust(len(line))
            for number, line in enumerate(self.lines, 1)
        )

    @cached_property
    def logical_lines(self) -> list[LogicalLine]:
        found, depth = [], 0
        pending: list[tokenize.TokenInfo] = []
        for token in self._tokens:
            if token.type in (tokenize.INDENT, tokenize.DEDENT):
                depth += 1 if token.type == tokenize.INDENT else -1
            elif token.type == tokenize.NEWLINE and pending:
                words, first, last = tuple(t.string for t in pending), pending[0], pending[-1]
                lines, span = (first.start[0], last.end[0]), self._token_span(first, last)
                is_docstring = all(each.type == tokenize.STRING for each in pending)
                found.append(LogicalLine(depth, words, lines, span, is_docstring))
                pending = []
            elif token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE):
                pending.append(token)
        return found

    @cached_property
    def _strings(self) -> list[Span]:
        return [self._token_span(t, t) for t in self._tokens if t.type == tokenize.STRING]

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {c: p for p in ast.walk(self.tree) for c in ast.iter_child_nodes(p)}

    @cached_property
    def _places(self) -> dict[ast.AST, tuple[list[ast.stmt], int]]:
        return {
            statement: (block, index)
            for parent in set(self._parents.values())
            for part in ("body", "orelse", "finalbody")
            if isinstance(block := getattr(parent, part, None), list)
            for index, statement in enumerate(block)
        }

    def parent(self, node: ast.AST) -> Any:
        return self._parents.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node := self.parent(node):
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        """The nearest function around a node, or else the module."""
        return next((n for n in self.ancestors(node) if isinstance(n, Function)), self.tree)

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
        """A node's offsets, without any brackets that only group it."""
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
