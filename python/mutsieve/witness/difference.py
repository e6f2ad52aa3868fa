"""Compares two runs of one script, and picks the difference that is best to assert."""

import ast
import getpass
import os
import re
import time
from functools import cache
from typing import Literal, NamedTuple

from ..calls.clues import is_prose
from ..calls.script import expression, mentions
from .replay import OUTPUT, Run

_SHORTEST_LOCAL_TEXT, _DAY, _SHORT = 8, 86_400, 60
_STARTED = time.time()


class Difference(NamedTuple):
    kind: Literal["error", "value", "warning", "wording"]
    subject: str = ""
    #: Source, or text for wording. `mutated` is None if the mutant's run has no such subject.
    original: str = ""
    mutated: str | None = None

    @property
    def is_restyled(self) -> bool:
        """Whether the texts differ only by mutmut's changes to a string: `XX` and the case."""
        return _plain(self.original) == _plain(self.mutated)


class Comparison(NamedTuple):
    """Two runs of one script that differ."""

    original: Run
    mutated: Run
    differences: list[Difference]

    @property
    def is_wording(self) -> bool:
        return self.differences[0].kind == "wording"

    @property
    def cost(self) -> int:
        """Lower makes a better test: the original accepts the input, and the result differs."""
        is_indirect = not _is_direct(self.differences[0], self.original)
        has_stand_in = any("lambda *args" in step.source for step in self.original.script)
        return 2 * (self.original.error is not None) + is_indirect + has_stand_in


def _is_direct(difference: Difference, run: Run) -> bool:
    own = {run.script[-1].name, "raised", "capsys"}
    return difference.kind != "value" or bool(own.intersection(mentions(difference.subject)))


def holds_pickle(source: str) -> bool:
    """A pickle has no place in a test: nobody can read it, and it varies with Python's version."""
    return "\\x80\\x0" in source


@cache
def _local_texts() -> list[str]:
    """Paths, names and settings of this machine. They may be secret, and differ on another."""
    names = [os.uname().nodename, os.environ["TMPDIR"], os.getcwd(), *os.environ.values()]
    return [text for text in names if len(text) >= _SHORTEST_LOCAL_TEXT] + [repr(_user())]


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "root"


def is_unrepeatable(source: str, script: str) -> bool:
    """Whether a value comes from this machine or from today, and not from the script."""
    year = str(time.gmtime(_STARTED).tm_year)
    if any(text in source and text not in script for text in (*_local_texts(), year, " at 0x")):
        return True
    return any(abs(int(digits) - _STARTED) < _DAY for digits in re.findall(r"\d{10}", source))


def _is_reworded(original: str, mutated: str | None) -> bool:
    """Whether two values differ only in the sentences that they hold."""
    if mutated is None or not is_prose(original):
        return False
    before, after = (list(ast.walk(expression(source))) for source in (original, mutated))
    if [type(node) for node in before] != [type(node) for node in after]:
        return False
    return all(
        one.value == other.value
        or (is_prose(str(one.value)) and _plain(one.value) == _plain(other.value))
        for one, other in zip(before, after, strict=True)
        if isinstance(one, ast.Constant) and isinstance(other, ast.Constant)
    )


def _plain(value: object) -> str:
    return str(value).replace("XX", "").lower()


def differences(original: Run, mutated: Run, change: str) -> list[Difference]:
    """The best first. `change` is `text`, `message` or `code`: what the mutant alters."""
    if type(original.error).__name__ != type(mutated.error).__name__:
        return [Difference("error")]
    script = "\n".join(step.source for step in original.script)
    found, worded = [], []
    for subject, value in original.observations.values.items():
        other = mutated.observations.values.get(subject)
        if value == other or holds_pickle(value) or is_unrepeatable(value, script):
            continue
        is_message = subject == OUTPUT and change != "code"
        if is_message or (change == "text" and _is_reworded(value, other)):
            worded.append(
                Difference("wording", "the output" if is_message else subject, value, other)
            )
        else:
            found.append(Difference("value", subject, value, other))
    found.sort(
        key=lambda each: (
            not _is_direct(each, original),
            each.mutated is None,
            len(each.original) > _SHORT and len(each.original),
            each.subject.endswith(" is not None"),
        )
    )
    # That the original gives no warning is nothing for a test to assert.
    if original.warning and original.warning.__name__ != getattr(mutated.warning, "__name__", ""):
        found.append(Difference("warning"))
    for subject, text in original.observations.wording.items():
        if text != mutated.observations.wording.get(subject, text):
            worded.append(
                Difference(
                    "wording", subject, repr(text), repr(mutated.observations.wording[subject])
                )
            )
    return found or worded
