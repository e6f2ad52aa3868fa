"""Turns a difference into a witness: a short test that has been run on both versions."""

from collections.abc import Iterator
from dataclasses import replace

from ...calls.script import mentions
from ...channel import Message
from ..doubts import doubt_about
from ..replay import ERROR
from ..sentences import double_quoted
from .comparison import Check, Comparer, Difference, holds_in, outcomes
from .draft import Step
from .focus import Focus
from .naming import action_in
from .originals import Originals
from .simplifying import simpler
from .writing import Written

_MOST_WAYS = 3
#: In lines of its body.
_LONGEST_LOOP = 2


def _summary(difference: Difference) -> object:
    """Equal for two differences that one test could stand for."""
    status = difference.original.status(difference.draft)
    first = [check.fact.key for check in difference.checks[:1]]
    return difference.original.error, status and status.value, first


def _with_status(difference: Difference, checks: list[Check]) -> list[Check]:
    """A test of a request checks the status first, unless the request is only a means."""
    draft = difference.draft
    status = difference.original.status(draft)
    if not status or (checks and checks[0].fact == status):
        return checks
    is_means = checks and draft.result not in mentions(checks[0].fact.subject)
    return checks if is_means and status.value < "400" else [Check(status, None), *checks]


class Finisher:
    def __init__(self, focus: Focus, originals: Originals, comparer: Comparer) -> None:
        self._focus, self._originals, self._comparer = focus, originals, comparer

    def _shrunk(self, difference: Difference) -> Difference:
        """Without the steps and fixtures that the same difference does not need."""
        known = self._originals.shortest.get(difference.draft)
        for draft in [known] if known else simpler(difference.draft):
            if draft == difference.draft:
                break
            trace = self._originals.run(draft)
            is_alike = trace.is_complete and trace.error == difference.original.error
            smaller = self._comparer.compare(draft) if is_alike and not trace.crash else None
            if smaller and not smaller.is_wording and _summary(smaller) == _summary(difference):
                return self._shrunk(smaller)
        return difference

    def _without_idle_action(self, difference: Difference) -> Difference:
        """What differs may have done so before the last step, which is then needless."""
        draft, checks = difference.draft, difference.checks
        last = draft.steps[-1]
        made = {draft.result, *last.binds, *mentions(ERROR)}
        if not checks or last.code == "pass" or made.intersection(mentions(checks[0].fact.subject)):
            return difference
        shorter = draft.without([len(draft.steps) - 1])
        shorter = replace(shorter, steps=shorter.steps or (Step("pass"),))
        trace = self._originals.run(shorter)
        other = self._comparer.compare(shorter) if trace.is_complete and not trace.error else None
        # The variable that the check reads may now be the last step's, and rank otherwise.
        if not (other and checks[0] in other.checks):
            return difference
        return other._replace(checks=list(dict.fromkeys([checks[0], *other.checks])))

    def _tidied(self, difference: Difference) -> Difference:
        shrunk = self._shrunk(difference)
        shorter = self._without_idle_action(shrunk)
        return shrunk if shorter is shrunk else self._tidied(shorter)

    def _ways(self, difference: Difference) -> Iterator[list[Check]]:
        """What a test could assert, the best first."""
        draft, original = difference.draft, difference.original
        found = difference.checks
        if not found and not original.error:
            # The mutant raises, so any outcome of the original will do.
            idle = Step("pass", draft.steps[-1].contexts)
            earlier = replace(draft, steps=(*draft.steps[:-1], idle))
            before = self._originals.run(earlier) if earlier != draft else None
            before = before if before and before.is_complete else None
            found = outcomes(draft, original, before, self._focus.near)
            found = [each for each in found if holds_in(each, self._originals.rerun(draft))]
        for check in found[:_MOST_WAYS]:
            yield _with_status(difference, [check])
        if original.error and not difference.checks:
            yield []

    def _is_proven(self, written: Written) -> bool:
        draft = written.as_draft()
        if not self._originals.passes_in_every_case(draft):
            return False
        mutated = self._comparer.run_mutant(draft)
        return not mutated.is_complete and not mutated.was_stopped

    def _doubt(self, difference: Difference, written: Written) -> str | None:
        draft, error = difference.draft, difference.original.error
        is_direct = action_in(draft.steps[-1].code) == self._focus.name.strip("_").lower()
        # What the project's own test expects to be raised is no surprise.
        raised = error["type"] if error and draft.changes else ""
        called = self._focus.definition if is_direct else None
        return doubt_about("\n".join(written.assertions), raised, called)

    def witness(self, found: Difference) -> Message | None:
        """None if no test could be written that passes on the original and fails on the mutant."""
        difference = self._tidied(found)
        draft = difference.draft
        origin = self._originals.suite.origins[draft.test]
        tests = (Written(difference, checks, origin) for checks in self._ways(difference))
        if not (written := next(filter(self._is_proven, tests), None)):
            return None
        self._originals.shortest |= {found.draft: draft, draft: draft}
        witness: Message = {
            "outcome": "found",
            "description": written.sentence(),
            "example": written.example(),
            "ran": sorted(difference.original.places),
        }
        if any(step.is_loop and step.code.count("\n") > _LONGEST_LOOP for step in draft.steps):
            witness["isClumsy"] = True
        if not draft.changes:
            should = written.assertions[-1] if written.assertions else written.lines[-2].strip()
            witness["existingTest"] = {"id": draft.test, "shouldAssert": double_quoted(should)}
        doubt = self._doubt(difference, written)
        return {**witness, "doubt": doubt} if doubt else witness
