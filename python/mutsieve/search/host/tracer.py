"""Notes the ways that a program takes through the project, in every thread, and their values."""

import ast
import contextlib
import datetime
import decimal
import enum
import inspect
import re
import sys
import threading
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache
from itertools import islice, pairwise
from types import CodeType, FrameType
from typing import Any, ClassVar

from ...channel import Message
from ..scope import Scope, real_path

_MOST_LOOKS, _MOST_CALLS, _MOST_STATES = 3, 60, 500
#: Tracing is slow, so a long call of the fuzzer goes on without it and keeps its time limit.
_MOST_LINES_OF_A_CALL = 10_000
_LONGEST_TEXT, _MOST_ITEMS = 40, 30
_PATTERN_SYNTAX = re.compile(r"[\\\[(|]")
_COMPARABLE = (int, float, str, decimal.Decimal, datetime.timedelta, enum.Enum)
_PURE_CALLS = {"len", "abs", "now", "today", "utcnow", "lower", "upper", "strip"}
_PURE_CALLS |= {"split", "rsplit", "partition", "rpartition", "lstrip", "rstrip", "ord"}

Operands = tuple[CodeType, CodeType]
#: A function's name, its module's names, and its arguments.
TracedCall = tuple[str, dict[str, Any], dict[str, Any]]


def _is_pure(node: ast.AST) -> bool:
    """Whether evaluating it once more is likely to change nothing."""
    return not any(
        (
            isinstance(each, ast.Await | ast.NamedExpr | ast.Yield | ast.Subscript)
            and not isinstance(getattr(each, "slice", None), ast.Constant)
        )
        or (
            isinstance(each, ast.Call)
            and ast.unparse(each.func).rpartition(".")[2] not in _PURE_CALLS
        )
        for each in ast.walk(node)
    )


@cache
def _comparisons(path: str) -> dict[int, list[Operands]]:
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    found: dict[int, list[Operands]] = {}
    for node in ast.walk(tree):
        sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("min", "max"):
            sides = node.args
        if sides and all(_is_pure(side) and not isinstance(side, ast.Starred) for side in sides):
            codes = [compile(ast.Expression(side), "<operand>", "eval") for side in sides]
            found.setdefault(sides[0].lineno, []).extend(pairwise(codes))
    return found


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


