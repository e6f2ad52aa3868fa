"""Turns a patch to a file's text into the smallest changed node of its syntax tree."""

import ast
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..syntax.nodes import first_line, parse_quietly
from ..syntax.source import Utf16, code_start
from .flow import uses_of
from .program import Codebase
from .syntax import NOT_LITERAL, call_of, is_looked_up, literal, parent
from .text import is_for_people, whole_text
from .uses import Use

_LINE_END = re.compile(r"\r\n|\r|\n")
# Operators and contexts are shared between nodes, and have no position of their own.
_POSITIONED = (
    *(ast.expr, ast.stmt, ast.keyword, ast.arguments, ast.arg, ast.comprehension),
    *(ast.excepthandler, ast.withitem, ast.match_case, ast.pattern),
)


@dataclass(frozen=True)
class Change:
    program: Codebase
    old: ast.AST
    """In the project's own tree, so it knows its parents."""
    new: ast.AST | None
    """None for an argument that is dropped."""
    before: str
    after: str
    """The whole function around the change, as source that compiles alone."""

    @cached_property
    def old_value(self) -> Any:
        return literal(self.old)

    @cached_property
    def new_value(self) -> Any:
        return literal(self.new)

    @cached_property
    def uses(self) -> frozenset[Use]:
        """Where the change can end up."""
        keeps_truth = self.is_rewording and bool(self.old_value) == bool(self.new_value)
        return uses_of(self.program, self.old, keeps_truth)

    @property
    def is_removal(self) -> bool:
        """The value is dropped, or replaced by None."""
        return self.new is None or self.new_value is None

    @property
    def is_deletion(self) -> bool:
        """A statement is replaced by `pass`."""
        return isinstance(self.new, ast.Pass)

    @property
    def lost_decorators(self) -> list[ast.expr]:
        old, new = (getattr(each, "decorator_list", []) for each in (self.old, self.new))
        return [each for each in old if not any(_equal(each, kept) for kept in new)]

    @property
    def is_rewording(self) -> bool:
        if isinstance(self.old, ast.JoinedStr) and isinstance(self.new, ast.JoinedStr):
            return _equal(_fields(self.old), _fields(self.new))
        return isinstance(self.old_value, str | bytes) and isinstance(self.new_value, str | bytes)

    @property
    def alters_prose(self) -> bool:
        """It alters a part of some text for people, which no code looks up or compares."""
        text = whole_text(self.old)
        is_inside = self.is_rewording or (text is not self.old and self.is_removal)
        is_key = self.is_rewording and self.old_value in self.program.keys
        return is_inside and is_for_people(text) and not (is_key or is_looked_up(text))

    @property
    def is_recasing(self) -> bool:
        old, new = self.old_value, self.new_value
        return self.is_rewording and old is not NOT_LITERAL and old.lower() == new.lower()

    @property
    def shifts_arguments(self) -> bool:
        """A dropped argument lets the next one take its place."""
        call = call_of(self.old)
        return self.new is None and call is not None and self.old in call.args[:-1]


def _equal(old: Any, new: Any) -> bool:
    if type(old) is not type(new):
        return False
    if isinstance(old, list):
        return len(old) == len(new) and all(map(_equal, old, new))
    if isinstance(old, ast.AST):
        return all(_equal(getattr(old, f, None), getattr(new, f, None)) for f in old._fields)
    return bool(old == new)


def _fields(text: ast.JoinedStr) -> list[ast.expr]:
    return [each for each in text.values if isinstance(each, ast.FormattedValue)]


def _dropped_argument(old: ast.Call, new: ast.Call) -> ast.expr | None:
    given: list[ast.expr | ast.keyword] = [*old.args, *old.keywords]
    left = [*new.args, *new.keywords]
    if len(given) != len(left) + 1 or not _equal(old.func, new.func):
        return None
    for index, argument in reversed(list(enumerate(given))):
        if _equal(given[:index] + given[index + 1 :], left):
            return argument.value if isinstance(argument, ast.keyword) else argument
    return None


def _differing_children(old: ast.AST, new: ast.AST) -> list[tuple[Any, Any]]:
    pairs: list[tuple[Any, Any]] = []
    for field in old._fields:
        was, now = getattr(old, field, None), getattr(new, field, None)
        is_aligned = isinstance(was, list) and isinstance(now, list) and len(was) == len(now)
        pairs += zip(was or [], now or [], strict=True) if is_aligned else [(was, now)]
    return [(was, now) for was, now in pairs if not _equal(was, now)]


def _narrow(old: ast.AST, new: ast.AST) -> tuple[ast.AST, ast.AST | None]:
    while type(old) is type(new):
        if isinstance(old, ast.Call) and isinstance(new, ast.Call):
            dropped = _dropped_argument(old, new)
            if dropped is not None:
                return dropped, None
        differing = _differing_children(old, new)
        if len(differing) != 1 or not all(isinstance(each, _POSITIONED) for each in differing[0]):
            break
        old, new = differing[0]
    return old, new


class PatchedFile:
    def __init__(self, program: Codebase, path: str, text: str) -> None:
        self._program = program
        self._module = program.modules[path]
        self._text = text
        self._starts = [
            code_start(text),
            *(m.end() for m in _LINE_END.finditer(text)),
        ]
        self._units = Utf16(text)

    def _enclosing_statement(self, first: int, last: int) -> ast.stmt | None:
        """The function, method or other outermost statement that has these lines to itself."""
        unit, body = None, self._module.body
        while True:
            found = [s for s in body if first_line(s) <= last and first <= (s.end_lineno or 0)]
            if len(found) != 1 or (unit and found[0].lineno == unit.lineno):
                return unit
            unit = found[0]
            body = unit.body if isinstance(unit, ast.ClassDef) else []

    def change(self, utf16_start: int, utf16_end: int, replacement: str) -> Change:
        start, end = self._units.index(utf16_start), self._units.index(utf16_end)
        unit = self._enclosing_statement(
            bisect_right(self._starts, start), bisect_right(self._starts, end)
        )
        ends = [*self._starts, len(self._text)]
        low = ends[first_line(unit) - 1 if unit else 0]
        high = ends[(unit.end_lineno or 0) if unit else -1]
        is_indented = isinstance(parent(unit), ast.ClassDef)
        head = ("class _:\n" if is_indented else "") + self._text[low:start]
        tail = self._text[end:high]
        after = head + replacement + tail
        mutated = parse_quietly(after)
        top = mutated.body[0] if unit and len(mutated.body) == 1 else mutated
        root = top.body[0] if is_indented and isinstance(top, ast.ClassDef) else top
        old, new = _narrow(unit or self._module, root)
        return Change(self._program, old, new, head + self._text[start:end] + tail, after)
