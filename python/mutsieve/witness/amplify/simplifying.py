"""Shorter versions of a draft, for the test that is written from it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...calls.script import parse
from .draft import Draft, Step, with_values


def _is_read(name: str, steps: Sequence[Step]) -> bool:
    """Whether these steps read a variable before one of them sets it anew."""
    for step in steps:
        if name in step.reads:
            return True
        if name in step.binds and isinstance(parse(step.code), ast.Assign):
            return False
    return False


def _constants(step: Step) -> dict[str, str]:
    """What a step such as `a, b = 1, 2` assigns."""
    match parse(step.code):
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values) | ast.List(values)):
            pairs = list(zip(names, values, strict=False))
        case ast.Assign([name], value):
            pairs = [(name, value)]
        case _:
            return {}
    is_plain = all(isinstance(n, ast.Name) and isinstance(v, ast.Constant) for n, v in pairs)
    return {ast.unparse(name): ast.unparse(value) for name, value in pairs} if is_plain else {}


def _with_constants_inlined(draft: Draft, index: int) -> Iterator[Draft]:
    """A variable of its own is worth keeping only for a value that is used twice."""
    values, later = _constants(draft.steps[index]), draft.steps[index + 1 :]
    uses = sum(name in step.reads for name in values for step in later)
    is_fixed = all(step.binds.isdisjoint(values) for step in later)
    if values and is_fixed and (len(values) > 1 or uses == 1):
        steps = (*draft.steps[:index], *(with_values(step, values) for step in later))
        yield replace(draft, steps=steps)


def _without_unread_blocks(draft: Draft) -> Iterator[Draft]:
    """Such as `with open(path) as file:`, once no step uses the file."""
    for header in dict.fromkeys(each for step in draft.steps for each in step.contexts):
        names = Step("pass", (header,)).binds
        if names and not any(names & step.reads for step in draft.steps):
            steps = (
                replace(step, contexts=tuple(each for each in step.contexts if each != header))
                for step in draft.steps
            )
            yield replace(draft, steps=tuple(steps))


def simpler(draft: Draft) -> Iterator[Draft]:
    *earlier, last = draft.steps
    if len(earlier) > 1:
        yield draft.without(range(len(earlier)))
    for index, step in reversed(list(enumerate(earlier))):
        if not any(_is_read(name, draft.steps[index + 1 :]) for name in step.binds):
            yield draft.without([index])
    yield from _without_unread_blocks(draft)
    for index in range(len(earlier)):
        yield from _with_constants_inlined(draft, index)
    used = {name for step in (*earlier, last) for name in step.names} | {"self"}
    for name in (each for each in draft.parameters if each not in used):
        yield replace(draft, parameters=tuple(each for each in draft.parameters if each != name))
