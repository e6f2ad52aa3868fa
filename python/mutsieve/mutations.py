"""Turns mutmut's mutations of a file into edits of its functions, without copying a function."""

import re
from typing import Any

from .channel import Message
from .internals.libcst import Rendering, cst
from .internals.mutmut import Mutmut

Edit = tuple[int, int, str]
_LISTS = {cst.Call: ("func", "args"), cst.Match: ("subject", "cases")}
_TWO_LETTERS = re.compile(r"\w\w")


def _changed_part(old: Any, new: Any) -> tuple[Any, Any]:
    """Narrows a change of a call or a match to one argument or case. None means its removal."""
    if type(old) not in _LISTS:
        return old, new
    head, items = _LISTS[type(old)]
    if getattr(old, head) is not getattr(new, head):
        return old, new
    before, after = getattr(old, items), getattr(new, items)
    index = next((i for i, item in enumerate(after) if item is not before[i]), len(after))
    return before[index], after[index] if len(after) == len(before) else None


def _joins_words(tokens: list[str], start: int, end: int, text: str) -> bool:
    """Whether an edit runs two words together, as when `return~x` loses its operator."""
    left = next(tokens[i] for i in range(start - 1, -1, -1) if tokens[i])
    right = next(tokens[i] for i in range(end, len(tokens)) if tokens[i])
    return any(map(_TWO_LETTERS.fullmatch, (left[-1] + text[:1], text[-1:] + right[0])))


def _describe(
    mutmut: Mutmut, rendering: Rendering, function: Any, changes: list[tuple[Any, Any]]
) -> Message:
    tokens, offsets = rendering.tokens, rendering.offsets
    whole = rendering.place(function)
    above = function.leading_lines
    first, last = rendering.place(above[-1]).end if above else whole.start, whole.code_end

    def edit(old: Any, new: Any) -> Edit:
        place = rendering.place(old)
        if old is function.name:  # mutmut gives each copy its own name, which undoes this change.
            return last, last, ""
        if place.end > last:  # Without its last case, the function ends at the code before that.
            return place.code_end_before, last, ""
        if new is None:
            return place.start, place.end, ""
        text = rendering.code_at(place, new)
        if _joins_words(tokens, place.start, place.end, text):
            mutmut.validate(function, old, new)
        return place.start, place.end, text

    edits = (edit(old, new) for old, new in changes)
    origin = offsets[first]
    return {
        "code": "".join(tokens[first:last]),
        "edits": [(offsets[a] - origin, offsets[b] - origin, text) for a, b, text in edits],
    }


def mutated_functions(mutmut: Mutmut, path: str, code: str) -> dict[str, Message]:
    """By mutmut's name for each function: its lines, and an edit of them for each mutant."""
    module, functions = mutmut.mutate(path, code)
    changes = {node: [_changed_part(*pair) for pair in pairs] for _, node, pairs in functions}
    nodes = [old for pairs in changes.values() for old, _ in pairs]
    nodes += (each for node in changes for each in (node, *node.leading_lines[-1:]))
    rendering = Rendering(module, nodes)
    return {name: _describe(mutmut, rendering, node, changes[node]) for name, node, _ in functions}
