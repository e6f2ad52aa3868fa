"""Makes a case simpler while each argument keeps its type."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from _mutsieve.fuzz.cases import Case, Step
from _mutsieve.fuzz.rendering import Recipe
from _mutsieve.fuzz.shapes import ANYTHING, Shape

_MOST_TRIED = 400
_LONGEST_PICKED_AT = 40
_ALSO_TAKEN: dict[type, tuple[type, ...]] = {float: (int,), complex: (int, float)}


def fits(value: Any, shape: Shape) -> bool:
    parts = shape.parts
    match shape.kind:
        case "scalar":
            return isinstance(value, (shape.detail, *_ALSO_TAKEN.get(shape.detail, ())))
        case "choice":
            return any(type(value) is type(each) and value == each for each in shape.detail)
        case "union":
            return shape is ANYTHING or any(fits(value, part) for part in parts)
        case "many":
            return isinstance(value, shape.detail) and all(fits(each, parts[0]) for each in value)
        case "tuple":
            is_whole = isinstance(value, tuple) and len(value) == len(parts)
            return is_whole and all(map(fits, value, parts))
        case "mapping" if isinstance(value, dict):
            return all(fits(key, parts[0]) and fits(each, parts[1]) for key, each in value.items())
        case "record" if isinstance(value, dict) and set(value) == set(shape.detail):
            return all(map(fits, map(value.get, shape.detail), parts))
        case "instance":
            return isinstance(value, Recipe) and value.maker is shape.detail[0]
    return False


def _shorter(items: Any) -> Iterator[Any]:
    size = len(items)
    if size > 1:
        yield from (items[:0], items[: size // 2], items[size // 2 :], items[: size * 3 // 4])
    for index in range(size if size <= _LONGEST_PICKED_AT else 0):
        yield items[:index] + items[index + 1 :]


def _simpler_scalars(value: Any, landmarks: Sequence[float]) -> Iterator[Any]:
    kind = type(value)
    if kind in (int, float):
        is_finite = kind is int or math.isfinite(value)
        nearer = [int(value), int(value) // 2, abs(value) - 1] if is_finite else []
        for each in (0, 1, -1, 2, *landmarks, *nearer):
            is_rounder = is_finite and each == int(value) != value
            if not is_finite or is_rounder or (abs(each), each < 0) < (abs(value), value < 0):
                yield kind(each)
    elif kind in (str, bytes):
        yield from _shorter(value)
    if kind is str and len(value) <= _LONGEST_PICKED_AT:
        yield from (f"{value[:i]}a{value[i + 1 :]}" for i, each in enumerate(value) if each != "a")


def _one_simpler(
    items: list[Any], shapes: Sequence[Shape], landmarks: Sequence[float]
) -> Iterator[list[Any]]:
    for index, (item, shape) in enumerate(zip(items, shapes, strict=False)):
        for each in simpler(item, shape, landmarks):
            yield [*items[:index], each, *items[index + 1 :]]


def simpler(value: Any, shape: Shape, landmarks: Sequence[float] = ()) -> Iterator[Any]:
    """Values of the shape that are simpler than `value`. `landmarks` are numbers worth trying."""
    if not fits(value, shape):
        return
    parts = shape.parts
    match shape.kind:
        case "scalar":
            yield from _simpler_scalars(value, landmarks)
        case "union":
            for part in parts:
                yield from simpler(value, part, landmarks)
        case "many":
            items = list(value)
            yield from map(shape.detail, _shorter(items))
            yield from map(shape.detail, _one_simpler(items, parts * len(items), landmarks))
        case "tuple":
            yield from map(tuple, _one_simpler(list(value), parts, landmarks))
        case "mapping":
            pairs = Shape("many", list, (Shape("tuple", None, parts),))
            yield from map(dict, simpler(list(value.items()), pairs, landmarks))
        case "record":
            for values in _one_simpler([value[key] for key in shape.detail], parts, landmarks):
                yield dict(zip(shape.detail, values, strict=True))
        case "instance":
            for args in _one_simpler(list(value.args), parts, landmarks):
                yield Recipe(value.maker, tuple(args), value.kwargs)


def simpler_steps(step: Step) -> Iterator[Step]:
    landmarks = sorted(step.member.constants.numbers, key=abs) if step.member else []
    for index, argument in enumerate(step.arguments):
        before, after = step.arguments[:index], step.arguments[index + 1 :]
        if not argument.slot.is_required:
            yield Step(step.member, before + after)
        for value in simpler(argument.value, argument.shape, landmarks):
            yield Step(step.member, (*before, replace(argument, value=value), *after))


def _simpler_cases(case: Case) -> Iterator[Case]:
    for index in range(1, len(case) - 1):
        yield case[:index] + case[index + 1 :]
    for index in reversed(range(len(case))):
        for step in simpler_steps(case[index]):
            yield (*case[:index], step, *case[index + 1 :])


def shrink(case: Case, still_fails: Callable[[Case], bool], most_gains: int) -> Case:
    tries = iter(range(_MOST_TRIED))
    for _ in range(most_gains):
        candidates = (each for each, _ in zip(_simpler_cases(case), tries, strict=False))
        better = next(filter(still_fails, candidates), None)
        if better is None:
            break
        case = better
    return case
