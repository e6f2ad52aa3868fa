"""The search for one mutant: the tests as they are, then their cheapest variations first."""

import contextlib
import heapq
import itertools
from collections.abc import Callable, Iterator

from ...channel import Message
from .call_edits import call_edits
from .comparison import Comparer, Difference
from .draft import Draft
from .finishing import Finisher
from .focus import Focus
from .input_edits import Edit, input_edits
from .originals import Originals
from .runner import Trace
from .setting_edits import setting_edits
from .state_edits import state_edits
from .values import Values
from .writing import Written

_TRIES, _FEW_TRIES = 160, 30
#: The search ends after this many tries in a row that take no new way through the function.
_PATIENCE = 50
_MOST_SEEDS, _MOST_REUSED, _MOST_CHANGES, _MOST_UNWRITABLE = 16, 12, 3, 4
#: The counts above end the search, so that it is repeatable. This limit is only for slow tests.
_CPU_SECONDS = 20
_COST_OF_DISTANCE, _COST_OF_CHANGE = (0, 0.8, 4, 5), 1.2


class Search:
    def __init__(
        self, mutant: Message, originals: Originals, run_mutant: Callable[[Draft, float], Trace]
    ) -> None:
        self._mutant, self._originals, self._focus = mutant, originals, Focus(mutant)
        self._comparer = Comparer(originals, run_mutant, self._focus.change)
        self._suite = originals.suite
        #: Cost, order of arrival, the draft, and whether it is to be varied rather than tried.
        self._queue: list[tuple[float, int, Draft, bool]] = []
        self._order = itertools.count()
        self._tried: set[Draft] = set()
        self._behaviours: set[object] = set()
        self._wording: Difference | None = None
        self._doubtful: Message | None = None
        self._unwritable = self._calls = self._last_new = 0
        self._seconds = 0.0

    def _is_sound(self, draft: Draft, trace: Trace) -> bool:
        """Whether the original takes the draft's inputs, or refuses them on purpose."""
        is_expected = not draft.changes and draft.steps[-1].role == "raises"
        return not trace.crash and (not trace.error or trace.error["isDeliberate"] or is_expected)

    def _try(self, draft: Draft, cost: float) -> Difference | None:
        self._tried.add(draft)
        trace = self._originals.run(draft)
        self._seconds += trace.seconds
        if not trace.is_complete:
            return None
        distance = self._focus.distance(trace.places)
        behaviour = self._focus.behaviour(trace), draft.parameters if distance > 1 else ()
        is_new = behaviour not in self._behaviours
        self._behaviours.add(behaviour)
        if is_new and distance < 2:
            self._last_new = len(self._tried)
        if len(draft.changes) < _MOST_CHANGES and (distance < 2 or not draft.changes):
            # A draft that goes a new way is a new start. Others are varied late, if at all.
            start = _COST_OF_CHANGE * len(draft.changes) if is_new else max(cost, 0) + 2.5
            # Changing the steps seldom helps with code that only a fixture runs.
            start += 2 * (self._focus.distance(trace.own_places) > distance)
            start += _COST_OF_DISTANCE[distance] + 1.5 * (not self._is_sound(draft, trace))
            heapq.heappush(self._queue, (start, next(self._order), draft, True))
        if (distance > 0 and not self._mutant["runsAtImport"]) or not self._is_sound(draft, trace):
            return None
        self._calls += 1
        difference = self._comparer.compare(draft)
        if difference and difference.is_wording:
            self._wording = self._wording or difference
            return None
        return difference

    def _edits(self, draft: Draft) -> Iterator[Edit]:
        trace = self._originals.with_inventory(draft, self._focus.module, self._focus.functions)
        if not trace.inventory:
            return
        values = Values(draft, trace, self._focus, self._suite)
        distance = self._focus.distance(trace.places)
        sources = [call_edits(values, distance)]
        if distance < 3 or self._mutant["runsAtImport"]:
            sources += [input_edits(values), state_edits(values), setting_edits(values)]
        for edits in sources:
            with contextlib.suppress(SyntaxError):  # A value does not fit where it was put.
                for cost, edited in edits:
                    yield cost, values.origin.with_fixtures(edited)

    def _differences(self, most: Callable[[], int]) -> Iterator[Difference]:
        while self._queue and len(self._tried) < most() and not self._is_out_of_time():
            cost, _, draft, is_to_vary = heapq.heappop(self._queue)
            if is_to_vary:
                for more, edited in self._edits(draft):
                    entry = cost + more, next(self._order), edited, False
                    heapq.heappush(self._queue, entry)
            elif draft not in self._tried and (difference := self._try(draft, cost)):
                yield difference

    def _is_out_of_time(self) -> bool:
        return bool(self._seconds + self._comparer.seconds > _CPU_SECONDS * self._mutant["effort"])

    def _most_tries(self) -> int:
        is_brief = self._mutant["seemsHarmless"] or self._wording or self._doubtful
        if is_brief and self._calls:
            return _FEW_TRIES
        return min(_TRIES, self._last_new + _PATIENCE)

    def search(self) -> Message:
        focus, originals = self._focus, self._originals
        seeds = originals.seeds(self._mutant["tests"], focus)[:_MOST_SEEDS]
        for rank, draft in enumerate([*seeds, *originals.reaching(focus)[:_MOST_REUSED]]):
            self._queue.append((rank / 100 - 10, next(self._order), draft, False))
        finisher = Finisher(focus, originals, self._comparer)
        for difference in self._differences(self._most_tries):
            witness = finisher.witness(difference)
            if witness and witness.keys().isdisjoint(("doubt", "isClumsy")):
                return witness
            self._doubtful = self._doubtful or witness
            self._unwritable += witness is None
            if self._unwritable > _MOST_UNWRITABLE:
                break
        if self._doubtful:
            return self._doubtful
        if self._wording:
            origin = self._suite.origins[self._wording.draft.test]
            sentence = Written(self._wording, [], origin).sentence()
            return {"outcome": "wording", "description": f"Only wording differs. {sentence}"}
        return {
            "outcome": "none",
            "calls": self._calls,
            "wasUnrepeatable": self._unwritable > 0,
            "isUnfinished": self._is_out_of_time(),
        }
