"""Fuzzes one function: makes its calls, then shrinks and confirms what failed."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ..calls.shrinking import Shrinker
from ..calls.values import ValuePools
from .caller import Caller
from .cases import Call, Case, Trust, call_of, thresholds_in, trust_in
from .generation import RandomCalls, edge_calls
from .instances import Instances
from .members import Member, UnreachableError
from .outcomes import Outcome
from .plans import Plan, plans_for
from .triage import GUESSED_TYPES, Verdict, cause_of, is_large, triage

_SLOW_KINDS = ("hang", "memory")
#: All the calls of a function may take this many times the limit for one call.
_TIME_IN_LIMITS = 4
#: The share of the limit that a call gets once one has hung. A hang is confirmed at the full limit.
_SHARE_AFTER_HANG = 0.1
_NEIGHBOURS_OF_AN_EXAMPLE = 12
_MOST_FAILURES = 12
_MOST_SHRINKS = 600
#: Each simpler case that still hangs takes its whole time limit.
_MOST_SLOW_GAINS = 6


@dataclass
class Failure:
    case: Case
    outcome: Outcome
    verdict: Verdict
    count: int = 1


def _shrinker(case: Case) -> Shrinker:
    return Shrinker(is_minimal=True, thresholds=thresholds_in(case))


class FunctionFuzzer:
    def __init__(self, member: Member, instances: Instances | None, caller: Caller) -> None:
        self._member = member
        self._instances = instances
        self._caller = caller
        self._usual: Case = instances.usual if instances else ()
        self._seen: set[Case] = set()
        self._limit = caller.seconds
        self._failures: dict[tuple[object, ...], Failure] = {}
        self._seconds_left = _TIME_IN_LIMITS * caller.seconds
        self._avoids_large = False
        self.counts: Counter[str] = Counter()
        self.obstacles: Counter[str] = Counter()

    @property
    def is_out_of_time(self) -> bool:
        return self._seconds_left <= 0

    def _probe(self, plan: Plan) -> Outcome:
        return self._caller.call(
            (*self._usual, call_of(self._member, plan)), self._caller.seconds / 4
        )

    def _try(self, case: Case) -> None:
        if case in self._seen or (self._avoids_large and is_large(case)):
            return
        self._seen.add(case)
        outcome = self._caller.call(case, self._limit)
        is_slow = outcome.kind in _SLOW_KINDS
        self._seconds_left -= self._caller.seconds / 2 if is_slow else outcome.seconds
        if is_slow:
            self._avoids_large |= is_large(case)
            self._limit = self._caller.seconds * _SHARE_AFTER_HANG
        if self._instances and 0 < outcome.steps_left < len(case) - 1:
            # An earlier call failed, so the case ends there.
            case = case[: -outcome.steps_left]
            if is_slow:
                self._instances.avoid(case[-1].member)
            if case[-1].member and case[-1].member.name == self._member.name:
                outcome.steps_left = 0
        verdict = triage(outcome, case)
        self.counts[verdict.kind] += 1
        if verdict.kind == "ignored":
            self.obstacles[verdict.reason] += 1
        elif verdict.kind in ("crash", "doubt"):
            fresh = Failure(case, outcome, verdict, count=0)
            self._failures.setdefault((cause_of(outcome, case), verdict), fresh).count += 1

    def _cases(
        self, examples: list[Call], plans: list[Plan], calls: int, values: ValuePools, seed: int
    ) -> Iterator[Case]:
        for example in examples:
            if trust_in((example,)) >= Trust.LIKELY:
                simpler = _shrinker((example,)).simpler_steps(example)
                typed = (each for each in simpler if each.is_well_typed)
                nearby = islice(typed, _NEIGHBOURS_OF_AN_EXAMPLE)
                yield from ((*self._usual, step) for step in nearby)
        rng = random.Random(f"{seed} {self._member.name}")
        for plan in plans:
            share = -(-calls // len(plans))
            edges = list(islice(edge_calls(self._member, plan), share * 2 // 3 + 1))
            yield from ((*self._usual, step) for step in edges)
            histories = self._instances.after_one_call() if self._instances else []
            yield from ((*history, edges[0]) for history in histories)
            mixtures = RandomCalls(self._member, plan, values, rng)
            for _ in range(share - len(edges)):
                history = self._instances.random_history(rng) if self._instances else ()
                yield (*history, mixtures.after(history))

    def run(self, examples: list[Call], calls: int, values: ValuePools, seed: int) -> None:
        self._caller.reset()
        try:
            plans = plans_for(self._member, self._probe)
        except UnreachableError:
            if not examples:
                raise
            plans = []
        for example in examples:
            if not self.is_out_of_time:
                self._try((*self._usual, example))
        for case in self._cases(examples, plans, calls, values, seed):
            if self.is_out_of_time:
                break
            self._try(case)

    def _confirmed(self, failure: Failure) -> Failure | None:
        """The simplest form of a failure that a new process repeats. None if there is none."""
        cause = cause_of(failure.outcome, failure.case)
        is_slow = failure.outcome.kind in _SLOW_KINDS
        short = self._caller.seconds * _SHARE_AFTER_HANG if failure.outcome.kind == "hang" else None

        def is_same(outcome: Outcome, case: Case) -> bool:
            kinds = ("crash", failure.verdict.kind)
            return cause_of(outcome, case) == cause and triage(outcome, case).kind in kinds

        def attempt(case: Case) -> Case | None:
            if case[-1].member is not last or not all(step.is_well_typed for step in case):
                return None
            outcome = self._caller.call(case, short or self._caller.seconds / 2)
            return case if is_same(outcome, case) else None

        last = failure.case[-1].member
        gains = _shrinker(failure.case).shrink(failure.case, attempt, _MOST_SHRINKS)
        *_, shrunk = failure.case, *islice(gains, _MOST_SLOW_GAINS if is_slow else None)
        for case in [shrunk] if shrunk is failure.case else [shrunk, failure.case]:
            outcome = self._caller.call_in_new_process(case)
            if is_same(outcome, case):
                return Failure(case, outcome, triage(outcome, case), failure.count)
        if failure.outcome.kind == "hang" or failure.verdict.kind == "doubt":
            return None
        doubt = Verdict("doubt", "it fails only after other calls, or by chance")
        return Failure(failure.case, failure.outcome, doubt, failure.count)

    def failures(self) -> list[Failure]:
        """One for each cause."""
        mostly_returns = 2 * self.counts["returned"] >= self.counts.total()
        relevant = [
            each
            for each in self._failures.values()
            if mostly_returns or each.verdict.reason != GUESSED_TYPES
        ]
        by_cause: dict[tuple[str, ...], Failure] = {}
        for failure in sorted(relevant, key=lambda each: each.verdict.kind != "crash"):
            cause = cause_of(failure.outcome, failure.case)
            if cause in by_cause:
                by_cause[cause].count += failure.count
            elif len(by_cause) < _MOST_FAILURES and (confirmed := self._confirmed(failure)):
                by_cause[cause] = confirmed
        return list(by_cause.values())
