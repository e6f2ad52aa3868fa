"""Calls of a function from its signature: one edge value at a time, then random mixtures."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from ..values.pools import ValuePools
from .cases import Argument, Call, Case, call_of
from .members import Member
from .plans import Plan, edges_of


def edge_calls(member: Member, plan: Plan) -> Iterator[Call]:
    """The ordinary call, then each parameter in turn at each of its edges."""
    required = tuple(each for each in plan if each.parameter.is_required)
    yield call_of(member, required)
    columns = []
    for each in plan:
        edges = edges_of(member, each.parameter, each.shape)
        # The ordinary call has already given each required parameter its first value.
        columns.append(
            [replace(each, value=value) for value in edges[each.parameter.is_required :]]
        )
    for row in zip_longest(*columns):
        for changed in filter(None, row):
            others = (each for each in required if each.parameter is not changed.parameter)
            yield call_of(member, (*others, changed))


class RandomCalls:
    def __init__(self, member: Member, plan: Plan, values: ValuePools, rng: random.Random) -> None:
        self._member, self._rng = member, rng
        self._pools = [(each, values.pools(each.shape, member.constants)) for each in plan]

    def after(self, history: Case) -> Call:
        pick, chosen = self._rng.choice, list[Argument]()
        earlier = [argument for step in history for argument in step.arguments]
        for argument, pools in self._pools:
            # Equal arguments are an edge too, which chance alone would seldom find.
            used = [e.value for e in (*earlier, *chosen) if e.shape == argument.shape]
            values = used if used and self._rng.random() < 0.25 else pick(pools)
            if argument.parameter.is_required or self._rng.random() < 0.6:
                chosen.append(replace(argument, value=pick(values)))
        return call_of(self._member, tuple(chosen))
