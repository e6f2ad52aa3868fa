"""Notes, inside a worker, the ways through the project's code that no earlier call has gone."""

import re
import sys
from collections.abc import Iterator
from itertools import islice
from types import CodeType, FrameType
from typing import Any

from ..channel import Message
from ..control import is_within

#: Tracing is slow, so a long call goes on without it and keeps its time limit.
_MOST_LINES_OF_A_CALL = 10_000
_LONGEST_TEXT, _MOST_ITEMS = 40, 30
_PATTERN_SYNTAX = re.compile(r"[\\\[(|]")


def _flattened(value: Any, depth: int = 2) -> Iterator[Any]:
    if type(value) in (set, frozenset):
        value = sorted((each for each in value if type(each) in (str, bytes, int)), key=repr)
    if type(value) in (tuple, list, dict) and depth > 0:
        for item in islice(value, _MOST_ITEMS):
            yield from _flattened(item, depth - 1)
    else:
        yield value


def _named_values(frame: FrameType) -> Iterator[Any]:
    """What a function's names mean in its module and its class. No code of the project runs."""
    classes = type(frame.f_locals.get("self")).__mro__
    for scope in (frame.f_globals, *map(vars, classes)):
        yield from (scope[name] for name in frame.f_code.co_names if name in scope)


def _as_text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("latin-1")


class Tracer:
    def __init__(self, root: str) -> None:
        self._root = root
        self._is_own: dict[CodeType, bool] = {}
        self._seen: set[tuple[str, int, int]] = set()
        self._found: Message = {}
        self._lines_left = 0

    def start(self) -> None:
        self._lines_left = _MOST_LINES_OF_A_CALL
        sys.settrace(self._on_call)

    def take(self) -> Message:
        """The new jumps between lines, and the values that newly entered functions name."""
        found, self._found = self._found, {}
        return found

    def _note(self, kind: str, value: object) -> None:
        self._found.setdefault(kind, []).append(value)

    def _note_values(self, frame: FrameType) -> None:
        code = frame.f_code
        for whole in (*code.co_consts, *_named_values(frame)):
            for value in _flattened(whole):
                if type(value) is re.Pattern:
                    self._note("patterns", [_as_text(value.pattern), value.flags & ~re.LOCALE])
                elif type(value) is int and value.bit_length() < 64:
                    self._note("numbers", value)
                elif type(value) is str and "re" in code.co_names and _PATTERN_SYNTAX.search(value):
                    self._note("patterns", [value, 0])
                elif type(value) in (str, bytes) and 0 < len(value) <= _LONGEST_TEXT:
                    self._note("texts", _as_text(value))

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        code = frame.f_code
        if code not in self._is_own:
            self._is_own[code] = is_within(code.co_filename, self._root)
            if self._is_own[code]:
                self._note_values(frame)
        if not self._is_own[code]:
            return None
        path, last = code.co_filename, 0

        def on_line(frame: FrameType, event: str, _argument: Any) -> Any:
            nonlocal last
            jump = path, last, (frame.f_lineno or 0) if event == "line" else 0
            last = jump[2]
            if jump not in self._seen:
                self._seen.add(jump)
                self._note("jumps", jump)
            self._lines_left -= 1
            if self._lines_left < 0:
                sys.settrace(None)
            return on_line

        return on_line
