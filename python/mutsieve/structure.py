"""Describes a Python file as its functions and other statements, to tell one edit from another.

A digest ignores comments and layout. `judge/edits.ts` compares two versions.
"""

import ast
import hashlib
from collections.abc import Iterator
from copy import copy

from .channel import Channel, Message
from .outline import UNREADABLE, Function, first_line, is_fixture, parse_quietly

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_DOCSTRING_READERS = frozenset({"__doc__", "getdoc", "doctest", "pydoc", "help"})


def _digest(*parts: object) -> str:
    text = repr([ast.dump(part) if isinstance(part, ast.AST) else part for part in parts])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _mentions(node: ast.AST) -> set[str]:
    names: set[str] = set()
    for child in ast.walk(node):
        if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Load):
            names.add(child.id)
        elif isinstance(child, ast.Attribute):
            names.add(child.attr)
        elif isinstance(child, ast.Constant) and isinstance(child.value, str):
            names.update([child.value] if child.value.isidentifier() else [])
    return names


def _imports(module: ast.Module) -> Iterator[str]:
    """Every part of every dotted name that is imported."""
    for node in ast.walk(module):
        if isinstance(node, _IMPORTS):
            for name in (getattr(node, "module", None) or "", *(a.name for a in node.names)):
                yield from filter(None, name.split("."))


def _inner_statements(node: ast.stmt) -> Iterator[ast.stmt]:
    """A statement, and those in its blocks that run with it."""
    yield node
    if not isinstance(node, _DEFINITIONS):
        for child in ast.iter_child_nodes(node):
            block = (
                child.body if isinstance(child, (ast.ExceptHandler, ast.match_case)) else [child]
            )
            for each in block:
                if isinstance(each, ast.stmt):
                    yield from _inner_statements(each)


def _targets(node: ast.stmt) -> Iterator[ast.AST]:
    for each in getattr(node, "targets", None) or filter(None, [getattr(node, "target", None)]):
        yield from ast.walk(each)


def _bound_names(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, _IMPORTS):
        yield from ((alias.asname or alias.name).partition(".")[0] for alias in node.names)
    else:
        yield from (target.id for target in _targets(node) if isinstance(target, ast.Name))


def _has_effects(node: ast.stmt) -> bool:
    """Whether it is there to do something other than to give a name a value."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    is_update = any(isinstance(t, (ast.Attribute, ast.Subscript)) for t in _targets(node))
    return is_update or isinstance(node, (ast.AugAssign, ast.With, ast.Raise))


def _is_main_guard(node: ast.stmt) -> bool:
    if not isinstance(node, ast.If) or node.orelse:
        return False
    return ast.unparse(node.test) == "__name__ == '__main__'"


def _statement(node: ast.stmt) -> Message:
    inner = list(_inner_statements(node))
    names = {name for each in inner for name in _bound_names(each)}
    kind = "definition" if isinstance(node, (*_FUNCTIONS, *_IMPORTS)) else "value"
    # No code needs to mention these two, so each is given a name that counts as used.
    if isinstance(node, ast.ImportFrom) and node.module == "__future__":
        names.add("__future__")
    elif _is_main_guard(node):
        names.add("__main__")
    elif any(map(_has_effects, inner)):
        kind = "effect"
    return {
        "digest": _digest(node),
        "binds": sorted(names),
        "kind": kind,
        "mentions": sorted(_mentions(node)) if kind == "effect" else [],
    }


def _split_import(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
    """One import for each name, so that adding a name leaves the others as they were."""
    for alias in node.names:
        single = copy(node)
        single.names = [alias]
        yield single


class _Description:
    def __init__(self, module: ast.Module, lines: list[bytes]) -> None:
        self._lines = lines
        self.functions: list[Message] = []
        self.docstrings: list[tuple[str, str]] = []
        self._take_docstring(module)
        self.statements = [_statement(n) for n in self._without_function_bodies(module.body, "")]

    def _take_docstring(self, node: ast.Module | ast.ClassDef | Function) -> None:
        """A decorator or a base class may well read it, so there it stays part of the code."""
        docstring = ast.get_docstring(node, clean=False)
        may_be_read = getattr(node, "decorator_list", None) or getattr(node, "bases", None)
        if docstring is None or may_be_read:
            return
        self.docstrings.append((getattr(node, "name", ""), docstring))
        del node.body[0]

    def _without_function_bodies(self, body: list[ast.stmt], prefix: str) -> Iterator[ast.stmt]:
        for node in body:
            if isinstance(node, _IMPORTS):
                yield from _split_import(node)
                continue
            if isinstance(node, ast.ClassDef):
                self._take_docstring(node)
                node.body = list(self._without_function_bodies(node.body, f"{prefix}{node.name}."))
            elif isinstance(node, _FUNCTIONS):
                self._add_function(node, prefix)
                # All that pytest does with a test happens when it runs that test.
                if node.name.startswith("test") and not is_fixture(node):
                    continue
                node.body = node.body[:1] if ast.get_docstring(node) is not None else []
            yield node

    def _add_function(self, node: Function, prefix: str) -> None:
        self._take_docstring(node)
        self.functions.append(
            {
                "name": prefix + node.name,
                "firstLine": first_line(node),
                "endLine": node.end_lineno,
                "digest": _digest(node),
                "text": _digest(*self._lines[first_line(node) - 1 : node.end_lineno]),
            }
        )


def structure(data: bytes) -> Message:
    module = parse_quietly(data)
    mentions, imports = _mentions(module), set(_imports(module))
    description = _Description(module, data.splitlines())
    return {
        "functions": description.functions,
        "statements": description.statements,
        "docstrings": _digest(*description.docstrings),
        "readsDocstrings": not _DOCSTRING_READERS.isdisjoint(mentions | imports),
        "mentions": sorted(mentions),
        "imports": sorted(imports),
    }


def main() -> None:
    channel = Channel()
    for path in channel.request()["paths"]:
        try:
            with open(path, "rb") as file:
                channel.send({"structure": structure(file.read())})
        except UNREADABLE:
            channel.send({})
