"""The search for one mutant: the tests as they are, their cheapest variations, then random ones."""

import heapq
import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from time import process_time

from ...channel import Message
from ..edits.calls import call_edits
from ..edits.literals import Mutator, Vocabulary
from ..edits.table import EDITORS, edits_of
from ..focus import Focus
from ..host.runner import Runner, Trace
from ..oracles.differs import Comparer, Difference
from ..originals import Originals
from ..program import Program, Step, bare
from ..seeds.tests import seeds_from_tests
from ..write.tests import Written
from .finishing import Finisher

_TRIES, _FEW_TRIES = 160, 30
#: The search ends after this many tries in a row that take no new way through the function.
_PATIENCE = 50
_MOST_SEEDS, _MOST_REUSED, _MOST_CHANGES, _MOST_UNWRITABLE = 16, 12, 3, 4
#: The counts above end the search, so that it is repeatable. This limit is only for slow tests.
_CPU_SECONDS = 20
#: Random changes pay only where a run is quick, so they get less time.
_RANDOM_TRIES, _RANDOM_SECONDS = 500, 3
#: This many of the programs that run the statement are asked whether it gives another value.
_MOST_ASKED = 6
_COST_OF_DISTANCE, _COST_OF_CHANGE = (0, 0.8, 4, 5), 1.2


