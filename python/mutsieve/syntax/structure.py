"""Divides a Python file into units, so that `judge/plan/edits.ts` can tell what an edit changed.

A unit's digest ignores comments and layout. Its kind says how far a change to it can reach:
- function: the body of a function, which acts only when it is called;
- definition: an import, or the header of a plain function or class;
- value: a constant or a docstring;
- decorated: what a decorator, a base class or a metaclass gets to see;
- effect: a statement that may do anything.
"""

import ast
import hashlib
from collections.abc import Iterator

from ..channel import Message
from . import outline
from .module import ParsedModule
from .nodes import Function, Import, Lines, first_line, header, last_line

_PLAIN_STATEMENTS = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Pass)


def _imports(module: ast.Module) -> Iterator[str]:
    """Every part of every dotted name that is imported, or reached through an imported package."""
    packages: set[str] = set()
    attributes: list[tuple[str, str]] = []
    for node in ast.walk(module):
        if isinstance(node, Import):
            for name in (getattr(node, "module", None) or "", *(a.name for a in node.names)):
                yield from filter(None, name.split("."))
            if isinstance(node, ast.Import):
                packages.update(alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes.append((node.value.id, node.attr))
    yield from (name for owner, name in attributes if owner in packages)


def _has_effect(node: ast.AST) -> bool:
    return any(
        isinstance(each, ast.Call)
        or (isinstance(each, (ast.Attribute, ast.Subscript)) and isinstance(each.ctx, ast.Store))
        for each in ast.walk(node)
    )


def _unit(kind: str, name: str, lines: Lines, *parts: object) -> Message:
    text = repr([ast.dump(part) if isinstance(part, ast.AST) else part for part in parts])
    digest = hashlib.sha256(f"{kind} {name} {text}".encode()).hexdigest()[:12]
    return {"kind": kind, "name": name, "digest": digest, "lines": lines}


def _units(body: list[ast.stmt], prefix: str, is_seen: bool) -> Iterator[Message]:
    """`is_seen` marks the body of a class that a base class or a decorator can inspect."""
    for node in body:
        lines = first_line(node), last_line(node)
        if isinstance(node, Import):
            # One unit for each name, so that adding a name leaves the others as they were.
            origin = getattr(node, "module", ""), getattr(node, "level", 0)
            for alias in node.names:
                kind = "value" if alias.name == "*" or origin[0] == "__future__" else "definition"
                yield _unit(kind, prefix + (alias.asname or alias.name), lines, origin, alias)
        elif isinstance(node, Function):
            head, docstring = header(node), ast.get_docstring(node)
            kind = "decorated" if node.decorator_list or _has_effect(head) else "definition"
            # The docstring counts as part of a decorated header, since a decorator can read it.
            yield _unit(kind, prefix + node.name, lines, head, node.decorator_list and docstring)
            yield _unit("function", prefix + node.name, lines, *node.body)
        elif isinstance(node, ast.ClassDef):
            is_open = bool(node.bases or node.keywords or node.decorator_list)
            kind = "decorated" if is_open else "definition"
            yield _unit(kind, prefix + node.name, lines, header(node))
            yield from _units(node.body, f"{prefix}{node.name}.", is_seen or is_open)
        elif isinstance(node, _PLAIN_STATEMENTS) and not _has_effect(node):
            yield _unit("decorated" if is_seen else "value", prefix, lines, node)
        else:
            yield _unit("effect", prefix, lines, node)


def structure(data: bytes) -> Message:
    module = ParsedModule(data).tree
    imports = sorted(set(_imports(module)))
    return {"units": list(_units(module.body, "", is_seen=False)), "imports": imports}


def main() -> None:
    outline.main(lambda data: {"structure": structure(data)})
