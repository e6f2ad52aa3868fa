"""Tells edits apart by the syntax tree that they give, so that none repeats another."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ..syntax.module import Edit, ParsedModule, Span
from ..syntax.nodes import parse_quietly

_LONG = 200
# Expressions that may not parse alone, even in brackets.
_NOT_WHOLE = (ast.Starred, ast.Slice, ast.Tuple)
# By how a logical line begins: the text before and after it that lets it parse alone.
_SURROUNDINGS = [
    (re.compile("@"), "", "\ndef _(): pass"),
    (re.compile(r"(elif|else)\b"), "if _: pass\n", ""),
    (re.compile(r"(except|finally)\b"), "try: pass\n", ""),
    (re.compile(r"try\b"), "", "\nfinally: pass"),
    (re.compile(r"match\b.*:$", re.DOTALL), "", "\n case _: pass"),
    (re.compile(r"case\b"), "match _:\n ", ""),
    (re.compile(""), "", ""),
]


def _tree_of(line: str) -> str | None:
    for opening, before, after in _SURROUNDINGS:
        if opening.match(line):
            needs_body = line.endswith(":") and not line.startswith("match")
            try:
                return ast.dump(parse_quietly(before + line + " pass" * needs_body + after))
            except (SyntaxError, ValueError):
                continue  # `case` can be a name too.
    return None


def _short_expressions(code: ParsedModule) -> Iterator[Span]:
    """The largest expressions that are short, in those that are not."""
    pending: list[tuple[ast.AST, bool]] = [(code.tree, False)]
    while pending:
        node, is_in_long = pending.pop()
        if isinstance(node, ast.expr) and not isinstance(node, _NOT_WHOLE):
            start, end = code.span(node)
            if end - start <= _LONG:
                yield from [(start, end)] if is_in_long else []
                continue
            is_in_long = True
        if not isinstance(node, ast.JoinedStr):
            pending += ((child, is_in_long) for child in ast.iter_child_nodes(node))


def _around(spans: list[Span], edit: Edit) -> Span | None:
    index = bisect_right(spans, edit.start, key=lambda span: span[0]) - 1
    return spans[index] if index >= 0 and edit.end <= spans[index][1] else None


class Effects:
    """Parses only the logical line around an edit, or a part of a long one.

    So the cost of an edit follows neither its function's length nor its table's.
    """

    def __init__(self, code: ParsedModule, existing: Iterable[Edit]) -> None:
        self._code = code
        self._lines = [line.span for line in code.logical_lines]
        self._parts = sorted(_short_expressions(code))
        self._seen: dict[Span, set[str | None]] = {}
        self._unparsed: dict[Span, list[Edit]] = {}
        for edit in existing:
            if span := self._span_of(edit):
                self._unparsed.setdefault(span, []).append(edit)

    def _span_of(self, edit: Edit) -> Span | None:
        return _around(self._parts, edit) or _around(self._lines, edit)

    def _tree(self, span: Span, edit: Edit) -> str | None:
        text = self._code.edited(span, edit)
        return _tree_of(f"({text})" if _around(self._parts, Edit(*span, "")) else text)

    def is_new(self, edit: Edit) -> bool:
        """Whether an edit parses, and differs from the code and from each earlier edit."""
        span = self._span_of(edit)
        effect: str | None
        if span is None:  # The edit adds or removes whole lines.
            seen, effect = self._seen.setdefault((edit.start, edit.end), set()), edit.text
        else:
            if span not in self._seen:
                self._seen[span] = {None, self._tree(span, Edit(span[0], span[0], ""))}
            seen, rivals = self._seen[span], self._unparsed.get(span, [])
            seen.update(self._tree(span, each) for each in rivals if _meet(each, edit))
            self._unparsed[span] = [each for each in rivals if not _meet(each, edit)]
            effect = self._tree(span, edit)
        is_new = effect not in seen
        seen.add(effect)
        return is_new


def _meet(first: Edit, second: Edit) -> bool:
    return first.start <= second.end and second.start <= first.end
