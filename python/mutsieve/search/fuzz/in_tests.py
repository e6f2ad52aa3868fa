"""Fuzzes one function by varying the steps of the tests that come nearest to it."""

import heapq
import itertools
from collections.abc import Iterator
from itertools import groupby, islice, takewhile

from ..edits.calls import call_edits
from ..edits.inputs import input_edits
from ..edits.literals import Vocabulary
from ..edits.table import Editor, edits_of
from ..focus import Focus
from ..oracles.crashes import cause_of
from ..oracles.outcomes import Outcome
from ..originals import Originals
from ..program import Program
from ..seeds.cases import case_of
from ..seeds.suite import Origin, words_in
from ..seeds.tests import seeds_from_tests
from .caller import Caller
from .fuzzer import Fuzzer

_MOST_SEEDS, _MOST_READ, _MOST_RUN, _CASES_OF_A_TEST = 6, 500, 24, 3
#: New calls that are tried before a function counts as out of the tests' reach.
_MOST_TRIES_TO_ENTER = 25


def nearest_tests(originals: Originals, focus: Focus) -> list[str]:
    """There may be no stored coverage, so they are chosen by the words that they use."""
    in_path = words_in(focus.file.removesuffix(".py").replace("/", "_"))
    families = groupby(originals.runner.survey()["tests"], lambda test: test.partition("[")[0])
    tests = [test for _, cases in families for test in islice(cases, _CASES_OF_A_TEST)]
    tests.sort(key=lambda test: -len(in_path & words_in(test.partition("::")[0])))
    originals.describe(tests[:_MOST_READ])
    own = words_in(f"{focus.owner or ''}_{focus.name}")

    def closeness(origin: Origin) -> int:
        calls = sum(f"{name}(" in origin.test.text for name in focus.callers)
        named = in_path & words_in(origin.file.relative_path)
        return 3 * calls + 2 * len(own & words_in(origin.test.text)) + len(named)

    origins = sorted(originals.suite.origins.values(), key=closeness, reverse=True)
    return [origin.id for origin in origins if origin.id][:_MOST_RUN]


class FuzzerInTests(Fuzzer):
    def __init__(self, caller: Caller, focus: Focus, seed: int) -> None:
        vocabulary = Vocabulary(seed, can_draw=False)
        vocabulary.learn(focus.texts, focus.numbers)
        super().__init__(caller, vocabulary, f"{seed} {focus.owner} {focus.name}")
        self._focus = focus
        #: Cost, order of arrival, and a variation that the code suggests.
        self._edits: list[tuple[float, int, Program]] = []
        self._order = itertools.count()
        self._requests: set[Program] = set()
        #: The causes with which the tests' own steps fail, and which they therefore expect.
        self._expected: set[tuple[str, ...]] = set()

    def _suggest(self, program: Program, editor: Editor) -> None:
        for cost, edited in edits_of(program, self.caller.originals, self._focus, [editor]):
            heapq.heappush(self._edits, (cost, next(self._order), edited))

    def blamed(self, program: Program, outcome: Outcome) -> Program | None:
        if self._focus.distance(set(outcome.places)) > 1 and not outcome.obstacle:
            return None
        cause = cause_of(outcome, case_of(program))
        if not program.changes:
            self._expected.add(cause)
        if outcome.is_request:
            self._requests.add(program)
        if cause in self._expected:
            outcome.is_documented, outcome.is_request = True, False
        if not self.reached.issuperset(outcome.places):
            self._suggest(program, input_edits)
        return program

    def _suggested(self) -> Iterator[Program]:
        while self._edits:
            if (program := heapq.heappop(self._edits)[2]) not in self.tried:
                yield program

    def _next(self, turn: int, start: Program) -> Program:
        if turn % 2 == 0 and (program := next(self._suggested(), None)):
            return program
        # A client can send any type, whatever the handler expects.
        if start in self._requests and self.rng.random() < 0.3:
            return start.with_code(-1, self.mutator.mistyped(start.steps[-1].code), "")
        return self.changed(start)

    def run(self, tests: list[str], patience: int) -> None:
        """Ends when `patience` variations in a row reach nothing new, or the CPU time is spent."""
        seeds = seeds_from_tests(self.caller.originals, tests, self._focus)[:_MOST_SEEDS]
        for program in seeds:
            self.try_one(program)
        for program in () if self.reached else seeds:
            self._suggest(program, call_edits)
        entering = islice(self._suggested(), _MOST_TRIES_TO_ENTER)
        self.try_all(
            takewhile(lambda _: not self.corpus.inputs, entering if not self.reached else ())
        )
        self.try_all(itertools.starmap(self._next, enumerate(self.corpus.starts(patience))))
