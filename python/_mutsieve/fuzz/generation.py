"""Turns a plan into calls: one edge at a time, then mixtures with what Hypothesis draws."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from _mutsieve.fuzz.cases import Argument, Case, Step
from _mutsieve.fuzz.members import Member
from _mutsieve.fuzz.plans import Plan
from _mutsieve.fuzz.shapes import Shape
from _mutsieve.strategies import boundary_values, drawn_examples

_DRAWN = 60
#: For each parameter: its commonest edges, all its edges, and its drawn examples.
Pools = list[tuple[Argument, list[list[Any]]]]


def usual_step(member: Member, plan: Plan) -> Step:
    return Step(member, tuple(each for each in plan if each.slot.is_required))


def edges_of(member: Member, argument: Argument) -> list[Any]:
    boundaries = boundary_values(argument.shape)
    singled_out = member.constants.values_for(argument.shape, argument.value)
    return [*boundaries[:4], *singled_out, *boundaries[4:]]


def edge_steps(member: Member, plan: Plan) -> Iterator[Step]:
    """The usual call, then each parameter in turn at each of its edges."""
    usual = usual_step(member, plan)
    yield usual
    # The usual call has already given each required parameter its first value.
    columns = [
        [replace(each, value=value) for value in edges_of(member, each)[each.slot.is_required :]]
        for each in plan
    ]
    for row in zip_longest(*columns):
        for changed in filter(None, row):
            others = (each for each in usual.arguments if each.slot is not changed.slot)
            yield Step(member, (*others, changed))


class Mixer:
    """Supplies the values for random calls.

    Drawing is slow, so each shape's examples are drawn once for a run.
    """

    def __init__(self, seed: int, can_draw: bool) -> None:
        self._seed = seed
        self._can_draw = can_draw
        self._drawn: list[tuple[Shape, list[Any]]] = []

    def _examples(self, shape: Shape) -> list[Any]:
        for known, examples in self._drawn:
            if known == shape:
                return examples
        examples = drawn_examples(shape, _DRAWN, self._seed) if self._can_draw else []
        self._drawn.append((shape, examples))
        return examples

    def pools(self, member: Member, plan: Plan) -> Pools:
        edges = [(argument, edges_of(member, argument)) for argument in plan]
        return [(each, [own[:4], own, self._examples(each.shape) or own]) for each, own in edges]


def mixed_step(member: Member, pools: Pools, history: Case, chance: random.Random) -> Step:
    chosen: list[Argument] = []
    earlier = [argument for step in history for argument in step.arguments]
    for argument, pool in pools:
        # A value that was given before is an edge too, and chance alone seldom finds it.
        twins = [each.value for each in (*earlier, *chosen) if each.shape == argument.shape]
        values = twins if twins and chance.random() < 0.25 else chance.choice(pool)
        if argument.slot.is_required or chance.random() < 0.6:
            chosen.append(replace(argument, value=chance.choice(values)))
    return Step(member, tuple(chosen))