class Search:
    def __init__(self, mutant: Message, originals: Originals, runner: Runner) -> None:
        """`runner` runs the mutant."""
        self._mutant, self._originals, self._focus = mutant, originals, Focus(mutant)
        self._comparer = Comparer(originals, runner, self._focus.change)
        #: Cost, order of arrival, the program, and whether it is to be varied rather than tried.
        self._queue: list[tuple[float, int, Program, bool]] = []
        self._order = itertools.count()
        self._tried: set[Program] = set()
        self._behaviours: set[object] = set()
        #: By their distance from the statement, the programs that went a new way near it.
        self._near: tuple[list[Program], list[Program]] = [], []
        self._wording: Difference | None = None
        self._doubtful: Message | None = None
        self._unwritable = self._calls = self._last_new = 0
        self._seconds = 0.0
        #: The first thing that the sandbox has refused a program.
        self.refusal = ""

    def _is_sound(self, program: Program, trace: Trace) -> bool:
        """Whether the original takes the program's inputs, or refuses them on purpose."""
        is_expected = not program.changes and program.steps[-1].role == "raises"
        return not trace.crash and (not trace.error or trace.error["isDeliberate"] or is_expected)

    def _try(self, program: Program, cost: float) -> Difference | None:
        self._tried.add(program)
        trace = self._originals.run(program)
        self._seconds += trace.seconds
        if not trace.is_complete:
            self.refusal = self.refusal or trace.refusal
            return None
        distance = self._focus.distance(trace.places)
        behaviour = self._focus.behaviour(trace), program.parameters if distance > 1 else ()
        is_new = behaviour not in self._behaviours
        self._behaviours.add(behaviour)
        if is_new and distance < 2:
            self._last_new = len(self._tried)
            if self._is_sound(program, trace) or distance:
                self._near[distance].append(program)
        # A new object is a step on the way to its methods.
        is_on_the_way = distance < 2 or not program.changes or program.changes == ("",)
        if len(program.changes) < _MOST_CHANGES and is_on_the_way:
            # A program that goes a new way is a new start. Others are varied late, if at all.
            start = _COST_OF_CHANGE * len(program.changes) if is_new else max(cost, 0) + 2.5
            # Changing the steps seldom helps with code that only a fixture runs.
            start += 2 * (self._focus.distance(trace.own_places) > distance)
            start += _COST_OF_DISTANCE[distance] + 1.5 * (not self._is_sound(program, trace))
            heapq.heappush(self._queue, (start, next(self._order), program, True))
        if (distance > 0 and not self._mutant["runsAtImport"]) or not self._is_sound(
            program, trace
        ):
            return None
        self._calls += 1
        difference = self._comparer.compare(program)
        if difference and difference.is_wording:
            self._wording = self._wording or difference
            return None
        return difference

    def _next_suggested(self) -> Difference | None:
        """Tries the cheapest program in the queue."""
        while self._queue:
            cost, _, program, is_to_vary = heapq.heappop(self._queue)
            if is_to_vary:
                distance = self._focus.distance(self._originals.run(program).places)
                editors = EDITORS if distance < 3 or self._mutant["runsAtImport"] else [call_edits]
                for more, edited in edits_of(program, self._originals, self._focus, editors):
                    heapq.heappush(self._queue, (cost + more, next(self._order), edited, False))
            elif program not in self._tried:
                return self._try(program, cost)
        return None

    def _random(self) -> Iterator[Difference | None]:
        focus, rng = self._focus, random.Random(self._mutant["fingerprint"])
        vocabulary = Vocabulary(0, can_draw=False)
        vocabulary.learn(focus.pieces, focus.numbers)
        mutator, ends_at = (
            Mutator(rng, vocabulary),
            self._spent + process_time() + _RANDOM_SECONDS * self._mutant["effort"],
        )
        for turn in range(_RANDOM_TRIES):
            reaching, entering = self._near
            starts = reaching if reaching and (not entering or rng.random() < 0.85) else entering
            if (
                not starts
                or self._spent + process_time() > ends_at
                or (self._is_brief and self._calls > _FEW_TRIES)
            ):
                return
            if turn % 3 == 2:
                yield self._next_suggested()
            elif (program := mutator.changed(rng.choice(starts))) not in self._tried:
                yield self._try(replace(program, changes=program.changes[-2:]), 0)

    def _differences(self) -> Iterator[Difference | None]:
        while self._queue and len(self._tried) < self._most_tries() and not self._is_out_of_time():
            yield self._next_suggested()
        if not self._is_out_of_time():
            yield from self._random()

    @property
    def _spent(self) -> float:
        return self._seconds + self._comparer.seconds

    @property
    def _is_brief(self) -> bool:
        """A change to code may first show as wording and still matter, so its search goes on."""
        is_worded = self._wording and self._focus.change != "code"
        return bool(self._calls and (self._mutant["seemsHarmless"] or is_worded or self._doubtful))

    def _is_out_of_time(self) -> bool:
        return bool(self._spent > _CPU_SECONDS * self._mutant["effort"])

    def _most_tries(self) -> int:
        return _FEW_TRIES if self._is_brief else min(_TRIES, self._last_new + _PATIENCE)

    def _cause(self) -> str:
        """Why there is no witness. `model/witness.ts` explains each."""
        if self._unwritable:
            return "unrepeatable"
        if not self._calls:
            return "unreached"
        asked = (self._near[0] or self._near[1])[:_MOST_ASKED]
        return (
            "hidden" if any(self._comparer.infects(each, self._focus) for each in asked) else "same"
        )

    def search(self) -> Message:
        focus, originals = self._focus, self._originals
        seeds = seeds_from_tests(originals, self._mutant["tests"], focus)[:_MOST_SEEDS]
        is_entered = any(focus.distance(originals.run(each).places) < 2 for each in seeds)
        # unittest has no fixtures to guard a database against a program that is no test.
        if not is_entered and not (seeds and originals.runner.start["driver"] == "unittest"):
            seeds.insert(0, bare([Step("pass")]))
        for rank, program in enumerate([*seeds, *originals.reaching(focus)[:_MOST_REUSED]]):
            self._queue.append((rank / 100 - 10, next(self._order), program, False))
        finisher = Finisher(focus, originals, self._comparer)
        for difference in filter(None, self._differences()):
            witness = finisher.witness(difference)
            if witness and not witness.pop("isClumsy", False) and "doubt" not in witness:
                return witness
            self._doubtful = self._doubtful or witness
            self._unwritable += witness is None
            if self._unwritable > _MOST_UNWRITABLE:
                break
        if self._doubtful:
            return self._doubtful
        if self._wording and not self._unwritable:
            origin = originals.suite.origins[self._wording.program.test]
            sentence = Written(self._wording, [], origin).sentence()
            return {"outcome": "wording", "description": f"Only wording differs. {sentence}"}
        is_unfinished = self._is_out_of_time() and len(self._tried) < self._most_tries()
        return {
            "outcome": "none",
            "calls": self._calls,
            "cause": self._cause(),
            "isUnfinished": is_unfinished,
        }
