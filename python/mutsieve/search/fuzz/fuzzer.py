"""The fuzzer's loop: tries programs, keeps those that go a new way, and confirms what failed."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from ...channel import Message
from ..edits.literals import Mutator, Vocabulary
from ..oracles.crashes import GUESSED_TYPES, NOT_REPEATED, Verdict, cause_of, is_large, triage
from ..oracles.outcomes import Outcome
from ..program import Program
from ..seeds.cases import Call, Case, case_of, parts_of, thresholds_in
from ..shrink import Shrinker
from .caller import Caller
from .corpus import Corpus

SLOW_KINDS = ("hang", "memory")
#: All the calls of a function may take this many times the limit for one call.
_TIME_IN_LIMITS = 4
#: The share of the limit that a call gets once one has hung. A hang is confirmed at the full limit.
_SHARE_AFTER_HANG = 0.1
_MOST_FAILURES = 12
_MOST_SHRINKS, _MOST_SHRINKS_OF_A_TEST = 600, 40
#: Each simpler case that still hangs takes its whole time limit.
_MOST_SLOW_GAINS = 6


@dataclass
class Crash:
    program: Program
    outcome: Outcome
    verdict: Verdict
    count: int = 1


def shrinker_for(case: Case) -> Shrinker:
    return Shrinker(is_minimal=True, thresholds=thresholds_in(case))


def _is_well_typed(program: Program) -> bool:
    return all(step.is_well_typed for step in program.steps if isinstance(step, Call))


class Fuzzer:
    """For one function. A subclass has the seeds."""

    def __init__(self, caller: Caller, vocabulary: Vocabulary, seed: str) -> None:
        self.caller, self._vocabulary, self.rng = caller, vocabulary, random.Random(seed)
        self.mutator = Mutator(self.rng, vocabulary, is_rough=True)
        self.corpus = Corpus[Program](self.rng)
        self.tried: set[Program] = set()
        #: The places, as `path:line`, that the programs ran.
        self.reached: set[str] = set()
        self.is_cut_short = False
        self._limit, self._seconds_left = caller.seconds, _TIME_IN_LIMITS * caller.seconds
        self._avoids_large = False
        self._patterns: list[tuple[str, int]] = []
        self._failures: dict[tuple[object, ...], Crash] = {}
        #: By the kind of verdict, and by the reason for ignoring a call.
        self._counts: Counter[str] = Counter()
        self._obstacles: Counter[str] = Counter()

    def blamed(self, program: Program, outcome: Outcome) -> Program | None:
        """The part of a program that its outcome is about. None if that is not this function."""
        return program

    def changed(self, program: Program) -> Program:
        # Drawing from a pattern is slow, so it waits until there is a text to change.
        while self._patterns and any(
            type(each) in (str, bytes) for each in parts_of(case_of(program))
        ):
            self._vocabulary.learn_pattern(*self._patterns.pop(0))
        changed = self.mutator.changed(program)
        return changed if _is_well_typed(changed) else program

    def try_one(self, whole: Program) -> None:
        if whole in self.tried or (self._avoids_large and is_large(case_of(whole))):
            return
        self.tried.add(whole)
        outcome = self.caller.call(whole, self._limit, is_traced=True)
        is_slow, news = outcome.kind in SLOW_KINDS, outcome.news
        self._seconds_left -= self.caller.seconds / 2 if is_slow else outcome.seconds
        if is_slow:
            self._avoids_large |= is_large(case_of(whole))
            self._limit = self.caller.seconds * _SHARE_AFTER_HANG
        if (program := self.blamed(whole, outcome)) is None:
            return
        verdict = triage(outcome, case := case_of(program))
        self._counts[verdict.kind] += 1
        self.reached.update(outcome.places)
        covered = [*outcome.places, *map(tuple, news.get("jumps", ()))]
        self.corpus.note(covered, None if is_slow or verdict.kind == "ignored" else program)
        self._vocabulary.learn(news.get("texts", ()), news.get("numbers", ()))
        self._patterns += news.get("patterns", ())
        if verdict.kind == "ignored":
            self._obstacles[verdict.reason] += 1
        elif verdict.kind in ("crash", "doubt"):
            fresh = Crash(program, outcome, verdict, count=0)
            self._failures.setdefault((cause_of(outcome, case), verdict), fresh).count += 1

    def try_all(self, programs: Iterable[Program]) -> bool:
        """False if the time was spent first."""
        for program in programs:
            if self._seconds_left <= 0:
                return False
            self.try_one(program)
        return True

    def _confirmed(self, failure: Crash) -> Crash | None:
        """The simplest form of a failure that a new process repeats. None if there is none."""
        caller, whole = self.caller, failure.program
        cause = cause_of(failure.outcome, case_of(whole))
        seconds = caller.seconds * (_SHARE_AFTER_HANG if failure.outcome.kind == "hang" else 0.5)

        def repeated(program: Program, limit: float) -> Crash | None:
            outcome = caller.call(program, limit)
            verdict = triage(outcome, case := case_of(program))
            is_same = cause_of(outcome, case) == cause and verdict.kind in (
                "crash",
                failure.verdict.kind,
            )
            return Crash(program, outcome, verdict, failure.count) if is_same else None

        gains = shrinker_for(case_of(whole)).shrink(
            whole,
            lambda each: _is_well_typed(each) and bool(repeated(each, seconds)),
            _MOST_SHRINKS_OF_A_TEST if whole.test else _MOST_SHRINKS,
        )
        is_slow = failure.outcome.kind in SLOW_KINDS
        *_, shrunk = whole, *islice(gains, _MOST_SLOW_GAINS if is_slow else None)
        for program in dict.fromkeys([shrunk, whole]):
            caller.reset()
            if confirmed := repeated(program, caller.seconds):
                return confirmed
        is_weak = failure.outcome.kind == "hang" or failure.verdict.kind == "doubt"
        return None if is_weak else replace(failure, verdict=NOT_REPEATED)

    def failures(self) -> list[Crash]:
        """One for each cause."""
        mostly_returns = 2 * self._counts["returned"] >= self._counts.total()
        relevant = [
            each
            for each in self._failures.values()
            if mostly_returns or each.verdict.reason != GUESSED_TYPES
        ]
        by_cause: dict[tuple[str, ...], Crash] = {}
        for failure in sorted(relevant, key=lambda each: each.verdict.kind != "crash"):
            cause = cause_of(failure.outcome, case_of(failure.program))
            if cause in by_cause:
                by_cause[cause].count += failure.count
            elif len(by_cause) < _MOST_FAILURES and (confirmed := self._confirmed(failure)):
                by_cause[cause] = confirmed
        return list(by_cause.values())

    def tally(self, path: str) -> Message:
        counts, places = self._counts, (each.rpartition(":") for each in self.reached)
        return {
            **{kind: counts[kind] for kind in ("returned", "rejected", "ignored")},
            "failed": counts["crash"] + counts["doubt"],
            "obstacle": next((reason for reason, _ in self._obstacles.most_common(1)), None),
            "isCutShort": self.is_cut_short,
            "reached": sorted({int(line) for file, _, line in places if file == path} - {0}),
        }
