"""Compares two runs of a draft, and picks what a test should assert."""

import ast
import difflib
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ...calls.clues import is_prose
from ...calls.script import mentions
from ..difference import is_unrepeatable
from ..replay import ERROR
from .draft import Draft
from .facts import Fact
from .originals import Originals
from .runner import Trace

_SHORT_TEXT, _LONGEST_PART = 70, 80
_NUMBER = re.compile(r"(?:pytest\.approx\()?(-?\d{1,6}|-?\d+\.\d+)\)?")
_MESSAGE = re.compile(r"\b(detail|message|msg|error|errors|reason|description)\W*$")


class Check(NamedTuple):
    """One assertion that holds on the original."""

    fact: Fact
    #: The value with the mutant, if it has one.
    mutated: str | None
    #: For a text: the part that it holds, or with `is_absent` the part that it lacks.
    part: str = ""
    #: The fact itself only comes up with the mutant, or `part` does.
    is_absent: bool = False


class Difference(NamedTuple):
    draft: Draft
    original: Trace
    mutated: Trace
    #: The best first. With none, the two differ in whether or what they raise.
    checks: list[Check]
    is_wording: bool = False


def _plain(text: object) -> str:
    return str(text).replace("XX", "").lower()


def _is_reworded(fact: Fact, mutated: str | None, change: str) -> bool:
    """Whether two values differ only in the messages that they hold."""
    if fact.form == "text":
        return change != "code" or (
            mutated is not None and _plain(fact.value) == _plain(mutated) and is_prose(fact.value)
        )
    if mutated is None:
        return False
    before, after = (list(ast.walk(ast.parse(source))) for source in (fact.value, mutated))
    if [type(node) for node in before] != [type(node) for node in after]:
        return False
    pairs = [
        (one, other)
        for one, other in zip(before, after, strict=True)
        if isinstance(one, ast.Constant)
        and isinstance(other, ast.Constant)
        and one.value != other.value
    ]
    messages = {
        id(value)
        for node in before
        if isinstance(node, ast.Dict)
        for key, value in zip(node.keys, node.values, strict=True)
        if _MESSAGE.search(str(getattr(key, "value", "")))
    }
    return bool(pairs) and all(
        isinstance(one.value, str)
        and (
            (
                is_prose(one.value)
                and (_plain(one.value) == _plain(other.value) or change == "message")
            )
            or (
                (id(one) in messages or bool(_MESSAGE.search(fact.subject)))
                and (is_prose(one.value) or "None" in str(other.value))
            )
        )
        for one, other in pairs
    )


def _part_of(text: str, other: str) -> str:
    """A short piece of `text`, between tags or line ends, that `other` lacks."""
    pieces = (
        each.strip() for line in text.splitlines() for each in (*re.split(r"<[^>]*>", line), line)
    )
    fitting = (each for each in pieces if each and each not in other)
    if piece := next((each for each in fitting if len(each) <= _LONGEST_PART), ""):
        return piece
    start = difflib.SequenceMatcher(None, text[:2000], other[:2000]).get_matching_blocks()[0].size
    piece = text[max(0, start - 15) : start + 25].strip()
    return piece if piece not in other else ""


def _check(fact: Fact, mutated: str | None) -> Check | None:
    if fact.form != "text" or (len(fact.value) <= _SHORT_TEXT and fact.value):
        return Check(fact, mutated)
    if part := _part_of(fact.value, mutated or ""):
        return Check(fact, mutated, part)
    part = _part_of(mutated or "", fact.value)
    return Check(fact, mutated, part, is_absent=True) if part else None


def _weight(check: Check, draft: Draft) -> float:
    fact = check.fact
    is_direct = fact.subject.startswith((draft.result or ERROR, ERROR))
    return (
        fact.weight
        + 3 * (check.mutated is None)
        + 4 * check.is_absent
        - is_direct
        + len(fact.subject) / 100
    )


def _can_pin(check: Check, draft: Draft) -> bool:
    source = "\n".join(step.code for step in draft.steps)
    return not is_unrepeatable(check.part or check.fact.value, source)


