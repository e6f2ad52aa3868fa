"""The edits that the code and the other tests suggest, each with a cost."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..focus import Focus
from ..originals import Originals
from ..program import Program
from .calls import call_edits
from .choices import Edit, Values
from .inputs import input_edits
from .settings import setting_edits
from .state import state_edits

Editor = Callable[[Values], Iterable[Edit]]
EDITORS: tuple[Editor, ...] = (call_edits, input_edits, state_edits, setting_edits)
#: A call on the last call's result goes a new way each time, so such a chain would never end.
_DEEPEST = 6


def edits_of(
    program: Program, originals: Originals, focus: Focus, editors: Iterable[Editor]
) -> Iterator[Edit]:
    if program.depth == _DEEPEST:
        return
    trace = originals.with_inventory(program, focus)
    if not trace.inventory:
        return
    values = Values(program, trace, focus, originals.suite)
    for editor in editors:
        with contextlib.suppress(SyntaxError):  # A value does not fit where it was put.
            for cost, edited in editor(values):
                yield cost, values.origin.with_fixtures(replace(edited, depth=program.depth + 1))
