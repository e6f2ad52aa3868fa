"""Applies every operator to a module, and leaves out the mutants that repeat another."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence

from ..syntax.module import Edit, ParsedModule
from . import calls, conditions, declarations, patterns, skipped, statements
from .effects import Effects
from .places import mutable_nodes

# Of two operators that make the same change, the earlier keeps it.
OPERATORS: dict[str, Callable[[ParsedModule, ast.AST], Iterator[Edit]]] = {
    "statement": statements.statement,
    "condition": conditions.condition,
    "operand": conditions.operand,
    "await": statements.dropped_await,
    "with": statements.manager,
    "except": statements.handler,
    "element": declarations.element,
    "constant": declarations.constant,
    "declaration": declarations.declaration,
    "decorator": declarations.decorator,
    "override": declarations.override,
    "regex": patterns.regex,
    "call": calls.near_miss,
    "wrapper": calls.wrapper,
    "skipped": skipped.skipped_text,
}


def make(
    code: ParsedModule,
    existing: Sequence[Edit],
    ignored_lines: Collection[int],
    mutate: skipped.Mutate,
) -> Iterator[tuple[str, Edit]]:
    """Each edit with its operator. `existing` holds mutmut's. None touches an ignored line."""
    nodes = list(mutable_nodes(code))
    effects = Effects(code, existing)
    for name, operator in OPERATORS.items():
        edits = [edit for node in nodes for edit in operator(code, node)]
        if name == "skipped":
            edits += skipped.mutmut_edits(code, nodes, mutate)
        for edit in sorted(edits, key=lambda each: each.start):
            lines = range(code.line_of(edit.start), code.line_of(max(edit.start, edit.end - 1)) + 1)
            if not any(line in ignored_lines for line in lines) and effects.is_new(edit):
                yield name, edit