def _state(value: Any, depth: int = 3) -> str:
    """Equal for values that look the same. No code of the project runs."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str, bytes, decimal.Decimal):
        return repr(value)
    if kind is dict:
        parts = [*value.items()]
    elif kind in (list, tuple, set, frozenset):
        parts = [*value]
    else:
        parts = [inspect.getattr_static(value, "__name__", None)] if callable(value) else []
        with contextlib.suppress(AttributeError):
            parts = parts or [*object.__getattribute__(value, "__dict__").values()]
    inner = (_state(each, depth - 1) for each in parts[: _MOST_ITEMS if depth else 0])
    return f"{kind.__name__}({', '.join(inner)})"


class Tracer:
    """One for each host. A place is `path:line`, relative to the project. Set-up is step -1.

    What it notes depends on the request's `trace`: `lines` has all of a run, and `news` only what
    no earlier run had. `states` follows the values in one function, and `calls` notes arguments.
    """

    _active: ClassVar["Tracer | None"] = None

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._paths: dict[str, str] = {}
        self._seen: set[object] = set()
        self.reset({})
        # The project may start a thread as it is imported, and a pool's thread outlives a run.
        threading.settrace(self._on_thread_call)

    def reset(self, request: Message) -> None:
        self._request, self._kind = request, request.get("trace")
        self.step, self._lines_left = -1, _MOST_LINES_OF_A_CALL
        self.lines: dict[int, Counter[str]] = {}
        self.compared: list[tuple[str, Any, Any]] = []
        #: The first of the project's functions that each step entered, the outermost first.
        self.entered: dict[int, list[str]] = {}
        #: New jumps between lines, and the values that newly entered functions name.
        self.news: Message = {}
        self.states: list[str] = []
        self.calls: list[TracedCall] = []

    @staticmethod
    def _on_thread_call(frame: FrameType, event: str, argument: Any) -> Any:
        active = Tracer._active
        return active and active._on_call(frame, event, argument)

    def start(self) -> None:
        if self._kind:
            Tracer._active = self
            sys.settrace(self._on_call)

    def stop(self) -> None:
        if Tracer._active:
            sys.settrace(None)
            Tracer._active = None

    def _path_of(self, code: CodeType) -> str:
        filename = code.co_filename
        if (path := self._paths.get(filename)) is None:
            # The fuzzer may be given any file, and its neighbours need not be among the sources.
            is_own = self._scope.is_project_file(filename) or (
                self._kind == "news" and self._scope.is_test_file(filename)
            )
            path = real_path(filename)[len(self._scope.copy) + 1 :] if is_own else ""
            self._paths[filename] = path
        return path

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self._kind == "states":
            if frame.f_back and self._is_watched(frame.f_back):
                self._on_state(frame, event, argument)
            return self._on_state if self._is_watched(frame) else None
        code = frame.f_code
        if not (path := self._path_of(code)):
            return None
        if self._kind == "calls":
            return self._note_call(frame)
        if self._kind == "news":
            return self._following_jumps(frame, path)
        if len(entered := self.entered.setdefault(self.step, [])) < 20:
            entered.append(code.co_name)
        return self._on_line

    def _is_watched(self, frame: FrameType) -> bool:
        path, first, last = self._request["watched"]
        return bool(
            first <= frame.f_code.co_firstlineno <= last and self._path_of(frame.f_code) == path
        )

    def _on_state(self, frame: FrameType, event: str, argument: Any) -> Any:
        if len(self.states) < _MOST_STATES:
            named = [*_named_values(frame)] if event == "return" else []
            self.states.append(_state([argument, *frame.f_locals.values(), *named]))
        return self._on_state

    def _note_call(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        if (
            name in ("__init__", *self._request["inventory"]["callers"])
            and len(self.calls) < _MOST_CALLS
        ):
            # The function may change a list or a dict that it is given.
            given = {
                k: v.copy() if type(v) in (list, dict) else v for k, v in frame.f_locals.items()
            }
            self.calls.append((name, frame.f_globals, given))

    def _note_value(self, value: Any, names: Container[str] = ()) -> None:
        if type(value) is re.Pattern:
            kind, value = "patterns", [_as_text(value.pattern), value.flags & ~re.LOCALE]
        elif type(value) is int and value.bit_length() < 64:
            kind = "numbers"
        elif type(value) is str and "re" in names and _PATTERN_SYNTAX.search(value):
            kind, value = "patterns", [value, 0]
        elif type(value) in (str, bytes) and 0 < len(value) <= _LONGEST_TEXT:
            kind, value = "texts", _as_text(value)
        else:
            return
        self.news.setdefault(kind, []).append(value)

    def _following_jumps(self, frame: FrameType, path: str) -> Any:
        code, last = frame.f_code, 0
        if code not in self._seen:
            self._seen.add(code)
            for whole in (*code.co_consts, *_named_values(frame)):
                for value in _flattened(whole):
                    self._note_value(value, code.co_names)

        def on_line(frame: FrameType, event: str, _argument: Any) -> Any:
            nonlocal last
            jump = path, last, (frame.f_lineno or 0) if event == "line" else 0
            last = jump[2]
            if jump not in self._seen:
                self._seen.add(jump)
                self.news.setdefault("jumps", []).append(jump)
            self._lines_left -= 1
            if self._lines_left < 0:
                self.stop()
            return on_line

        return on_line

    def _on_line(self, frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "line":
            filename = frame.f_code.co_filename
            place = f"{self._paths[filename]}:{frame.f_lineno}"
            counts = self.lines.setdefault(self.step, Counter())
            counts[place] += 1
            if counts[place] <= _MOST_LOOKS and self.step >= 0:
                for operands in _comparisons(filename).get(frame.f_lineno, ()):
                    with contextlib.suppress(Exception):
                        self._compare(place, operands, frame)
        return self._on_line

    def _compare(self, place: str, operands: Operands, frame: FrameType) -> None:
        left, right = (eval(code, frame.f_globals, frame.f_locals) for code in operands)
        others = list(right)[:6] if type(right) in (tuple, list, set, frozenset, dict) else [right]
        for other in others:
            if isinstance(left, _COMPARABLE) and isinstance(other, _COMPARABLE):
                self.compared.append((place, left, other))
