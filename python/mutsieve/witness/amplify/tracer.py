"""Notes the project's lines that each step of a draft runs, and the values that they compare."""

import ast
import contextlib
import datetime
import decimal
import enum
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any, ClassVar

from ...calls.scope import Scope, real_path

_MOST_LOOKS = 3
_COMPARABLE = (int, float, str, decimal.Decimal, datetime.timedelta, enum.Enum)
_PURE_CALLS = {"len", "abs", "now", "today", "utcnow", "lower", "upper", "strip"}

Operands = tuple[CodeType, CodeType]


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


class Tracer:
    """A place is `path:line`, with the path relative to the project. Set-up is step -1."""

    _active: ClassVar["Tracer | None"] = None

    def __init__(self, scope: Scope) -> None:
        self.step = -1
        self.lines: dict[int, Counter[str]] = {}
        self.compared: list[tuple[str, Any, Any]] = []
        #: The first of the project's functions that each step entered, the outermost first.
        self.entered: dict[int, list[str]] = {}
        self._scope = scope
        self._paths: dict[str, str] = {}

    @staticmethod
    def follow_threads() -> None:
        """A pool's thread outlives a run, so each thread reports to the tracer that is active."""
        threading.settrace(Tracer._on_thread_call)

    @staticmethod
    def _on_thread_call(frame: FrameType, event: str, argument: Any) -> Any:
        active = Tracer._active
        return active and active._on_call(frame, event, argument)

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        Tracer._active = self
        self.follow_threads()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            self.stop()

    def stop(self) -> None:
        sys.settrace(None)
        Tracer._active = None

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        filename = frame.f_code.co_filename
        if (path := self._paths.get(filename)) is None:
            is_own = self._scope.is_project_file(filename)
            path = real_path(filename)[len(self._scope.copy) + 1 :] if is_own else ""
            self._paths[filename] = path
        if not path:
            return None
        if len(entered := self.entered.setdefault(self.step, [])) < 20:
            entered.append(frame.f_code.co_name)
        return self._on_line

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