def _is_equal(fact: Fact, other: str | None) -> bool:
    """Whether an assertion would take the two for equal, as it does 4 and 4.0."""
    if other is None or other == fact.value or fact.form != "equal":
        return other == fact.value
    first, second = (_NUMBER.fullmatch(each) for each in (fact.value, other))
    return bool(first and second and math.isclose(float(first[1]), float(second[1]), rel_tol=1e-6))


def _changed(original: Trace, mutated: Trace) -> Iterator[Check]:
    for key, fact in original.facts.items():
        other = mutated.facts[key].value if key in mutated.facts else None
        if not _is_equal(fact, other) and (check := _check(fact, other)):
            yield check
    for key, fact in mutated.facts.items():
        if fact.if_absent and key not in original.facts:
            yield Check(fact, fact.value, is_absent=True)


def holds_in(check: Check, trace: Trace) -> bool:
    fact = trace.facts.get(check.fact.key)
    if check.part:
        return fact is not None and (check.part in fact.value) != check.is_absent
    return fact is None if check.is_absent else fact == check.fact


def _compared(
    draft: Draft, original: Trace, mutated: Trace, change: str, repeat: Callable[[], Trace]
) -> Difference | None:
    """`repeat` runs the original again. What differs then comes from the clock or from chance."""
    if mutated.was_stopped:
        return None
    raised = [trace.error and trace.error["type"] for trace in (original, mutated)]
    if not mutated.is_complete or raised[0] != raised[1]:
        is_stable = repeat().is_complete and repeat().error == original.error
        return Difference(draft, original, mutated, []) if is_stable else None
    changed = _changed(original, mutated)
    checks = [each for each in changed if _can_pin(each, draft) and holds_in(each, repeat())]
    checks.sort(key=lambda check: _weight(check, draft))
    worded = [c for c in checks if c.fact.is_wording or _is_reworded(c.fact, c.mutated, change)]
    # The length of a reworded value, or a part of it, differs too.
    subjects = [
        check.fact.subject
        for check in worded
        if check.fact.form == "text" or check.fact.value[:1] in "'\""
    ]
    values = [
        c for c in checks if c not in worded and not any(s in c.fact.subject for s in subjects)
    ]
    return Difference(draft, original, mutated, values or worded, not values) if checks else None


class Comparer:
    """Runs drafts on one mutant. `change` is what that alters: `text`, `message` or `code`."""

    def __init__(
        self, originals: Originals, run_mutant: Callable[[Draft, float], Trace], change: str
    ) -> None:
        self._originals, self._run_mutant, self._change = originals, run_mutant, change
        #: The CPU time that the mutant has used.
        self.seconds = 0.0

    def run_mutant(self, draft: Draft) -> Trace:
        mutated = self._run_mutant(draft, 0.5 + 5 * self._originals.seconds_of(draft))
        self.seconds += mutated.seconds or 0.5
        return mutated

    def compare(self, draft: Draft) -> Difference | None:
        original, repeat = self._originals.run(draft), partial(self._originals.rerun, draft)
        return _compared(draft, original, self.run_mutant(draft), self._change, repeat)


def outcomes(draft: Draft, trace: Trace, before: Trace | None, near: set[str]) -> list[Check]:
    """What the last step returned or changed, the best first.

    `before` is the run without that step, and `near` has the names around the mutant.
    """

    def weight(check: Check) -> float:
        value = check.fact.value
        repeats_input = len(value) > len("True") and value in draft.steps[-1].code
        is_near = re.findall(r"\w+", f"_ {check.fact.subject}")[-1] in near
        return _weight(check, draft) + 3 * (is_prose(value) + repeats_input - is_near)

    checks = []
    for key, fact in trace.facts.items():
        is_result = draft.result in mentions(fact.subject) and fact.value != "None"
        earlier = before.facts.get(key) if before else None
        is_effect = before is not None and (earlier is None or earlier.value != fact.value)
        is_usable = not fact.is_wording and fact.value and (fact.value != "None" or earlier)
        if is_usable and (is_result or is_effect) and (check := _check(fact, "")):
            checks.append(check)
    usable = sorted((check for check in checks if _can_pin(check, draft)), key=weight)
    # A validator has no outcome but that it returns.
    result = trace.facts.get(f"equal {draft.result}")
    return usable or ([Check(result, None)] if result else [])
