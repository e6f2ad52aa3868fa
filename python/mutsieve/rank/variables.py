"""Which reads of a local variable can see one assignment to it."""

import ast
from collections.abc import Iterable
from functools import lru_cache

from .syntax import (
    Comprehension,
    Function,
    Loop,
    ancestors,
    last_name,
    loop_of,
    parent,
)

_CONTAINERS = ("list", "dict", "set", "defaultdict", "StringIO")
_DEFERRED = Function | ast.Lambda | ast.GeneratorExp | ast.ClassDef


@lru_cache(maxsize=1024)
def _mentions(node: ast.AST, name: str) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id == name]


def reads_in(node: ast.AST, name: str) -> list[ast.Name]:
    """`x += 1` reads `x` too."""
    return [
        each
        for each in _mentions(node, name)
        if isinstance(each.ctx, ast.Load) or isinstance(parent(each), ast.AugAssign)
    ]


@lru_cache(maxsize=1024)
def is_local(function: Function, name: str) -> bool:
    """False if it is shared with another scope, or can be read without its name."""
    return not any(
        (isinstance(node, ast.Global | ast.Nonlocal) and name in node.names)
        or (isinstance(node, ast.Name) and node.id in ("locals", "vars", "eval", "exec"))
        for node in ast.walk(function)
    )


def values_of(function: Function, name: str) -> list[ast.expr | None]:
    """All that is assigned to a variable; None for a value that is not written out."""
    stores = [each for each in _mentions(function, name) if isinstance(each.ctx, ast.Store)]
    values = [
        above.value if isinstance(above := parent(each), ast.Assign | ast.AnnAssign) else None
        for each in stores
        if not isinstance(parent(each), ast.AugAssign)
    ]
    parameters = [each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)]
    return [*values, None] if name in parameters else values


def is_own_container(function: Function, name: str) -> bool:
    """Whether a variable only ever holds a collection that this function made."""
    values = values_of(function, name)
    return bool(values) and all(
        isinstance(value, ast.List | ast.Dict | ast.Set | Comprehension)
        or (isinstance(value, ast.Call) and last_name(value) in _CONTAINERS)
        for value in values
    )


class _ReadSearch:
    def __init__(self, function: Function, name: str) -> None:
        self._function, self._name = function, name
        self.found: list[ast.Name] = []

    def take(self, nodes: Iterable[ast.AST]) -> None:
        self.found += (read for node in nodes for read in reads_in(node, self._name))

    def _take_from(self, loop: Loop | None) -> None:
        reads = reads_in(self._function, self._name)
        self.found += (read for read in reads if loop and read.lineno >= loop.lineno)

    def _replaces(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            targets = [statement.target]
        else:
            return False
        parts = [p for t in targets for p in (t.elts if isinstance(t, ast.Tuple) else [t])]
        return any(isinstance(part, ast.Name) and part.id == self._name for part in parts)

    def _ends_at(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.If):
            self.take([statement.test])
            return all([self.ends_in(statement.body), self.ends_in(statement.orelse)])
        if isinstance(statement, ast.Try):
            self.take([*statement.finalbody, *(h.type for h in statement.handlers if h.type)])
            paths = [statement.body + statement.orelse, *(h.body for h in statement.handlers)]
            return all([self.ends_in(path) for path in paths])  # noqa: C419 - each path adds reads
        self.take([statement])
        for jump in ast.walk(statement):
            if isinstance(jump, ast.Break | ast.Continue):
                loop = loop_of(jump)
                self._take_from(loop if loop and loop in ancestors(statement) else None)
        leaves = isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue)
        return leaves or self._replaces(statement)

    def ends_in(self, block: list[ast.stmt]) -> bool:
        """Collects the block's reads. True if the value cannot outlive the block."""
        return any(self._ends_at(statement) for statement in block)


def _following(node: ast.AST) -> list[ast.stmt]:
    for field in ("body", "orelse", "finalbody"):
        block = getattr(parent(node), field, None)
        if isinstance(block, list) and node in block:
            return block[block.index(node) + 1 :]
    return []


def reads_after(function: Function, target: ast.Name) -> list[ast.Name]:
    """The reads that may see this assignment, with closures and code after an exception."""
    everywhere = reads_in(function, target.id)
    path = [above for above in ancestors(target) if function in ancestors(above)]
    if not isinstance(parent(target), ast.Assign | ast.AnnAssign | ast.AugAssign):
        return everywhere
    search = _ReadSearch(function, target.id)
    for read in everywhere:
        scope = next(above for above in ancestors(read) if isinstance(above, _DEFERRED))
        search.found += [read] if scope is not function else []
    for node in path:
        if hasattr(node, "handlers") or isinstance(node, ast.With | ast.AsyncWith):
            repeated = [each.lineno for each in path if isinstance(each, Loop)]
            first = min([target.lineno, *repeated])
            return search.found + [read for read in everywhere if read.lineno >= first]
    for node in path:
        if isinstance(node, Loop):
            search.take([node.test] if isinstance(node, ast.While) else [])
            search.ends_in(node.body)
            search.take(node.orelse)
        if search.ends_in(_following(node)):
            break
    return search.found
