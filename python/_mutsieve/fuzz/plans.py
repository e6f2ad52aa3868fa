"""Chooses a type for each parameter, trying several where the code does not say."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from _mutsieve.fuzz.cases import Argument, Step, Trust
from _mutsieve.fuzz.hints import Slot, hint_of_value
from _mutsieve.fuzz.literals import Example
from _mutsieve.fuzz.members import Member, UnreachableError
from _mutsieve.fuzz.outcomes import Outcome
from _mutsieve.fuzz.shapes import UNKNOWN, Shape, narrowed, shape_of
from _mutsieve.fuzz.shrinking import fits
from _mutsieve.strategies import boundary_values

#: An ordinary argument for each parameter that is to be given.
Plan = tuple[Argument, ...]

_GUESSES = (
    int,
    str,
    list[int],
    list[str],
    dict[str, int],
    Callable[..., Any],
    list[list[int]],
    dict[str, str],
)
_MOST_PROBES = 60
_MOST_PLANS = 2


def _whole_shape(slot: Slot, shape: Shape) -> Shape:
    if slot.parameter.kind is slot.parameter.VAR_POSITIONAL:
        return Shape("many", tuple, (shape,))
    return shape


def _usual_value(shape: Shape, member: Member) -> Any:
    usual = boundary_values(shape)[0]
    # A dictionary is of little use without the keys that the function reads.
    keyed = member.constants.values_for(shape, usual) if shape.kind == "mapping" else []
    return keyed[0] if keyed else usual


def _options_for(slot: Slot, member: Member) -> list[Argument]:
    """The likeliest first."""
    shape = shape_of(slot.hint)
    is_stated = slot.origin == "annotation" or (slot.origin == "default" and not shape.parts)
    own = [narrowed(shape, int), narrowed(shape, str)] if shape.holds_guess else [shape]
    shapes = [] if slot.origin == "none" or shape is UNKNOWN else own
    if slot.origin in ("none", "name", "use"):
        shapes += map(shape_of, _GUESSES)
    if slot.parameter.kind is slot.parameter.VAR_KEYWORD:
        return []
    trust = Trust.DECLARED if is_stated and not shape.holds_guess else Trust.LIKELY
    wholes = [_whole_shape(slot, each) for each in shapes]
    distinct = [each for index, each in enumerate(wholes) if each not in wholes[:index]]
    return [Argument(slot, each, trust, _usual_value(each, member)) for each in distinct]


def _combinations(options: list[list[Argument]]) -> Iterator[Plan]:
    """Every parameter at the same rank first, as parameters often share a type."""
    ranks = range(max(map(len, options), default=1))
    alike = [tuple(min(rank, len(each) - 1) for each in options) for rank in ranks]
    mixed = sorted(islice(product(*(range(len(each)) for each in options)), 5000), key=sum)
    for picks in islice(dict.fromkeys([*alike, *mixed]), _MOST_PROBES):
        yield tuple(each[pick] for each, pick in zip(options, picks, strict=True))


def _is_type_failure(outcome: Outcome) -> bool:
    return bool({"TypeError", "AttributeError"}.intersection(outcome.classes))


def _working_plans(options: list[list[Argument]], probe: Callable[[Plan], Outcome]) -> list[Plan]:
    working: list[Plan] = []
    passable: list[Plan] = []
    is_open = any(each[0].slot.origin == "none" for each in options)
    for index, plan in enumerate(_combinations(options)):
        outcome = probe(plan)
        if outcome.kind == "returned":
            working.append(plan)
        elif not _is_type_failure(outcome):
            passable.append(plan)
        if index == 0 and not is_open and (working or passable):
            return [plan]
        if len(working) == _MOST_PLANS or outcome.kind in ("hang", "memory"):
            break
    fallback = passable[:_MOST_PLANS] or [next(_combinations(options))]
    return working or [
        tuple(replace(each, trust=_unproven(each)) for each in plan) for plan in fallback
    ]


def _unproven(argument: Argument) -> Trust:
    return argument.trust if argument.trust is Trust.DECLARED else Trust.BLIND


def _with_optionals(plan: Plan, member: Member, probe: Callable[[Plan], Outcome]) -> Plan:
    extra: list[Argument] = []
    for slot in (each for each in member.slots if not each.is_required):
        options = _options_for(slot, member)
        if slot.origin not in ("annotation", "default"):
            works = (each for each in options if probe((*plan, each)).kind == "returned")
            options = list(islice(works, 1))
        extra += options[:1]
    return (*plan, *extra)


def plans_for(member: Member, probe: Callable[[Plan], Outcome]) -> list[Plan]:
    required = [slot for slot in member.slots if slot.is_required]
    options = [_options_for(slot, member) for slot in required]
    for slot, each in zip(required, options, strict=True):
        if not each:
            hint = slot.hint if isinstance(slot.hint, str) else inspect.formatannotation(slot.hint)
            raise UnreachableError(f"no value can be made for `{slot.parameter.name}: {hint}`")
    return [_with_optionals(plan, member, probe) for plan in _working_plans(options, probe)]


def _given(slot: Slot, value: Any, expected: str) -> Argument:
    if slot.parameter.kind is slot.parameter.VAR_KEYWORD:
        return Argument(slot, UNKNOWN, Trust.LIKELY, value)
    shape = _whole_shape(slot, shape_of(slot.hint))
    if slot.origin == "annotation" and fits(value, shape):
        return Argument(slot, shape, Trust.LIKELY if shape.holds_guess else Trust.DECLARED, value)
    if slot.origin != "none" and fits(value, shape):
        return Argument(slot, shape, Trust.LIKELY, value)
    # With no annotation to go by, a value that is offered as normal shows the type.
    is_wrong = slot.origin == "annotation" or (slot.origin != "none" and expected != "normal")
    is_unsure = expected == "error" or (value is None and expected != "normal")
    trust = Trust.WRONG if is_wrong or is_unsure else Trust.LIKELY
    return Argument(slot, shape_of(hint_of_value(value)), trust, value)


def step_for(member: Member, example: Example) -> Step | None:
    """None if the example does not fit the signature."""
    signature = inspect.Signature([slot.parameter for slot in member.slots])
    try:
        given = signature.bind(*example.args, **example.kwargs).arguments
    except TypeError:
        return None
    slots = (slot for slot in member.slots if slot.parameter.name in given)
    return Step(member, tuple(_given(s, given[s.parameter.name], example.expected) for s in slots))
