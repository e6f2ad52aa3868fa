"""Calls a model's function on one case, in a confined fork."""

import asyncio
import inspect
import sys
import traceback
import types

from ..channel import Message
from ..isolation.confined import Ending, call_confined
from .cases import Case, matches, shown

_CPU_SECONDS = 2
_WALL_SECONDS = 20
_FILE_NAME = "<function>"
_LONGEST_ERROR = 500


def _described(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _FILE_NAME]
    where = f" on line {lines[-1]}" if lines else ""
    return f"raised {type(error).__name__}{where}: {error}"[:_LONGEST_ERROR]


def _is_expected(error: BaseException, case: Case) -> bool:
    """A subclass counts, as it does in `except`."""
    name = case.get("raises", "").rpartition(".")[2]
    return any(kind.__name__ == name for kind in type(error).__mro__)


def _outcome(code: str, name: str, case: Case, tolerance: float) -> Message:
    function = None
    try:
        module = sys.modules["written"] = types.ModuleType("written")
        exec(compile(code, _FILE_NAME, "exec", dont_inherit=True), vars(module))
        function = vars(module)[name]
        actual = function(**case["inputs"])
        if inspect.iscoroutine(actual):
            actual = asyncio.run(actual)
        passed = "raises" not in case and matches(actual, case["expected"], tolerance)
        return {"passed": passed, "actual": shown(actual)}
    except BaseException as error:
        passed = function is not None and _is_expected(error, case)
        return {"passed": passed, "error": _described(error)}


def call(code: str, name: str, case: Case, tolerance: float) -> Message:
    reply = call_confined(
        lambda _: _outcome(code, name, case, tolerance), _CPU_SECONDS, _WALL_SECONDS
    )
    if not isinstance(reply, Ending):
        return reply
    if reply.is_timeout:
        return {"passed": False, "error": "ran past its time limit", "hung": True}
    return {"passed": False, "error": f"ended the interpreter with code {reply.code}"}
