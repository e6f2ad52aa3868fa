"""Compares two runs of one script, and picks the difference that is best to assert."""

import ast
import getpass
import os
import re
import time
from functools import cache
from typing import Literal, NamedTuple

from _mutsieve.witness.replay import OUTPUT, Run
from _mutsieve.witness.script import expression, mentions

_PROSE = re.compile(r"[A-Za-z]{2}[,:.]? [A-Za-z]{2}")
_SHORTEST_TELLTALE, _DAY, _SHORT = 8, 86_400, 60
_STARTED = time.time()


class Difference(NamedTuple):
    kind: Literal["error", "value", "warning", "wording"]
    subject: str = ""
    #: As source, or for wording as text. The mutant's is None if it has no such thing.
    original: str = ""
    mutated: str | None = None

    @property
    def is_restyled(self) -> bool:
        """The same text, but for what mutmut does to a string."""
        return _plain(self.original) == _plain(self.mutated)


class Finding(NamedTuple):
    original: Run
    mutated: Run
    differences: list[Difference]

    @property
    def is_wording(self) -> bool:
        return self.differences[0].kind == "wording"

    @property
    def cost(self) -> int:
        """Least for an input that the original accepts, and a difference in the call's result."""
        is_indirect = not _is_direct(self.differences[0], self.original)
        is_contrived = any("lambda *args" in step.source for step in self.original.script)
        return 2 * (self.original.error is not None) + is_indirect + is_contrived


def _is_direct(difference: Difference, run: Run) -> bool:
    own = {run.script[-1].name, "raised", "capsys"}
    return difference.kind != "value" or bool(own.intersection(mentions(difference.subject)))


def holds_pickle(source: str) -> bool:
    """No reader can check one, and its bytes change with Python's version."""
    return "\\x80\\x0" in source


def is_prose(text: str) -> bool:
    return _PROSE.search(text) is not None


@cache
def _telltales() -> list[str]:
    """Texts that belong to this machine. They may be secret, and are different on the next one."""
    names = [os.uname().nodename, os.environ["TMPDIR"], os.getcwd(), *os.environ.values()]
    return [text for text in names if len(text) >= _SHORTEST_TELLTALE] + [repr(_user())]


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "root"


def _is_passing(source: str, script: str) -> bool:
    """Whether a value comes from this machine or from today, and not from the script."""
    year = str(time.gmtime(_STARTED).tm_year)
    if any(text in source and text not in script for text in (*_telltales(), year, " at 0x")):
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
    for subject, value in original.facts.values.items():
        other = mutated.facts.values.get(subject)
        if value == other or holds_pickle(value) or _is_passing(value, script):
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
    if getattr(original.warning, "__name__", "") != getattr(mutated.warning, "__name__", ""):
        found.append(Difference("warning"))
    for subject, text in original.facts.wording.items():
        if text != mutated.facts.wording.get(subject, text):
            worded.append(
                Difference("wording", subject, repr(text), repr(mutated.facts.wording[subject]))
            )
    return found or worded
