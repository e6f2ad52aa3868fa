"""Makes the further mutants, or removes the bodies, of each text: `operators.main FOLDER`.

FOLDER, unless empty, has mutmut. Offsets in both directions count UTF-16 units.
"""

import sys
from functools import partial
from typing import Any

from ..channel import Channel, Message
from ..mutmut_command import collect_rarely, put_first_on_path
from ..syntax.module import Edit, ParsedModule
from ..syntax.source import Utf16, code_of
from .bodies import removed_bodies
from .mutants import make


def _edits(mutmut: Any, request: Message) -> list[tuple[str, int, int, str]]:
    from ..mutations import mutated_functions

    code, path = ParsedModule(request["code"]), request["path"]
    units = Utf16(code.text)
    existing = [
        Edit(units.index(start), units.index(end), code_of(text))
        for start, end, text in request["existing"]
    ]
    ignored = mutmut.ignored_lines(path, code.text)
    mutate = partial(mutated_functions, mutmut, path)
    edits = (
        (("custom", edit) for edit in removed_bodies(code, ignored))
        if request["bodies"]
        else make(code, existing, ignored, mutate)
    )
    return [(name, units.offset(e.start), units.offset(e.end), e.text) for name, e in edits]


def main() -> None:
    channel = Channel()
    put_first_on_path(sys.argv[1])
    collect_rarely()
    # This imports libcst, which is on the path only now.
    from ..internals.mutmut import Mutmut

    mutmut = Mutmut()
    channel.serve(
        lambda request: {"edits": _edits(mutmut, request)},
        lambda error: {"problem": f"{type(error).__name__}: {error}".partition("\n")[0]},
    )
