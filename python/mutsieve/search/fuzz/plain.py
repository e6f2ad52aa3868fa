"""Fuzzes one function with plain calls, made from its signature and from examples."""

from collections.abc import Iterator
from itertools import islice

from ..edits.literals import Vocabulary
from ..oracles.outcomes import Outcome
from ..program import Program, bare
from ..seeds.cases import Call, Case, Trust, call_of, case_of, parts_of, trust_in
from ..seeds.instances import Instances
from ..seeds.members import Member, UnreachableError
from ..seeds.plans import Plan, plans_for
from ..seeds.signatures import RandomCalls, edge_calls
from ..values.pools import ValuePools
from .caller import Caller
from .fuzzer import SLOW_KINDS, Fuzzer, shrinker_for

_NEIGHBOURS_OF_AN_EXAMPLE = 12
#: A text has far more neighbours than a number.
_PATIENCE_WITH_TEXT = 3


class PlainFuzzer(Fuzzer):
    def __init__(
        self,
        member: Member,
        instances: Instances | None,
        caller: Caller,
        vocabulary: Vocabulary,
        seed: int,
    ) -> None:
        super().__init__(caller, vocabulary, f"{seed} {member.name}")
        self._member, self._instances = member, instances
        self._usual: Case = instances.usual if instances else ()

    def _probe(self, plan: Plan) -> Outcome:
        case = (*self._usual, call_of(self._member, plan))
        return self.caller.call(bare(case), self.caller.seconds / 4)

    def blamed(self, program: Program, outcome: Outcome) -> Program | None:
        case = case_of(program)
        if self._instances and 0 < outcome.steps_left < len(case) - 1:
            # An earlier call failed, so the case ends there.
            case = case[: -outcome.steps_left]
            if outcome.kind in SLOW_KINDS:
                self._instances.avoid(case[-1].member)
            if case[-1].member and case[-1].member.name == self._member.name:
                outcome.steps_left = 0
        return bare(case)

    def _cases(
        self, examples: list[Call], plans: list[Plan], calls: int, values: ValuePools
    ) -> Iterator[Case]:
        yield from ((*self._usual, example) for example in examples)
        for example in examples:
            if trust_in((example,)) >= Trust.LIKELY:
                simpler = shrinker_for((example,)).simpler_steps(example)
                typed = (each for each in simpler if each.is_well_typed)
                nearby = islice(typed, _NEIGHBOURS_OF_AN_EXAMPLE)
                yield from ((*self._usual, step) for step in nearby)
        rng = self.rng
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

    def run(self, examples: list[Call], calls: int, values: ValuePools) -> None:
        self.caller.reset()
        try:
            plans = plans_for(self._member, self._probe)
        except UnreachableError:
            if not examples:
                raise
            plans = []
        self.is_cut_short = not self.try_all(map(bare, self._cases(examples, plans, calls, values)))
        self.try_all(self._changes(calls))

    def _changes(self, calls: int) -> Iterator[Program]:
        has_text = any(
            type(part) in (str, bytes)
            for each in self.corpus.inputs
            for part in parts_of(case_of(each))
        )
        done = 0
        for start in self.corpus.starts(calls * (_PATIENCE_WITH_TEXT if has_text else 1)):
            yield self.changed(start)
            # An input that has gone a new way gets these changes at once, and not by chance.
            for new in self.corpus.inputs[done:]:
                done += 1
                yield from self.mutator.with_odd_numbers(new)
