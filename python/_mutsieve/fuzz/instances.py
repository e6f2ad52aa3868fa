"""Makes instances to call a class's methods on: new ones, and ones with a history."""

import contextlib
import enum
import inspect
import random
from itertools import chain, islice

from _mutsieve.fuzz.caller import Caller
from _mutsieve.fuzz.cases import Argument, Case, Step, Trust, statements_of
from _mutsieve.fuzz.generation import edge_steps
from _mutsieve.fuzz.hints import Slot
from _mutsieve.fuzz.members import Member, UnreachableError, constructor_of
from _mutsieve.fuzz.outcomes import Outcome
from _mutsieve.fuzz.plans import Plan, plans_for
from _mutsieve.fuzz.shapes import shape_of
from _mutsieve.fuzz.triage import is_large
from _mutsieve.strategies import boundary_values

_MOST_TRIED = 24
_MOST_MOVES_OF_A_METHOD = 6
_LONGEST_HISTORY = 4
#: A call that prepares another is given little time.
_SHARE_OF_TIME = 0.2
_SELF = Slot(inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), object, "annotation")


class Instances:
    def __init__(self, cls: type, methods: list[Member], caller: Caller) -> None:
        self._caller = caller
        self._makings = self._working((), self._ways_to_make(cls), _MOST_TRIED)
        if not self._makings:
            raise UnreachableError(f"no instance of {cls.__qualname__} could be made")
        self.usual: Case = (self._makings[0],)
        #: For each method, calls that work on a new instance.
        self._moves: list[list[Step]] = []
        #: Calls that do not. `pop` fails on a new stack, yet belongs in a history.
        self._late_moves: list[Step] = []
        for method in methods:
            with contextlib.suppress(UnreachableError):
                self._learn(method)

    def _steps(self, before: Case, member: Member) -> list[Step]:
        def probe(plan: Plan) -> Outcome:
            return self._try((*before, Step(member, plan)))

        plans = plans_for(member, probe)
        steps = chain.from_iterable(islice(edge_steps(member, p), _MOST_TRIED) for p in plans)
        distinct = {statements_of((step,), set())[0]: step for step in steps}
        return [step for step in distinct.values() if not is_large((step,))]

    def _try(self, case: Case) -> Outcome:
        return self._caller.call(case, self._caller.seconds * _SHARE_OF_TIME)

    def _ways_to_make(self, cls: type) -> list[Step]:
        if not inspect.isabstract(cls) and not issubclass(cls, enum.Enum):
            return self._steps((), constructor_of(cls))
        shape = shape_of(cls)
        trust = Trust.LIKELY if shape.holds_guess else Trust.DECLARED
        values = boundary_values(shape)[:_MOST_TRIED]
        return [Step(None, (Argument(_SELF, shape, trust, value),)) for value in values]

    def _working(self, before: Case, steps: list[Step], most: int) -> list[Step]:
        working: list[Step] = []
        for step in steps:
            outcome = self._try((*before, step))
            if outcome.kind == "returned":
                working.append(step)
            if len(working) == most or outcome.kind in ("hang", "memory"):
                break
        return working

    def _learn(self, method: Member) -> None:
        steps = self._steps(self.usual, method)
        if moves := self._working(self.usual, steps, _MOST_MOVES_OF_A_METHOD):
            self._moves.append(moves)
        elif steps and self._try((*self.usual, steps[0])).kind == "exception":
            self._late_moves.append(steps[0])

    def avoid(self, method: Member | None) -> None:
        """Leaves a method out of later histories."""
        self._moves = [moves for moves in self._moves if moves[0].member is not method]
        self._late_moves = [move for move in self._late_moves if move.member is not method]

    def after_one_call(self) -> list[Case]:
        return [(*self.usual, moves[0]) for moves in self._moves]

    def any(self, chance: random.Random) -> Case:
        making = chance.choice(self._makings) if chance.random() < 0.5 else self.usual[0]
        length = chance.randint(0, _LONGEST_HISTORY) if self._moves else 0
        history = [chance.choice(chance.choice(self._moves)) for _ in range(length)]
        if history and self._late_moves and chance.random() < 0.25:
            history.append(chance.choice(self._late_moves))
        return (making, *history)
