"""Chooses a type for each parameter, trying several where the code does not say."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

from ..code import expression
from ..oracles.outcomes import Outcome
from ..values.parameters import Parameter, hint_of_value
from ..values.pools import edge_values, values_for_name
from ..values.shapes import UNKNOWN, Shape, fits, narrowed, shape_of
from ..values.source import to_source
from .cases import Argument, Call, Trust, call_of
from .examples import Example
from .members import Member, UnreachableError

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


def _gathered_shape(parameter: Parameter, shape: Shape) -> Shape:
    """The hint of `*args` is that of one item, and its value is the tuple of them all."""
    if parameter.kind is parameter.VAR_POSITIONAL:
        return Shape("many", tuple, (shape,))
    return shape


def _is_of_shape(value: Any, shape: Shape) -> bool:
    return fits(expression(to_source(value)), shape)


def edges_of(member: Member, parameter: Parameter, shape: Shape) -> list[Any]:
    """The values to try for a parameter. The first is an ordinary one."""
    named = [each for each in values_for_name(parameter.name) if _is_of_shape(each, shape)]
    # A dictionary is of little use without the keys that the function reads.
    if shape.kind == "mapping":
        return edge_values(shape, member.constants, first=0)
    return named + edge_values(shape, member.constants)


def _options_for(parameter: Parameter, member: Member) -> list[Argument]:
    """The likeliest first."""
    shape = shape_of(parameter.hint)
    is_stated = parameter.origin == "annotation" or (
        parameter.origin == "default" and not shape.parts
    )
    own = [narrowed(shape, int), narrowed(shape, str)] if shape.holds_guess else [shape]
    shapes = [] if parameter.origin == "none" or shape is UNKNOWN else own
    if parameter.origin in ("none", "name", "use"):
        shapes += map(shape_of, _GUESSES)
    if parameter.kind is parameter.VAR_KEYWORD:
        return []
    trust = Trust.DECLARED if is_stated and not shape.holds_guess else Trust.LIKELY
    gathered = [_gathered_shape(parameter, each) for each in shapes]
    distinct = [each for index, each in enumerate(gathered) if each not in gathered[:index]]
    return [
        Argument(parameter, each, trust, edges_of(member, parameter, each)[0]) for each in distinct
    ]


def _combinations(options: list[list[Argument]]) -> Iterator[Plan]:
    """First every parameter's nth guess together, as parameters often share a type."""
    ranks = range(max(map(len, options), default=1))
    alike = [tuple(min(rank, len(each) - 1) for each in options) for rank in ranks]
    mixed = sorted(islice(product(*(range(len(each)) for each in options)), 5000), key=sum)
    for picks in islice(dict.fromkeys([*alike, *mixed]), _MOST_PROBES):
        yield tuple(each[pick] for each, pick in zip(options, picks, strict=True))


def _is_type_failure(outcome: Outcome) -> bool:
    return bool({"TypeError", "AttributeError"}.intersection(outcome.classes))


def _working_plans(options: list[list[Argument]], probe: Callable[[Plan], Outcome]) -> list[Plan]:
    working: list[Plan] = []
    plausible: list[Plan] = []
    has_no_hint = any(each[0].parameter.origin == "none" for each in options)
    for index, plan in enumerate(_combinations(options)):
        outcome = probe(plan)
        if outcome.kind == "returned":
            working.append(plan)
        elif not _is_type_failure(outcome):
            plausible.append(plan)
        if index == 0 and not has_no_hint and (working or plausible):
            return [plan]
        if len(working) == _MOST_PLANS or outcome.kind in ("hang", "memory"):
            break
    fallback = plausible[:_MOST_PLANS] or [next(_combinations(options))]
    return working or [
        tuple(replace(each, trust=_unproven(each)) for each in plan) for plan in fallback
    ]


def _unproven(argument: Argument) -> Trust:
    return argument.trust if argument.trust is Trust.DECLARED else Trust.GUESSED


def _with_optionals(plan: Plan, member: Member, probe: Callable[[Plan], Outcome]) -> Plan:
    extra: list[Argument] = []
    for parameter in (each for each in member.parameters if not each.is_required):
        options = _options_for(parameter, member)
        if parameter.origin not in ("annotation", "default"):
            works = (each for each in options if probe((*plan, each)).kind == "returned")
            options = list(islice(works, 1))
        extra += options[:1]
    return (*plan, *extra)


def plans_for(member: Member, probe: Callable[[Plan], Outcome]) -> list[Plan]:
    required = [parameter for parameter in member.parameters if parameter.is_required]
    options = [_options_for(parameter, member) for parameter in required]
    for parameter, each in zip(required, options, strict=True):
        if not each:
            hint = (
                parameter.hint
                if isinstance(parameter.hint, str)
                else inspect.formatannotation(parameter.hint)
            )
            raise UnreachableError(f"no value can be made for `{parameter.name}: {hint}`")
    return [_with_optionals(plan, member, probe) for plan in _working_plans(options, probe)]


def _given(parameter: Parameter, value: Any, expected: str) -> Argument:
    # A value of no known shape is given as it is, and never shrunk.
    only = Shape("choice", (value,), is_guess=True)
    if parameter.kind is parameter.VAR_KEYWORD:
        return Argument(parameter, only, Trust.LIKELY, value)
    shape = _gathered_shape(parameter, shape_of(parameter.hint))
    if parameter.origin == "annotation" and _is_of_shape(value, shape):
        return Argument(
            parameter, shape, Trust.LIKELY if shape.holds_guess else Trust.DECLARED, value
        )
    if parameter.origin != "none" and _is_of_shape(value, shape):
        return Argument(parameter, shape, Trust.LIKELY, value)
    # With no annotation, trust the type of a value that its author calls normal.
    is_wrong = parameter.origin == "annotation" or (
        parameter.origin != "none" and expected != "normal"
    )
    is_unsure = expected == "error" or (value is None and expected != "normal")
    trust = Trust.WRONG if is_wrong or is_unsure else Trust.LIKELY
    shape = shape_of(hint_of_value(value))
    return Argument(parameter, shape if _is_of_shape(value, shape) else only, trust, value)


def call_for(member: Member, example: Example) -> Call | None:
    """None if the example does not fit the signature."""
    signature = inspect.Signature(member.parameters)
    try:
        given = signature.bind(*example.args, **example.kwargs).arguments
    except TypeError:
        return None
    parameters = (parameter for parameter in member.parameters if parameter.name in given)
    return call_of(member, tuple(_given(p, given[p.name], example.expected) for p in parameters))
