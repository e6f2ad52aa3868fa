"""A case is a few calls, written as the very statements that a test of it would hold."""

import enum
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from _mutsieve.fuzz.hints import Slot
from _mutsieve.fuzz.members import Member
from _mutsieve.fuzz.rendering import Recipe, arguments_source, to_source
from _mutsieve.fuzz.shapes import Shape

_ITEMS_TAKEN = 100


class Trust(enum.IntEnum):
    """How sure it is that a value has a type that the function takes."""

    WRONG = 0
    BLIND = 1
    LIKELY = 2
    DECLARED = 3


@dataclass(frozen=True)
class Argument:
    slot: Slot
    shape: Shape
    trust: Trust
    value: Any = None


@dataclass(frozen=True)
class Step:
    """A call. With no member, its one argument is the instance for the steps after it."""

    member: Member | None
    arguments: tuple[Argument, ...]


Case = tuple[Step, ...]


def trust_in(case: Case) -> Trust:
    return min((each.trust for step in case for each in step.arguments), default=Trust.DECLARED)


def _parts(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, Recipe):
        value = [*value.args, *value.kwargs.values()]
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _parts(item)


def values_in(case: Case) -> list[Any]:
    """Every argument, and everything inside one."""
    return [part for step in case for each in step.arguments for part in _parts(each.value)]


def spread(slots: tuple[Slot, ...], given: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Values by parameter, as args and kwargs. What is optional goes by name where it can."""
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    parameters = [slot.parameter for slot in slots]
    has_extra = any(
        each.kind is each.VAR_POSITIONAL and given.get(each.name) for each in parameters
    )
    has_gap = False
    for each in parameters:
        if each.name not in given:
            has_gap = True
        elif each.kind is each.VAR_KEYWORD:
            kwargs |= given[each.name]
        elif each.kind is each.VAR_POSITIONAL:
            args += () if has_gap else given[each.name]
        elif each.kind is each.POSITIONAL_ONLY:
            args += () if has_gap else [given[each.name]]
        elif each.kind is each.KEYWORD_ONLY or has_gap:
            kwargs[each.name] = given[each.name]
        elif each.default is each.empty or has_extra:
            args.append(given[each.name])
        else:
            kwargs[each.name] = given[each.name]
    return args, kwargs


def _driven(call: str, function: Any, modules: set[str]) -> str:
    """Generators and coroutines run nothing until they are asked to."""
    if inspect.isgeneratorfunction(function):
        modules.add("itertools")
        return f"list(itertools.islice({call}, {_ITEMS_TAKEN}))"
    if inspect.isasyncgenfunction(function):
        modules.add("asyncio")
        return (
            f"async def drain(items):\n    for _ in range({_ITEMS_TAKEN}):\n"
            f"        await anext(items, None)\nasyncio.run(drain({call}))"
        )
    if inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        inspect.unwrap(function)
    ):
        modules.add("asyncio")
        return f"asyncio.run({call})"
    return call


def _statement(step: Step, is_last: bool, modules: set[str]) -> str:
    member = step.member
    if member is None or member.kind == "setter":
        value = to_source(step.arguments[0].value, modules)
        return f"{member.callee if member else 'subject'} = {value}"
    if member.kind == "property":
        return _driven(member.callee, member.function, modules)
    given = {each.slot.parameter.name: each.value for each in step.arguments}
    call = f"{member.callee}({arguments_source(*spread(member.slots, given), modules)})"
    if member.kind == "constructor" and member.owner:
        modules.add(member.owner.__module__)
        return call if is_last else f"subject = {call}"
    return _driven(call, member.function, modules)


def statements_of(case: Case, modules: set[str]) -> list[str]:
    return [_statement(step, index == len(case) - 1, modules) for index, step in enumerate(case)]


def preparations_of(case: Case) -> list[str]:
    """The instances among the last call's arguments. One that cannot be made is no finding."""
    recipes = (value for value in values_in(case[-1:]) if isinstance(value, Recipe))
    return [to_source(recipe, set()) for recipe in recipes]
