"""Compares two runs of a program, and picks what a test should assert."""

import ast
import difflib
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from ...channel import Message
from ..code import expression, is_prose, mentions, scalar
from ..focus import Focus
from ..host.runner import Runner, Trace
from ..host.surroundings import is_unrepeatable
from ..observe.facts import Fact
from ..originals import Originals
from ..program import ERROR, Program
from ..seeds.suite import Origin

_SHORT_TEXT, _SHORTEST_PART, _LONGEST_PART = 70, 4, 80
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
    program: Program
    original: Trace
    mutated: Trace
    #: The best first. With none, the two differ in whether or what they raise.
    checks: list[Check]
    is_wording: bool = False


def _plain(text: object) -> str:
    return str(text).replace("XX", "").lower()


def _is_reworded(fact: Fact, mutated: str | None, change: str) -> bool:
    """Whether two values differ only in the messages that they hold."""
    if fact.form == "warning" or ".headers[" in fact.subject:
        return False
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


def _part_of(text: str, other: str, again: str | None = None) -> str:
    """A short piece of `text`, between tags or line ends, that `other` lacks and `again` has."""
    pieces = [
        each.strip() for line in text.splitlines() for each in (*re.split(r"<[^>]*>", line), line)
    ]
    # Whole words, since two signatures may share a letter by chance.
    words, others = (re.findall(r"\w+|\W", each[:2000]) for each in (text, again or text))
    blocks = (
        difflib.SequenceMatcher(None, words, others, autojunk=False).get_matching_blocks()
        if words != others
        else []
    )
    if words != others and sorted(words) == sorted(others):
        return ""  # Only the order changes, as that of a set does, and any part may do so next.
    shared = ("".join(words[start : start + size]).strip() for start, _, size in blocks)
    pieces += [each for each in shared if len(each) >= _SHORTEST_PART]
    start = sum(1 for _ in takewhile(bool, map(str.__eq__, text, other)))
    pieces.append(text[max(0, start - 15) : start + 25].strip() * (words == others))
    usable = (each for each in pieces if re.search(r"\w", each) and len(each) <= _LONGEST_PART)
    return next((each for each in usable if each not in other and each in (again or text)), "")


def _text_in(value: str | None, form: str) -> str | None:
    """The text that a fact's value stands for, if it is one."""
    if value is None or form == "text":
        return value
    text = scalar(expression(value)) if form == "equal" else None
    return text if isinstance(text, str) else None


def _check(fact: Fact, mutated: str | None, again: Fact | None = None) -> Check | None:
    """`again` is the fact in other surroundings. Of a text that changes there, a part may stay."""
    text, other = _text_in(fact.value, fact.form), _text_in(mutated, fact.form) or ""
    is_long = fact.form == "text" and not 0 < len(fact.value) <= _SHORT_TEXT
    if text is None or not (is_long or (again and again.value != fact.value)):
        return Check(fact, mutated)
    if part := _part_of(text, other, _text_in(again.value, again.form) if again else None):
        return Check(fact, mutated, part)
    part = _part_of(other, text) if is_long and (again or fact).value == fact.value else ""
    return Check(fact, mutated, part, is_absent=True) if part else None


def _weight(check: Check, program: Program) -> float:
    fact = check.fact
    is_direct = fact.subject.startswith((program.result or ERROR, ERROR))
    return (
        fact.weight
        + 3 * (check.mutated is None)
        + 4 * check.is_absent
        - is_direct
        + len(fact.subject) / 100
    )


def _can_pin(check: Check, program: Program) -> bool:
    source = "\n".join(step.code for step in program.steps)
    return not is_unrepeatable(check.part or check.fact.value, source)


def _is_equal(fact: Fact, other: str | None) -> bool:
    """Whether an assertion would take the two for equal, as it does 4 and 4.0."""
    if other is None or other == fact.value or fact.form != "equal":
        return other == fact.value
    first, second = (_NUMBER.fullmatch(each) for each in (fact.value, other))
    return bool(first and second and math.isclose(float(first[1]), float(second[1]), rel_tol=1e-6))


def _changed(original: Trace, mutated: Trace, repeat: Callable[[], Trace]) -> Iterator[Check]:
    for key, fact in original.facts.items():
        other = mutated.facts[key].value if key in mutated.facts else None
        if not _is_equal(fact, other) and (check := _check(fact, other, repeat().facts.get(key))):
            yield check
    for key, fact in mutated.facts.items():
        if fact.if_absent and key not in original.facts:
            yield Check(fact, fact.value, is_absent=True)


def holds_in(check: Check, trace: Trace) -> bool:
    fact = trace.facts.get(check.fact.key)
    if check.part:
        text = _text_in(fact.value, fact.form) if fact else None
        return text is not None and (check.part in text) != check.is_absent
    return fact is None if check.is_absent else fact is not None and fact.value == check.fact.value


