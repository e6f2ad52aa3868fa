"""What came of one call, with the facts that tell a crash from a rejection."""

import ast
import builtins
import dis
import linecache
import os
import re
import traceback
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from types import CodeType, TracebackType
from typing import Any

from ...channel import Message
from ...control import is_within
from ..host.timer import Interrupted
from ..scope import Scope

PROGRAM_FILE = "<program>"
_OUR_FOLDER = str(Path(__file__).parents[2])
#: The test clients of Starlette, Django, Werkzeug, httpx and click.
_CLIENT = re.compile(r"/(testclient|test/client|werkzeug/test|_transports/.sgi|click/testing)\.py$")
_FRAMES_AT_EACH_END = 4
_LONGEST_MESSAGE = 200

Frame = tuple[str, int, str]


@dataclass
class Outcome:
    """`kind` is returned, exception, hang, memory, exit or signal."""

    kind: str
    #: The exception's class and its bases.
    classes: list[str] = field(default_factory=list)
    message: str = ""
    #: The innermost place in the project: file, line and function.
    place: Frame | None = None
    traceback: str = ""
    #: Whether the innermost frame of all is the project's.
    ends_in_project: bool = False
    is_raise_statement: bool = False
    is_documented: bool = False
    #: `int` refused a text that the code had checked, with a method that takes more than it does.
    has_passed_check: bool = False
    is_idle: bool = False
    #: What it needed that the sandbox does not give.
    obstacle: str = ""
    #: The last step went through a test client, and whether that kept the exception to itself.
    is_request: bool = False
    is_kept: bool = False
    seconds: float = 0.0
    #: How many statements were still to come after the one that failed.
    steps_left: int = 0
    #: The places that it ran, or only those that are new, and the values that new code names.
    places: list[str] = field(default_factory=list)
    news: Message = field(default_factory=dict)

    @classmethod
    def from_message(cls, fields: Message) -> "Outcome":
        return cls(**{**fields, "place": fields["place"] and tuple(fields["place"])})


def with_frames(outcome: Outcome, frames: list[Frame], root: str) -> Outcome:
    frames = [
        each for each in frames if each[0] != PROGRAM_FILE and not is_within(each[0], _OUR_FOLDER)
    ]
    own = [each for each in frames if is_within(each[0], root)]
    if own:
        outcome.place = (os.path.relpath(own[-1][0], root), *own[-1][1:])
        outcome.ends_in_project = frames[-1] == own[-1]
    entries = []
    for (file, line, function), run in groupby(frames):
        entries.append(
            f'  File "{file.removeprefix(root + os.sep)}", line {line}, in {function}\n'
            f"    {linecache.getline(file, line).strip()[:_LONGEST_MESSAGE]}".rstrip()
        )
        if len(list(run)) > 1:
            entries[-1] += "\n  [that line is repeated]"
    if len(entries) > 2 * _FRAMES_AT_EACH_END + 1:
        entries[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END] = ["  [more frames]"]
    summary = ": ".join(filter(None, [*outcome.classes[:1], outcome.message]))
    outcome.traceback = "\n".join(["Traceback (most recent call last):", *entries, summary])
    return outcome


def _message(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        return ""
    text = re.sub(r" at 0x[0-9a-f]+", "", text[: 2 * _LONGEST_MESSAGE])
    return text[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode()


def raise_statement(error: BaseException) -> TracebackType | None:
    """The `raise` or `assert` that an exception came from. None if an operation failed instead."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    is_raise = last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return last if is_raise else None


def _checks_own_work(last: TracebackType) -> bool:
    """Whether a failed `assert` reads a local variable, and so is no check of the input."""
    code = last.tb_frame.f_code
    try:
        module = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return False
    computed = {*code.co_varnames[code.co_argcount + code.co_kwonlyargcount :]} - {*dir(builtins)}
    for node in ast.walk(module):
        if isinstance(node, ast.Assert) and node.lineno <= last.tb_lineno <= (node.end_lineno or 0):
            names = [each for each in ast.walk(node.test) if isinstance(each, ast.Name)]
            bound = {each.id for each in names if isinstance(each.ctx, ast.Store)}
            return any(each.id in computed - bound - {"args", "kwargs"} for each in names)
    return False


def _is_raise_statement(error: BaseException) -> bool:
    if (last := raise_statement(error)) is None:
        return False
    return not (isinstance(error, AssertionError) and _checks_own_work(last))


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _has_passed_check(error: BaseException) -> bool:
    refused = re.fullmatch(r"invalid literal for int\(\) with base 10: '(.*)'", _message(error))
    frames = traceback.walk_tb(error.__traceback__) if refused else ()
    checks = {"isdigit", "isnumeric"} & {n for frame, _ in frames for n in _names_in(frame.f_code)}
    return any(refused and getattr(refused[1], check)() for check in checks)


def describe(error: BaseException, docstring: str, root: str) -> Outcome:
    """`docstring` is that of the function that was called."""
    kinds = {Interrupted: "hang", MemoryError: "memory", SystemExit: "exit"}
    kind = next((each for cls, each in kinds.items() if isinstance(error, cls)), "exception")
    walked = traceback.walk_tb(error.__traceback__)
    frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in walked]
    classes = [each.__name__ for each in type(error).__mro__[:-2] if each is not Exception]
    outcome = Outcome(kind, [] if kind == "hang" else classes or ["Exception"], _message(error))
    outcome.is_raise_statement = _is_raise_statement(error)
    outcome.has_passed_check = _has_passed_check(error)
    if isinstance(error, PermissionError) and is_within(frames[-1][0], _OUR_FOLDER):
        outcome.obstacle = f"the sandbox refused a write to {error.filename}"
    outcome.is_documented = any(re.search(rf"\b{name}\b", docstring) for name in classes)
    if kind == "hang" and any("importlib" in file for file, _, _ in frames):
        outcome.obstacle = "it was still importing a module"
    return with_frames(outcome, frames, root)


def outcome_in_test(error: BaseException | None, result: Any, scope: Scope) -> Outcome:
    """For the last step of a test, whose first frame in the project stands for what was called."""
    # click's test runner keeps the exception that a user would have seen.
    kept = getattr(result, "exception", None) if hasattr(type(result), "output") else None
    if (error := error or (kept if isinstance(kept, Exception) else None)) is None:
        return Outcome(
            "returned", is_request=any("Response" in k.__name__ for k in type(result).__mro__)
        )
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = error.__traceback__
    while own and not scope.is_project_file(own.tb_frame.f_code.co_filename):
        own = own.tb_next
    # A mock or a fake raises what the test told it to.
    if own is None or "unittest/mock" in files[-1] or scope.is_test_file(files[-1]):
        return Outcome("exception", is_documented=True)
    docstring = next((c for c in own.tb_frame.f_code.co_consts[:1] if isinstance(c, str)), "")
    outcome = describe(error.with_traceback(own), docstring, scope.copy)
    outcome.is_request, outcome.is_kept = any(map(_CLIENT.search, files)), error is kept
    return outcome
