"""The private part of libcst that mutsieve uses: its code generator."""

from collections.abc import Iterable
from importlib import import_module
from itertools import accumulate
from typing import Any, NamedTuple

cst: Any = import_module("libcst")
_CodegenState: Any = import_module("libcst._nodes.internal").CodegenState
_SIMPLE_LINES = (cst.SimpleStatementLine, cst.SimpleStatementSuite)


class Place(NamedTuple):
    """Where a node is, with all its whitespace. Each number is an index into the tokens."""

    start: int
    end: int
    # Where the last line of code before the node, and the last one in it, ends.
    code_end_before: int
    code_end: int
    indents: tuple[str, ...]
    precedes_statement: bool


class _PlaceRecorder(_CodegenState):  # type: ignore[misc]
    def __init__(self, module: Any, nodes: Iterable[Any]) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self.places: dict[int, Place] = {}
        self._wanted = set(map(id, nodes))
        self._entered: list[tuple[int, int]] = []
        self._code_end = 0
        self._last_on_line = None

    def before_codegen(self, node: Any) -> None:
        if type(node) in _SIMPLE_LINES:
            self._last_on_line = node.body[-1]
        if id(node) in self._wanted:
            self._entered.append((len(self.tokens), self._code_end))

    def after_codegen(self, node: Any) -> None:
        if type(node) in _SIMPLE_LINES:
            self._code_end = len(self.tokens) - 1  # The last token is the line break.
        if id(node) in self._wanted:
            start, code_end_before = self._entered.pop()
            self.places[id(node)] = Place(
                start,
                len(self.tokens),
                code_end_before,
                self._code_end,
                tuple(self.indent_tokens),
                isinstance(node, cst.BaseSmallStatement) and node is not self._last_on_line,
            )


class Rendering:
    """A module's text as tokens, and the places of some of its nodes."""

    def __init__(self, module: Any, nodes: Iterable[Any]) -> None:
        self._module = module
        recorder = _PlaceRecorder(module, nodes)
        for part in (*module.header, *module.body):
            part._codegen(recorder)
        self._places = recorder.places
        self.tokens: list[str] = recorder.tokens
        # Patches count UTF-16 units.
        lengths = (len(t) if t.isascii() else len(t.encode("utf-16-le")) // 2 for t in self.tokens)
        self.offsets = [0, *accumulate(lengths)]

    def place(self, node: Any) -> Place:
        return self._places[id(node)]

    def code_at(self, place: Place, node: Any) -> str:
        """The text that another node would have in that place."""
        state = _CodegenState(self._module.default_indent, self._module.default_newline)
        state.indent_tokens.extend(place.indents)
        node._codegen(state, **({"default_semicolon": True} if place.precedes_statement else {}))
        return "".join(state.tokens)