def _compared(
    program: Program, original: Trace, mutated: Trace, change: str, repeat: Callable[[], Trace]
) -> Difference | None:
    """`repeat` runs the original again. What differs then comes from chance or the machine."""
    if mutated.was_stopped:
        return None
    raised = [trace.error and trace.error["type"] for trace in (original, mutated)]
    if not mutated.is_complete or raised[0] != raised[1]:
        is_stable = repeat().is_complete and repeat().error == original.error
        return Difference(program, original, mutated, []) if is_stable else None
    changed = _changed(original, mutated, repeat)
    checks = [each for each in changed if _can_pin(each, program) and holds_in(each, repeat())]
    checks.sort(key=lambda check: _weight(check, program))
    # An error whose message cannot even be read has changed in more than its wording.
    readable = (c for c in checks if c.mutated is not None or c.fact.subject != f"str({ERROR})")
    worded = [c for c in readable if c.fact.is_wording or _is_reworded(c.fact, c.mutated, change)]
    # The length of a reworded value, or a part of it, differs too.
    texts = (c.fact for c in worded if _text_in(c.fact.value, c.fact.form) is not None)
    subjects = [fact.subject for fact in texts if fact.subject not in ("log", "warning")]
    values = [
        c
        for c in checks
        if c not in worded
        and not any(f"({s})" in c.fact.subject or f"{s}[" in c.fact.subject for s in subjects)
    ]
    return Difference(program, original, mutated, values or worded, not values) if checks else None


class Comparer:
    """Runs programs on one mutant. `change` is what that alters: `text`, `message` or `code`."""

    def __init__(self, originals: Originals, runner: Runner, change: str) -> None:
        """`runner` is that of the originals if the mutant can be swapped in there."""
        self._originals, self._runner, self._change = originals, runner, change
        self._is_swapped = runner is originals.runner
        #: The CPU time that the mutant has used.
        self.seconds = 0.0

    def _options(self, program: Program) -> Message:
        # A new process has yet to set up what the tests share.
        seconds = 0.5 + 5 * self._originals.run(program).seconds
        return {"isMutated": True, "seconds": seconds} if self._is_swapped else {}

    def _run_mutant(self, program: Program, **more: object) -> Trace:
        origin = self._originals.suite.origins[program.test]
        mutated = self._runner.run(program, origin, **self._options(program), **more)
        self.seconds += mutated.seconds or 0.5
        return mutated

    def compare(self, program: Program) -> Difference | None:
        original, repeat = self._originals.run(program), partial(self._originals.rerun, program)
        return _compared(program, original, self._run_mutant(program), self._change, repeat)

    def kills(self, source: str, origin: Origin, is_module: bool) -> bool:
        """Whether a test passes on the original and fails on the mutant.

        A new file must pass in other surroundings too. An existing test need not, as its own
        assertions may not.
        """
        runners = [self._originals.runner, *[self._originals.elsewhere(origin)] * is_module]
        runs = (
            each.run_source(source, origin, isModule=is_module) for each in dict.fromkeys(runners)
        )
        if not all(each.has_passed for each in runs):
            return False
        mutated = self._runner.run_source(
            source, origin, isModule=is_module, isMutated=self._is_swapped
        )
        return not (mutated.has_passed or mutated.was_stopped)

    def infects(self, program: Program, focus: Focus) -> bool:
        """Whether the mutant gives its function another value, or passes another one on."""
        options: Message = {
            "trace": "states",
            "watched": [focus.file, *focus.lines],
            "isObserved": False,
        }
        run = partial(
            self._originals.runner.run,
            program,
            self._originals.suite.origins[program.test],
            **options,
        )
        state = run().state
        return self._run_mutant(program, **options).state != state == run().state


def outcomes(program: Program, trace: Trace, before: Trace | None, near: set[str]) -> list[Check]:
    """What the last step returned or changed, the best first.

    `before` is the run without that step, and `near` has the names around the mutant.
    """

    def weight(check: Check) -> float:
        value = check.fact.value
        repeats_input = len(value) > len("True") and value in program.steps[-1].code
        is_near = re.findall(r"\w+", f"_ {check.fact.subject}")[-1] in near
        return _weight(check, program) + 3 * (is_prose(value) + repeats_input - is_near)

    checks = []
    for key, fact in trace.facts.items():
        is_result = program.result in mentions(fact.subject) and fact.value != "None"
        earlier = before.facts.get(key) if before else None
        is_effect = before is not None and (earlier is None or earlier.value != fact.value)
        is_usable = not fact.is_wording and fact.value and (fact.value != "None" or earlier)
        if is_usable and (is_result or is_effect) and (check := _check(fact, None)):
            checks.append(check)
    usable = sorted((check for check in checks if _can_pin(check, program)), key=weight)
    # A validator has no outcome but that it returns.
    result = trace.facts.get(f"equal {program.result}")
    return usable or ([Check(result, None)] if result else [])
