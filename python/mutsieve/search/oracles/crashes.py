"""Decides whether a failed call is a crash, something to doubt, or nothing to report."""

import ast
import linecache
import math
import os
import re
from dataclasses import dataclass
from typing import Any

from ...channel import Message
from ..seeds.cases import Case, Trust, parts_of, thresholds_in, trust_in
from ..values.samples import STAND_INS
from .outcomes import Outcome

_LARGE = 20
_TYPE_ERRORS = {"TypeError", "AttributeError"}
_WRONG_WHATEVER_THE_TYPE = {"NameError", "ZeroDivisionError"}
_OUTSIDE_ERRORS = {"OSError", "EOFError", "ModuleNotFoundError"}
_PROTOCOL_ERRORS = {
    "__getitem__": "LookupError",
    "__setitem__": "LookupError",
    "__delitem__": "LookupError",
    "__getattr__": "AttributeError",
    "__next__": "StopIteration",
    "__anext__": "StopAsyncIteration",
}
#: Messages of a built-in's `ValueError` that point to a bug. Others only refuse a bad value.
_OVERSIGHT = re.compile(
    r"to unpack|empty (sequence|range)|is empty|not in (list|tuple|deque)|not found|math domain"
    r"|expected a (nonnegative|positive|number)|must not be zero|zip\(\)"
)
_STAND_INS = {each.text for snippets in STAND_INS.values() for each in snippets}
GUESSED_TYPES = "the types were guessed"


@dataclass(frozen=True)
class Verdict:
    """`kind` is returned, rejected, ignored, doubt or crash."""

    kind: str
    reason: str = ""


NOT_REPEATED = Verdict("doubt", "it fails only after other calls, or by chance")


def is_large(case: Case) -> bool:
    """Whether it holds a big number that is not a threshold in the code."""
    thresholds = thresholds_in(case)
    numbers = (value for value in parts_of(case) if type(value) in (int, float))
    return any(abs(number) > _LARGE and number not in thresholds for number in numbers)


def _is_not_finite(value: Any) -> bool:
    return type(value) is float and not math.isfinite(value)


def _is_deliberate(outcome: Outcome, case: Case) -> bool:
    member = case[-1].member
    protocol = _PROTOCOL_ERRORS.get(member.name.rpartition(".")[2]) if member else None
    is_own_raise = outcome.is_raise_statement and outcome.ends_in_project
    return is_own_raise or outcome.is_documented or protocol in outcome.classes


def _by_types(outcome: Outcome, case: Case) -> Verdict | None:
    """The verdict, if the types of the arguments may be all that is wrong."""
    trust, classes, values = trust_in(case), set(outcome.classes), parts_of(case)
    if trust is Trust.DECLARED or outcome.kind != "exception":
        return None
    wrong_type = Verdict("ignored", "no argument types that it takes were found; add type hints")
    if trust is Trust.GUESSED:
        return None if outcome.classes[0] in _WRONG_WHATEVER_THE_TYPE else wrong_type
    if not classes & _TYPE_ERRORS:
        return None
    if "NoneType" in outcome.message and not any(value is None for value in values):
        return None  # The function made that None itself.
    is_simple = all(type(value) in (int, float, str, bool) for value in values)
    arguments = (each for step in case for each, _ in step.given)
    has_clues = not any(
        each.parameter.origin == "none" or each.shape.holds_guess for each in arguments
    )
    return Verdict("doubt", GUESSED_TYPES) if is_simple and has_clues else wrong_type


def _is_passed_on(outcome: Outcome) -> bool:
    """Whether something that the function called refused the value in the usual way."""
    classes = set(outcome.classes)
    if (
        outcome.has_passed_check
        or _OVERSIGHT.search(outcome.message)
        or classes & {"IndexError", "KeyError"}
    ):
        return False
    is_library_raise = outcome.is_raise_statement and not outcome.ends_in_project
    is_usual = classes & {"ValueError", "LookupError", "InvalidOperation"}
    return bool(is_usual or (is_library_raise and "ArithmeticError" not in classes))


def _doubt(outcome: Outcome, case: Case) -> str | None:
    classes, values = set(outcome.classes), parts_of(case)
    if outcome.kind == "exit":
        return "it ends the program"
    if any(map(_is_not_finite, values)):
        return "it takes infinity or NaN"
    is_exhausted = outcome.kind in ("hang", "memory") and not outcome.is_idle
    is_overflow = classes & {"RecursionError", "OverflowError"} or "Exceeds the" in outcome.message
    if (is_exhausted or is_overflow) and is_large(case):
        return "it takes a large number"
    if outcome.is_idle and not outcome.ends_in_project:
        return "it may be meant to wait"
    if _is_passed_on(outcome):
        return "something that it calls refused the value"
    if "KeyError" in classes and any(isinstance(value, ast.Dict) for value in values):
        return "the dictionary given lacks a key"
    if any(isinstance(value, ast.expr) and ast.unparse(value) in _STAND_INS for value in values):
        return "an argument was a stand-in"
    return None


def triage(outcome: Outcome, case: Case) -> Verdict:
    if outcome.kind == "returned":
        return Verdict("returned")
    if outcome.obstacle:
        return Verdict("ignored", outcome.obstacle)
    if outcome.steps_left:
        return Verdict("ignored", "the objects that it needs could not be made")
    # Whatever escapes a handler, even on purpose, is a status of 500 or a traceback to a user.
    if outcome.is_request and "OSError" not in outcome.classes:
        return Verdict("crash")
    if outcome.kind == "exception":
        if _is_deliberate(outcome, case) or "embedded null" in outcome.message:
            return Verdict("rejected")
        if _OUTSIDE_ERRORS.intersection(outcome.classes):
            return Verdict("ignored", f"it needs something outside itself ({outcome.classes[0]})")
        if outcome.place is None:
            return Verdict("ignored", "the call failed before it reached the project's code")
    if trust_in(case) is Trust.WRONG:
        return Verdict("ignored", "the arguments were of the wrong type")
    if verdict := _by_types(outcome, case):
        return verdict
    reason = _doubt(outcome, case)
    return Verdict("doubt", reason) if reason else Verdict("crash")


def cause_of(outcome: Outcome, case: Case) -> tuple[str, ...]:
    """Equal for failures that one fix would cure."""
    name = "".join(outcome.classes[:1])
    if outcome.place and outcome.kind == "exception" and name != "RecursionError":
        return name, outcome.place[0], str(outcome.place[1])
    # The line at which such a call is stopped varies, so the function stands for the cause.
    return outcome.kind, name, case[-1].member.name if case[-1].member else ""


def finding(outcome: Outcome, case: Case, verdict: Verdict) -> Message:
    """What a report says of a failure, apart from how to repeat it."""
    file, line, _ = outcome.place or (None, None, None)
    return {
        "cause": " ".join(cause_of(outcome, case)),
        "kind": outcome.kind,
        "exception": outcome.classes[0] if outcome.classes else None,
        "message": outcome.message,
        "file": file,
        "line": line,
        "code": linecache.getline(os.path.abspath(file), line or 0).strip() if file else "",
        "traceback": outcome.traceback,
        "doubt": verdict.reason or None,
    }
