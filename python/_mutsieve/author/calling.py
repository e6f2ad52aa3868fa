"""Calls a model's function on one case, in a confined fork."""

import asyncio
import inspect
import json
import os
import select
import signal
import sys
import time
import traceback
import types
from typing import NoReturn

from _mutsieve.author.cases import Case, matches, shown
from _mutsieve.channel import Message
from _mutsieve.isolation.sandbox import confine

_PROCESSOR_SECONDS = 2
_WALL_SECONDS = 20
_FILE_NAME = "<function>"
_LONGEST_ERROR = 500


def _described(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _FILE_NAME]
    where = f" on line {lines[-1]}" if lines else ""
    return f"raised {type(error).__name__}{where}: {error}"[:_LONGEST_ERROR]


def _outcome(code: str, name: str, case: Case, tolerance: float) -> Message:
    try:
        module = sys.modules["written"] = types.ModuleType("written")
        exec(compile(code, _FILE_NAME, "exec", dont_inherit=True), vars(module))
        actual = vars(module)[name](**case["inputs"])
        if inspect.iscoroutine(actual):
            actual = asyncio.run(actual)
        return {"passed": matches(actual, case["expected"], tolerance), "actual": shown(actual)}
    except BaseException as error:
        return {"passed": False, "error": _described(error)}


def _answer(pipe: int, code: str, name: str, case: Case, tolerance: float) -> NoReturn:
    try:
        confine(os.path.join(os.getcwd(), str(os.getpid())), _PROCESSOR_SECONDS)
        os.write(pipe, json.dumps(_outcome(code, name, case, tolerance)).encode())
    finally:
        os._exit(0)


def _read_until_closed(pipe: int) -> bytes | None:
    """None if the time ran out first."""
    deadline, data = time.monotonic() + _WALL_SECONDS, b""
    while select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
        if not (chunk := os.read(pipe, 1 << 16)):
            return data
        data += chunk
    return None


def call(code: str, name: str, case: Case, tolerance: float) -> Message:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        _answer(writing, code, name, case, tolerance)
    os.close(writing)
    data = _read_until_closed(reading)
    os.close(reading)
    os.kill(child, signal.SIGKILL)
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if data is None or ending == -signal.SIGPROF:
        return {"passed": False, "error": "ran past its time limit", "hung": True}
    try:
        outcome: Message = json.loads(data)
    except ValueError:
        return {"passed": False, "error": f"ended the interpreter with code {ending}"}
    return outcome
