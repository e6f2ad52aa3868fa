"""Tells edits apart by the syntax tree that they give, so that none repeats another."""

import ast
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable

from ..outline import parse_quietly
from .code import Code, Edit, Span

# What must stand around a logical line that begins so, for it to parse alone.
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


class Effects:
    """Parses only the logical line around an edit, so the cost does not follow the function's."""

    def __init__(self, code: Code, existing: Iterable[Edit]) -> None:
        self._code = code
        self._seen: dict[Span, set[Hashable]] = {}
        self._existing: dict[Span, list[Edit]] = {}
        for edit in existing:
            if line := self._line_of(edit):
                self._existing.setdefault(line, []).append(edit)

    def _line_of(self, edit: Edit) -> Span | None:
        lines = self._code.logical_lines
        index = bisect_right(lines, edit.start, key=lambda line: line[0]) - 1
        return lines[index] if index >= 0 and edit.end <= lines[index][1] else None

    def _tree(self, line: Span, edit: Edit) -> str | None:
        return _tree_of(self._code.edited(line, edit))

    def is_new(self, edit: Edit) -> bool:
        """Whether it parses, and differs from the code and from each edit that came before it."""
        line = self._line_of(edit)
        effect: str | None
        if line is None:  # It removes whole lines.
            seen, effect = self._seen.setdefault((edit.start, edit.end), set()), edit.text
        else:
            unchanged = self._tree(line, Edit(line[0], line[0], ""))
            seen = self._seen.setdefault(line, {None, unchanged})
            rivals = self._existing.get(line, [])
            seen.update(self._tree(line, each) for each in rivals if _meet(each, edit))
            effect = self._tree(line, edit)
        is_new = effect not in seen
        seen.add(effect)
        return is_new


def _meet(first: Edit, second: Edit) -> bool:
    return first.start <= second.end and second.start <= first.end
