"""What came of one call, with the facts that tell a crash from a rejection."""

import ast
import builtins
import linecache
import os
import re
import traceback
from dataclasses import dataclass, field
from itertools import groupby
from types import TracebackType

from ..calls.running import raise_statement
from ..channel import Message
from ..control import is_within

CASE_FILE = "<case>"
_OUR_FOLDER = os.path.dirname(os.path.dirname(__file__))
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
    is_idle: bool = False
    #: What it needed that the sandbox does not give.
    obstacle: str = ""
    seconds: float = 0.0
    #: How many statements were still to come after the one that failed.
    steps_left: int = 0
    #: What `Tracer.take` gave, if the call was traced.
    found: Message = field(default_factory=dict)

    @classmethod
    def from_message(cls, fields: Message) -> "Outcome":
        return cls(**{**fields, "place": fields["place"] and tuple(fields["place"])})


def with_frames(outcome: Outcome, frames: list[Frame], root: str) -> Outcome:
    frames = [
        each for each in frames if each[0] != CASE_FILE and not is_within(each[0], _OUR_FOLDER)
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


def describe(error: BaseException, kind: str, docstring: str, root: str) -> Outcome:
    """`docstring` is that of the function that was called."""
    walked = traceback.walk_tb(error.__traceback__)
    frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in walked]
    classes = [each.__name__ for each in type(error).__mro__[:-2] if each is not Exception]
    outcome = Outcome(kind, [] if kind == "hang" else classes or ["Exception"], _message(error))
    outcome.is_raise_statement = _is_raise_statement(error)
    if isinstance(error, PermissionError) and is_within(frames[-1][0], _OUR_FOLDER):
        outcome.obstacle = f"the sandbox refused a write to {error.filename}"
    outcome.is_documented = any(re.search(rf"\b{name}\b", docstring) for name in classes)
    if kind == "hang" and any("importlib" in file for file, _, _ in frames):
        outcome.obstacle = "it was still importing a module"
    return with_frames(outcome, frames, root)
