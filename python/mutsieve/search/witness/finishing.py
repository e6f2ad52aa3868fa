"""Turns a difference into a witness: a short test that has been run on both versions."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from ...channel import Message
from ..code import mentions
from ..focus import Focus
from ..host.surroundings import is_local
from ..oracles.differs import Check, Comparer, Difference, holds_in, outcomes
from ..oracles.doubts import doubt_about
from ..originals import Originals
from ..program import ERROR, Program, Step
from ..seeds.suite import Origin
from ..shrink import Shrinker
from ..write.in_place import Change, InPlace
from ..write.tests import Written
from ..write.words import action_in

_MOST_WAYS, _MOST_SHRINKS = 3, 80
#: In lines of its body.
_LONGEST_LOOP = 2


def _summary(difference: Difference) -> object:
    """Equal for two differences that one test could stand for."""
    status = difference.original.status(difference.program)
    first = [check.fact.key for check in difference.checks[:1]]
    return difference.original.error, status and status.value, first


def _with_status(difference: Difference, checks: list[Check]) -> list[Check]:
    """A test of a request checks the status first, unless the request is only a means."""
    program = difference.program
    status = difference.original.status(program)
    if not status or (checks and checks[0].fact == status):
        return checks
    is_means = checks and program.result not in mentions(checks[0].fact.subject)
    return checks if is_means and status.value < "400" else [Check(status, None), *checks]


class Finisher:
    def __init__(self, focus: Focus, originals: Originals, comparer: Comparer) -> None:
        self._focus, self._originals, self._comparer = focus, originals, comparer

    def _shrunk(self, difference: Difference) -> Difference:
        """Without the steps and fixtures that the same difference does not need."""
        alike = [difference]

        def is_alike(program: Program) -> bool:
            trace = self._originals.run(program)
            runs = (
                trace.is_complete and trace.error == difference.original.error and not trace.crash
            )
            smaller = self._comparer.compare(program) if runs else None
            if smaller and not smaller.is_wording and _summary(smaller) == _summary(difference):
                alike.append(smaller)
            return alike[-1] is smaller

        known = self._originals.shortest.get(difference.program)
        if known and known != difference.program:
            is_alike(known)
        list(Shrinker(is_minimal=False).shrink(alike[-1].program, is_alike, _MOST_SHRINKS))
        return alike[-1]

    def _without_idle_action(self, difference: Difference) -> Difference:
        """What differs may have done so before the last step, which is then needless."""
        program, checks = difference.program, difference.checks
        last = program.steps[-1]
        made = {program.result, *last.binds, *mentions(ERROR)}
        if not checks or last.code == "pass" or made.intersection(mentions(checks[0].fact.subject)):
            return difference
        shorter = program.without([len(program.steps) - 1])
        shorter = replace(shorter, steps=shorter.steps or (Step("pass"),))
        trace = self._originals.run(shorter)
        other = self._comparer.compare(shorter) if trace.is_complete and not trace.error else None
        # The variable that the check reads may now be the last step's, and rank otherwise.
        same = [c for c in other.checks if c.fact.key == checks[0].fact.key] if other else []
        if not (other and same and same[0].fact.value == checks[0].fact.value):
            return difference
        return other._replace(checks=list(dict.fromkeys([*same, *other.checks])))

    def _tidied(self, difference: Difference) -> Difference:
        shrunk = self._shrunk(difference)
        shorter = self._without_idle_action(shrunk)
        return shrunk if shorter is shrunk else self._tidied(shorter)

    def _ways(self, difference: Difference) -> Iterator[list[Check]]:
        """What a test could assert, the best first."""
        program, original = difference.program, difference.original
        found = difference.checks
        if not found and not original.error:
            # The mutant raises, so any outcome of the original will do.
            idle = Step("pass", program.steps[-1].contexts)
            earlier = replace(program, steps=(*program.steps[:-1], idle))
            before = self._originals.run(earlier) if earlier != program else None
            before = before if before and before.is_complete else None
            found = outcomes(program, original, before, self._focus.near)
            found = [each for each in found if holds_in(each, self._originals.rerun(program))]
        for check in found[:_MOST_WAYS]:
            yield _with_status(difference, [check])
        if original.error and not difference.checks:
            yield []

    def _is_proven(self, written: Written, origin: Origin) -> bool:
        """The very text that will be shown is run."""
        module, start = written.example()["source"], self._originals.runner.start
        needs_pytest = (
            origin.is_unittest and "pytest" in mentions(module) and not start["hasPytest"]
        )
        if needs_pytest or is_local(written.function, origin.file.code):
            return False
        return self._comparer.kills(module, origin, is_module=True)

    def _in_place(self, found: Difference, written: Written, origin: Origin) -> Message:
        """An assertion for the test itself if one kills, and otherwise a new test after it."""
        in_place = InPlace(origin)

        def kills(changes: list[Change], name: str) -> bool:
            with contextlib.suppress(SyntaxError):  # The statement shares its line.
                return self._comparer.kills(in_place.function(changes, name), origin, False)
            return False

        for check in found.checks[:_MOST_WAYS]:
            for lines, changes in in_place.assertions(found, check):
                if kills(changes, origin.test.name):
                    existing = {"id": origin.id, "shouldAssert": lines}
                    return {
                        "existingTest": existing,
                        "edit": in_place.edit(changes, origin.test.name),
                    }
        changes = in_place.new_test(written.function)
        return (
            {"edit": in_place.edit(changes, written.name)} if kills(changes, written.name) else {}
        )

    def _doubt(self, difference: Difference, written: Written) -> str | None:
        if self._originals.keeps_secrets:
            return (
                "The tests do not start with other secrets, so its value may come from one. "
                "Name those that must stay in the setting env."
            )
        program, error = difference.program, difference.original.error
        is_direct = action_in(program.steps[-1].code) == self._focus.name.strip("_").lower()
        # What the project's own test expects to be raised is no surprise.
        raised = error["type"] if error and program.changes else ""
        called = self._focus.definition if is_direct else None
        return doubt_about("\n".join(written.assertions), raised, called)

    def witness(self, found: Difference) -> Message | None:
        """None if no test could be written that passes on the original and fails on the mutant."""
        difference = self._tidied(found)
        program = difference.program
        origin = self._originals.suite.origins[program.test]
        tests = (
            Written(difference, checks, origin, is_pinned)
            for is_pinned in dict.fromkeys([False, bool(origin.case)])
            for checks in self._ways(difference)
        )
        if not (written := next((each for each in tests if self._is_proven(each, origin)), None)):
            return None
        self._originals.shortest |= {found.program: program, program: program}
        witness: Message = {
            "outcome": "found",
            "description": written.sentence(),
            "example": written.example(),
            "ran": sorted(difference.original.places),
        }
        if any(step.is_loop and step.code.count("\n") > _LONGEST_LOOP for step in program.steps):
            witness["isClumsy"] = True
        if origin.is_in_its_file:
            witness |= self._in_place(found, written, origin)
        doubt = self._doubt(difference, written)
        return {**witness, "doubt": doubt} if doubt else witness
