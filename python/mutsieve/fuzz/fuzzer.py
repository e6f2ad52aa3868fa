"""Fuzzes one function: makes its calls, then shrinks and confirms what failed."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ..calls.shrinking import Shrinker
from ..calls.values import ValuePools
from ..channel import Message
from .caller import Caller
from .cases import Call, Case, Trust, call_of, parts_of, thresholds_in, trust_in
from .corpus import Corpus
from .generation import RandomCalls, edge_calls
from .instances import Instances
from .members import Member, UnreachableError
from .mutation import Mutator, Vocabulary
from .outcomes import Outcome
from .plans import Plan, plans_for
from .triage import GUESSED_TYPES, NOT_REPEATED, Verdict, cause_of, is_large, triage

_SLOW_KINDS = ("hang", "memory")
#: All the calls of a function may take this many times the limit for one call.
TIME_IN_LIMITS = 4
#: The share of the limit that a call gets once one has hung. A hang is confirmed at the full limit.
_SHARE_AFTER_HANG = 0.1
_NEIGHBOURS_OF_AN_EXAMPLE = 12
MOST_FAILURES = 12
_MOST_SHRINKS = 600
#: Each simpler case that still hangs takes its whole time limit.
_MOST_SLOW_GAINS = 6


@dataclass
class Failure:
    case: Case
    outcome: Outcome
    verdict: Verdict
    count: int = 1


def tally(counts: Counter[str], obstacles: Counter[str]) -> Message:
    """`counts` are by the kind of verdict, and `obstacles` by the reason for ignoring a call."""
    return {
        **{kind: counts[kind] for kind in ("returned", "rejected", "ignored")},
        "failed": counts["crash"] + counts["doubt"],
        "obstacle": next((reason for reason, _ in obstacles.most_common(1)), None),
    }


def _shrinker(case: Case) -> Shrinker:
    return Shrinker(is_minimal=True, thresholds=thresholds_in(case))


class FunctionFuzzer:
    def __init__(
        self,
        member: Member,
        instances: Instances | None,
        caller: Caller,
        vocabulary: Vocabulary,
        seed: int,
    ) -> None:
        self._member = member
        self._instances = instances
        self._caller = caller
        self._usual: Case = instances.usual if instances else ()
        self._seen: set[Case] = set()
        self._limit = caller.seconds
        self._failures: dict[tuple[object, ...], Failure] = {}
        self._seconds_left = TIME_IN_LIMITS * caller.seconds
        self._avoids_large = False
        self._vocabulary = vocabulary
        self._rng = random.Random(f"{seed} {member.name}")
        self._corpus = Corpus[Case](self._rng)
        self._patterns: list[tuple[str, int]] = []
        #: The files and lines that the calls ran.
        self.reached: set[tuple[str, int]] = set()
        self.is_cut_short = False
        self.counts: Counter[str] = Counter()
        self.obstacles: Counter[str] = Counter()

    def _learn(self, case: Case | None, found: Message) -> None:
        jumps = list(map(tuple, found.get("jumps", ())))
        self._corpus.note(jumps, case)
        self.reached.update((path, line) for path, _, line in jumps)
        self._vocabulary.learn(found.get("texts", ()), found.get("numbers", ()))
        self._patterns += found.get("patterns", ())

    def _probe(self, plan: Plan) -> Outcome:
        return self._caller.call(
            (*self._usual, call_of(self._member, plan)), self._caller.seconds / 4
        )

    def _try(self, case: Case) -> None:
        if case in self._seen or (self._avoids_large and is_large(case)):
            return
        self._seen.add(case)
        outcome = self._caller.call(case, self._limit, is_traced=True)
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
        self._learn(None if is_slow or verdict.kind == "ignored" else case, outcome.found)
        if verdict.kind == "ignored":
            self.obstacles[verdict.reason] += 1
        elif verdict.kind in ("crash", "doubt"):
            fresh = Failure(case, outcome, verdict, count=0)
            self._failures.setdefault((cause_of(outcome, case), verdict), fresh).count += 1

    def _cases(
        self, examples: list[Call], plans: list[Plan], calls: int, values: ValuePools
    ) -> Iterator[Case]:
        yield from ((*self._usual, example) for example in examples)
        for example in examples:
            if trust_in((example,)) >= Trust.LIKELY:
                simpler = _shrinker((example,)).simpler_steps(example)
                typed = (each for each in simpler if each.is_well_typed)
                nearby = islice(typed, _NEIGHBOURS_OF_AN_EXAMPLE)
                yield from ((*self._usual, step) for step in nearby)
        rng = self._rng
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

    def _mutations(self, patience: int) -> Iterator[Case]:
        mutator = Mutator(self._rng, self._vocabulary)
        for case in self._corpus.starts(patience):
            # Drawing from a pattern is slow, so it waits until there is a text to change.
            while self._patterns and any(type(each) in (str, bytes) for each in parts_of(case)):
                self._vocabulary.learn_pattern(*self._patterns.pop(0))
            at = -1 if self._rng.random() < 0.7 else self._rng.randrange(len(case))
            steps = list(case)
            steps[at] = replace(case[at], source=mutator.mutated(case[at].source))
            if steps[at].source != case[at].source and steps[at].is_well_typed:
                yield tuple(steps)

    def run(self, examples: list[Call], calls: int, values: ValuePools) -> None:
        self._caller.reset()
        try:
            plans = plans_for(self._member, self._probe)
        except UnreachableError:
            if not examples:
                raise
            plans = []
        for case in self._cases(examples, plans, calls, values):
            if self._seconds_left <= 0:
                self.is_cut_short = True
                return
            self._try(case)
        for case in self._mutations(calls):
            if self._seconds_left <= 0:
                return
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
        return Failure(failure.case, failure.outcome, NOT_REPEATED, failure.count)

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
            elif len(by_cause) < MOST_FAILURES and (confirmed := self._confirmed(failure)):
                by_cause[cause] = confirmed
        return list(by_cause.values())
