"""Makes a program simpler, one change at a time, for as long as it still shows the same thing."""

import ast
import copy
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from .code import expression, is_standard_value, parse, scalar, snake
from .program import Program, Step, with_values
from .values.source import to_source

#: Longer sequences are only cut into large pieces.
_LONGEST_EDITED = 40
_LONGEST_VECTOR = 4
_LONG_TEXT, _SHORT_TEXT = 64, 16
_ORDINARY_TEXT = re.compile(r"-{0,2}[A-Za-z][A-Za-z\d]*([ _-][A-Za-z\d]+)*")

AnyStep = TypeVar("AnyStep", bound=Step)


def _less_each(items: Any, width: int = 1) -> Iterator[Any]:
    return (items[:at] + items[at + width :] for at in range(len(items) - width + 1))


def _shorter(items: Any) -> Iterator[Any]:
    size = len(items)
    if size > 1:
        yield from (items[:0], items[: size // 2], items[size // 2 :], items[: size * 3 // 4])
    if size <= _LONGEST_EDITED:
        yield from _less_each(items)


def _smaller(value: Any, thresholds: Iterable[float]) -> Iterator[Any]:
    kind = type(value)
    if kind in (int, float):
        is_finite = kind is int or math.isfinite(value)
        nearer = [int(value), int(value) // 2, abs(value) - 1] if is_finite else []
        for each in (0, 1, -1, 2, *thresholds, *nearer):
            is_rounder = is_finite and each == int(value) != value
            if not is_finite or is_rounder or (abs(each), each < 0) < (abs(value), value < 0):
                yield kind(each)
    elif kind in (str, bytes):
        yield from _shorter(value)
    if kind is str and len(value) <= _LONGEST_EDITED:
        yield from (f"{value[:i]}a{value[i + 1 :]}" for i, each in enumerate(value) if each != "a")


def _plainer(value: Any) -> list[Any]:
    if not isinstance(value, (str, bytes)):
        return [-value] if type(value) in (int, float) and value < 0 else []
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    if len(text) > _LONG_TEXT or (len(text) > _SHORT_TEXT and len(set(text)) == 1):
        texts = ["abc", text[: len(text) // 2], text[len(text) // 2 :]]
    elif len(text) > _SHORT_TEXT or _ORDINARY_TEXT.fullmatch(text):
        texts = []
    else:
        cuts = (text[:at] + text[at + 1 :] for at, each in enumerate(text) if not each.isalnum())
        texts = ["abc", *filter(None, cuts)]
    return [each.encode("latin-1") if isinstance(value, bytes) else each for each in texts]


def _is_vector(node: ast.AST) -> bool:
    """A few numbers, or rows of them. With one less it would seldom be a valid input."""
    items = node.elts if isinstance(node, ast.List | ast.Tuple) else []
    are_numbers = (type(scalar(each)) in (int, float) or _is_vector(each) for each in items)
    return 1 < len(items) <= _LONGEST_VECTOR and all(are_numbers)


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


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


def _with_constants_inlined(program: Program, index: int) -> Iterator[Program]:
    """A variable of its own is worth keeping only for a value that is used twice."""
    values, later = _constants(program.steps[index]), program.steps[index + 1 :]
    uses = sum(name in step.reads for name in values for step in later)
    is_fixed = all(step.binds.isdisjoint(values) for step in later)
    if values and is_fixed and (len(values) > 1 or uses == 1):
        steps = (*program.steps[:index], *(with_values(step, values) for step in later))
        yield replace(program, steps=steps)


def _without_unread_blocks(program: Program) -> Iterator[Program]:
    """Such as `with open(path) as file:`, once no step uses the file."""
    for header in dict.fromkeys(each for step in program.steps for each in step.contexts):
        names = Step("pass", (header,)).binds
        if names and not any(names & step.reads for step in program.steps):
            steps = (
                replace(step, contexts=tuple(each for each in step.contexts if each != header))
                for step in program.steps
            )
            yield replace(program, steps=tuple(steps))


def _with_fewer_keywords(step: Step) -> Iterator[Step]:
    """A keyword that plays no part misleads the reader. One that the search has changed stays."""
    node = parse(step.code)
    call = getattr(node, "value", None)
    if isinstance(call, ast.Call) and "\n" not in step.code:
        for keyword in call.keywords:
            if keyword.arg and not any(snake(keyword.arg) in change for change in step.changes):
                others = [each for each in call.keywords if each is not keyword]
                shorter = _with(node, value=_with(call, keywords=others))
                yield replace(step, code=ast.unparse(shorter))


def _shorter_programs(program: Program) -> Iterator[Program]:
    *earlier, last = program.steps
    if len(earlier) > 1:
        yield program.without(range(len(earlier)))
    for index, step in reversed(list(enumerate(earlier))):
        if not any(_is_read(name, program.steps[index + 1 :]) for name in step.binds):
            yield program.without([index])
    yield from _without_unread_blocks(program)
    for index in range(len(earlier)):
        yield from _with_constants_inlined(program, index)
    used = {name for step in (*earlier, last) for name in step.names} | {"self"}
    for name in (each for each in program.parameters if each not in used):
        yield replace(
            program, parameters=tuple(each for each in program.parameters if each != name)
        )


class Shrinker:
    """Aims at the smallest input if `is_minimal`, and otherwise at the one that reads best.

    The smallest input shows the cause of a crash. A test reads best with the ordinary numbers and
    words that it started with, so only the odd ones are changed. `thresholds` are numbers that the
    code compares with, at which a smaller number may still fail.
    """

    def __init__(self, is_minimal: bool, thresholds: Iterable[float] = ()) -> None:
        self._is_minimal = is_minimal
        self._thresholds = sorted(thresholds, key=abs)

    def _fewer(self, items: list[Any]) -> Iterator[list[Any]]:
        # Two neighbours may only go together, such as an option and its value.
        options = chain(_shorter(items), _less_each(items, 2) if len(items) > 2 else ())
        return (each for each in options if each or self._is_minimal)

    def _with_fewer_parts(self, node: ast.AST) -> Iterator[ast.AST]:
        if isinstance(node, ast.Call):
            yield from (_with(node, keywords=each) for each in _less_each(node.keywords))
            if self._is_minimal:
                yield from (_with(node, args=each) for each in _less_each(node.args))
        elif isinstance(node, ast.Dict):
            for pairs in self._fewer(list(zip(node.keys, node.values, strict=True))):
                yield ast.Dict([key for key, _ in pairs], [value for _, value in pairs])
        elif isinstance(node, ast.Set):
            yield from (ast.Set(s) if s else expression("set()") for s in self._fewer(node.elts))
        elif isinstance(node, ast.List | ast.Tuple):
            if self._is_minimal or not (isinstance(node, ast.Tuple) or _is_vector(node)):
                yield from (_with(node, elts=each) for each in self._fewer(node.elts))
        elif isinstance(node, ast.Lambda) and not isinstance(node.body, ast.Constant):
            yield _with(node, body=ast.Constant(True))

    def _simpler_nodes(self, node: ast.AST) -> Iterator[ast.AST]:
        if (value := scalar(node)) is not node:
            values = _smaller(value, self._thresholds) if self._is_minimal else _plainer(value)
            yield from (expression(to_source(each)) for each in values)
            return
        if self._is_minimal and is_standard_value(node):
            return
        yield from self._with_fewer_parts(node)
        for field, held in ast.iter_fields(node):
            if isinstance(held, ast.AST):
                yield from (_with(node, **{field: each}) for each in self._simpler_nodes(held))
            for at, child in enumerate(held if isinstance(held, list) else ()):
                for each in self._simpler_nodes(child) if isinstance(child, ast.AST) else ():
                    yield _with(node, **{field: [*held[:at], each, *held[at + 1 :]]})

    def simpler_steps(self, step: AnyStep) -> Iterator[AnyStep]:
        trees = self._simpler_nodes(parse(step.code)) if "\n" not in step.code else ()
        return (replace(step, code=ast.unparse(tree)) for tree in trees)

    def _simpler(self, program: Program) -> Iterator[Program]:
        """The largest changes come first. The last step always stays."""
        yield from _shorter_programs(program)
        steps = program.steps
        for index in reversed(range(len(steps))):
            # What a test wrote reads well enough. An unnamed change is one made at random.
            if self._is_minimal or "" in steps[index].changes:
                for step in self.simpler_steps(steps[index]):
                    yield replace(program, steps=(*steps[:index], step, *steps[index + 1 :]))
        for step in _with_fewer_keywords(steps[-1]):
            yield replace(program, steps=(*steps[:-1], step))

    def shrink(
        self, program: Program, is_alike: Callable[[Program], bool], most_attempts: int
    ) -> Iterator[Program]:
        """Ever simpler programs, each of which `is_alike` has accepted."""
        tried, candidates = {program}, self._simpler(program)
        while len(tried) <= most_attempts and (candidate := next(candidates, None)):
            if candidate not in tried:
                tried.add(candidate)
                if is_alike(candidate):
                    yield candidate
                    candidates = self._simpler(candidate)
