"""Makes a script simpler, one change at a time, for as long as it still shows the same thing."""

import ast
import copy
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from .literals import is_standard_value, scalar
from .script import AnyStep, expression, needed_by_last, parse, without
from .source import to_source

#: Longer sequences are only cut into large pieces.
_LONGEST_EDITED = 40
_LONGEST_VECTOR = 4
_LONG_TEXT, _SHORT_TEXT = 64, 16
_ORDINARY_TEXT = re.compile(r"-{0,2}[A-Za-z][A-Za-z\d]*([ _-][A-Za-z\d]+)*")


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
        trees = self._simpler_nodes(parse(step.source))
        return (replace(step, source=ast.unparse(tree)) for tree in trees)

    def _simpler(self, script: tuple[AnyStep, ...]) -> Iterator[tuple[AnyStep, ...]]:
        """The largest changes come first. The last step always stays."""
        yield needed_by_last(script)
        for index in reversed(range(len(script) - 1)):
            if (shorter := without(script, index))[-1:] == script[-1:]:
                yield shorter
        for index in reversed(range(len(script))):
            for step in self.simpler_steps(script[index]):
                yield (*script[:index], step, *script[index + 1 :])

    def shrink(
        self,
        script: tuple[AnyStep, ...],
        attempt: Callable[[tuple[AnyStep, ...]], tuple[AnyStep, ...] | None],
        most_attempts: int,
    ) -> Iterator[tuple[AnyStep, ...]]:
        """Ever simpler scripts. `attempt` returns the script to go on from, or None to refuse."""
        tried = {script}
        candidates = chain((script[:size] for size in range(1, len(script))), self._simpler(script))
        while len(tried) <= most_attempts and (candidate := next(candidates, None)):
            if candidate not in tried:
                tried.add(candidate)
                if accepted := attempt(candidate):
                    yield accepted
                    candidates = chain(self._simpler(accepted))
