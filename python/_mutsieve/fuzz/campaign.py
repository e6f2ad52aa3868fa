"""Fuzzes one function: makes its calls, then shrinks and confirms what failed."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from _mutsieve.fuzz.caller import Caller
from _mutsieve.fuzz.cases import Case, Step, Trust, statements_of, trust_in
from _mutsieve.fuzz.generation import Mixer, edge_steps, mixed_step
from _mutsieve.fuzz.instances import Instances
from _mutsieve.fuzz.members import Member, UnreachableError
from _mutsieve.fuzz.outcomes import Outcome
from _mutsieve.fuzz.plans import Plan, plans_for
from _mutsieve.fuzz.shrinking import shrink, simpler_steps
from _mutsieve.fuzz.triage import GUESSED_TYPES, Verdict, cause_of, is_large, triage

_SLOW_KINDS = ("hang", "memory")
#: A function's calls may together take this many times the limit for one.
_TIME_IN_LIMITS = 4
#: The share of the limit that a call gets once one has hung. A hang is confirmed at the full limit.
_HURRIED = 0.1
_NEIGHBOURS_OF_AN_EXAMPLE = 12
_MOST_FAILURES = 12


@dataclass
class Failure:
    case: Case
    outcome: Outcome
    verdict: Verdict
    count: int = 1


class Campaign:
    def __init__(self, member: Member, instances: Instances | None, caller: Caller) -> None:
        self._member = member
        self._instances = instances
        self._caller = caller
        self._usual: Case = instances.usual if instances else ()
        self._seen: set[str] = set()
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
        return self._caller.call((*self._usual, Step(self._member, plan)), self._caller.seconds / 4)

    def _try(self, case: Case) -> None:
        text = "\n".join(statements_of(case, set()))
        if text in self._seen or (self._avoids_large and is_large(case)):
            return
        self._seen.add(text)
        outcome = self._caller.call(case, self._limit)
        is_slow = outcome.kind in _SLOW_KINDS
        self._seconds_left -= self._caller.seconds / 2 if is_slow else outcome.seconds
        if is_slow:
            self._avoids_large |= is_large(case)
            self._limit = self._caller.seconds * _HURRIED
        if self._instances and 0 < outcome.steps_left < len(case) - 1:
            # The history failed, so the call at which it did is the last one.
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
        self, examples: list[Step], plans: list[Plan], calls: int, mixer: Mixer, seed: int
    ) -> Iterator[Case]:
        for example in examples:
            if trust_in((example,)) >= Trust.LIKELY:
                nearby = islice(simpler_steps(example), _NEIGHBOURS_OF_AN_EXAMPLE)
                yield from ((*self._usual, step) for step in nearby)
        chance = random.Random(f"{seed} {self._member.name}")
        for plan in plans:
            share = -(-calls // len(plans))
            edges = list(islice(edge_steps(self._member, plan), share * 2 // 3 + 1))
            yield from ((*self._usual, step) for step in edges)
            histories = self._instances.after_one_call() if self._instances else []
            yield from ((*history, edges[0]) for history in histories)
            pools = mixer.pools(self._member, plan)
            for _ in range(share - len(edges)):
                history = self._instances.any(chance) if self._instances else ()
                yield (*history, mixed_step(self._member, pools, history, chance))

    def run(self, examples: list[Step], calls: int, mixer: Mixer, seed: int) -> None:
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
        for case in self._cases(examples, plans, calls, mixer, seed):
            if self.is_out_of_time:
                break
            self._try(case)

    def _settled(self, failure: Failure) -> Failure | None:
        """The simplest form of a failure that a new process repeats. None if it was a fluke."""
        cause = cause_of(failure.outcome, failure.case)
        is_slow = failure.outcome.kind in _SLOW_KINDS
        hurried = self._caller.seconds * _HURRIED if failure.outcome.kind == "hang" else None

        def is_same(outcome: Outcome, case: Case) -> bool:
            kinds = ("crash", failure.verdict.kind)
            return cause_of(outcome, case) == cause and triage(outcome, case).kind in kinds

        def still_fails(case: Case) -> bool:
            return is_same(self._caller.call(case, hurried or self._caller.seconds / 2), case)

        shrunk = shrink(failure.case, still_fails, most_gains=6 if is_slow else 100)
        for case in [shrunk] if shrunk is failure.case else [shrunk, failure.case]:
            outcome = self._caller.call_afresh(case)
            if is_same(outcome, case):
                return Failure(case, outcome, triage(outcome, case), failure.count)
        if failure.outcome.kind == "hang" or failure.verdict.kind == "doubt":
            return None
        doubt = Verdict("doubt", "it fails only after other calls, or by chance")
        return Failure(failure.case, failure.outcome, doubt, failure.count)

    def failures(self) -> list[Failure]:
        """One for each cause."""
        mostly_returns = 2 * self.counts["returned"] >= self.counts.total()
        telling = [
            each
            for each in self._failures.values()
            if mostly_returns or each.verdict.reason != GUESSED_TYPES
        ]
        by_cause: dict[tuple[str, ...], Failure] = {}
        for failure in sorted(telling, key=lambda each: each.verdict.kind != "crash"):
            cause = cause_of(failure.outcome, failure.case)
            if cause in by_cause:
                by_cause[cause].count += failure.count
            elif len(by_cause) < _MOST_FAILURES and (settled := self._settled(failure)):
                by_cause[cause] = settled
        return list(by_cause.values())
