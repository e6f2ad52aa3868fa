"""The model of a test file: the names that it binds, and the names that each of those mentions."""

import ast
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..channel import Message
from .module import ParsedModule
from .nodes import (
    UNREADABLE,
    FunctionOrClass,
    Import,
    bound_name,
    first_line,
    header,
    imported_from,
)


def _mentions(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        # A string can name a fixture, as in usefixtures("name").
        for field in ("id", "attr", "arg", "value"):
            if isinstance(name := getattr(each, field, None), str):
                yield name


@dataclass(eq=False)
class Binding:
    """A name that a statement of a module or class binds. It is empty if the statement has none."""

    file: "ParsedTestFile"
    node: ast.stmt
    name: str
    #: The class that holds the statement, or "".
    owner: str
    #: The one imported name, if the statement is an import.
    alias: ast.alias | None = None

    @property
    def _own_part(self) -> ast.AST:
        return header(self.node) if isinstance(self.node, ast.ClassDef) else self.node

    @cached_property
    def key(self) -> tuple[str, str, str]:
        """Equal for two versions of a binding that differ only in comments and layout."""
        if self.alias and isinstance(self.node, Import):
            return self.owner, self.name, f"{imported_from(self.node)}:{self.alias.name}"
        return self.owner, self.name, ast.dump(self._own_part)

    @cached_property
    def mentions(self) -> set[str]:
        return {self.alias.name} if self.alias else set(_mentions(self._own_part))

    @cached_property
    def members(self) -> list["Binding"]:
        """The bindings of a class's body."""
        body = self.node.body if isinstance(self.node, ast.ClassDef) else []
        return list(_bindings(self.file, body, self.name))

    def quoted(self) -> Message:
        start = first_line(self.node)
        source = "\n".join(self.file.module.lines[start - 1 : self.node.end_lineno])
        return {"file": self.file.path, "line": start, "source": textwrap.dedent(source)}


def _bindings(file: "ParsedTestFile", body: list[ast.stmt], owner: str) -> Iterator[Binding]:
    for node in body:
        if isinstance(node, Import):
            yield from (Binding(file, node, bound_name(each), owner, each) for each in node.names)
        elif isinstance(node, FunctionOrClass):
            yield Binding(file, node, node.name, owner)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from (Binding(file, node, name, owner) for name in _mentions(target))
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield Binding(file, node, "", owner)


@dataclass(eq=False)
class ParsedTestFile:
    """A file of tests, fixtures or their helpers. It is parsed on first use."""

    path: str
    data: bytes

    @cached_property
    def module(self) -> ParsedModule:
        return ParsedModule(self.data)

    @cached_property
    def top_level(self) -> list[Binding]:
        """A file that does not parse is one nameless statement, which any edit changes."""
        try:
            return list(_bindings(self, self.module.tree.body, ""))
        except UNREADABLE:
            return [Binding(self, ast.Expr(ast.Constant(self.data)), "", "")]

    @cached_property
    def bindings(self) -> list[Binding]:
        """The bindings of the module and of all its classes."""
        found = list(self.top_level)
        for each in found:
            found += each.members
        return found

    def beyond(self, other: "ParsedTestFile") -> list[Binding]:
        """The bindings that another version of the file lacks, or has with other code."""
        known = {each.key for each in other.bindings}
        return [each for each in self.bindings if each.key not in known]
