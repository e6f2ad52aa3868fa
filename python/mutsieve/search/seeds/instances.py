"""Makes instances to call a class's methods on: new ones, and ones after other calls."""

import contextlib
import enum
import inspect
import random
from itertools import chain, islice

from ..fuzz.caller import Caller
from ..oracles.crashes import is_large
from ..oracles.outcomes import Outcome
from ..program import bare
from ..values.pools import boundary_values
from ..values.shapes import shape_of
from ..values.source import to_source
from .cases import SELF, Argument, Call, Case, Trust, call_of
from .members import Member, UnreachableError, constructor_of
from .plans import Plan, plans_for
from .signatures import edge_calls

_MOST_TRIED = 24
_MOST_CALLS_OF_A_METHOD = 6
_LONGEST_HISTORY = 4
#: A call that prepares another is given little time.
_SHARE_OF_TIME = 0.2


class Instances:
    def __init__(self, cls: type, methods: list[Member], caller: Caller) -> None:
        self._caller = caller
        self._constructions = self._working((), self._ways_to_make(cls), _MOST_TRIED)
        if not self._constructions:
            raise UnreachableError(f"no instance of {cls.__qualname__} could be made")
        self.usual: Case = (self._constructions[0],)
        #: For each method, calls that work on a new instance.
        self._working_calls: list[list[Call]] = []
        #: Calls that fail on a new instance but may work later, such as `pop` on a stack.
        self._failing_calls: list[Call] = []
        for method in methods:
            with contextlib.suppress(UnreachableError):
                self._add_method(method)

    def _calls_of(self, before: Case, member: Member) -> list[Call]:
        def probe(plan: Plan) -> Outcome:
            return self._try((*before, call_of(member, plan)))

        plans = plans_for(member, probe)
        steps = chain.from_iterable(islice(edge_calls(member, p), _MOST_TRIED) for p in plans)
        return [step for step in dict.fromkeys(steps) if not is_large((step,))]

    def _try(self, case: Case) -> Outcome:
        return self._caller.call(bare(case), self._caller.seconds * _SHARE_OF_TIME)

    def _ways_to_make(self, cls: type) -> list[Call]:
        if not inspect.isabstract(cls) and not issubclass(cls, enum.Enum):
            return self._calls_of((), constructor_of(cls))
        shape = shape_of(cls)
        trust = Trust.LIKELY if shape.holds_guess else Trust.DECLARED
        values = boundary_values(shape)[:_MOST_TRIED]
        return [
            Call(to_source(v), member=None, arguments=(Argument(SELF, shape, trust, v),))
            for v in values
        ]

    def _working(self, before: Case, steps: list[Call], most: int) -> list[Call]:
        working: list[Call] = []
        for step in steps:
            outcome = self._try((*before, step))
            if outcome.kind == "returned":
                working.append(step)
            if len(working) == most or outcome.kind in ("hang", "memory"):
                break
        return working

    def _add_method(self, method: Member) -> None:
        steps = self._calls_of(self.usual, method)
        if calls := self._working(self.usual, steps, _MOST_CALLS_OF_A_METHOD):
            self._working_calls.append(calls)
        elif steps and self._try((*self.usual, steps[0])).kind == "exception":
            self._failing_calls.append(steps[0])

    def avoid(self, method: Member | None) -> None:
        """Leaves a method out of later histories."""
        self._working_calls = [
            calls for calls in self._working_calls if calls[0].member is not method
        ]
        self._failing_calls = [call for call in self._failing_calls if call.member is not method]

    def after_one_call(self) -> list[Case]:
        return [(*self.usual, calls[0]) for calls in self._working_calls]

    def random_history(self, rng: random.Random) -> Case:
        construction = rng.choice(self._constructions) if rng.random() < 0.5 else self.usual[0]
        length = rng.randint(0, _LONGEST_HISTORY) if self._working_calls else 0
        history = [rng.choice(rng.choice(self._working_calls)) for _ in range(length)]
        if history and self._failing_calls and rng.random() < 0.25:
            history.append(rng.choice(self._failing_calls))
        return (construction, *history)
