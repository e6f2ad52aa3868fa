"""How the project's functions are reached from outside: by what name, and with what syntax."""

import ast
import inspect
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any, Literal

from .scope import ITEMS_TAKEN, Scope

Kind = Literal["function", "method", "classmethod", "staticmethod", "getter", "setter"]

_BINARY = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
#: The syntax that calls each special method. `{0}` is the receiver.
SYNTAX = {
    **{f"__{name}__": f"{{0}} {sign} ({{1}})" for name, sign in _BINARY.items()},
    **{f"__r{name}__": f"({{1}}) {sign} {{0}}" for name, sign in list(_BINARY.items())[6:]},
    **{f"__{name}__": f"{name}({{0}})" for name in ("len", "bool", "int", "float", "abs", "next")},
    "__iter__": "list({0})",
    "__reversed__": "list(reversed({0}))",
    "__neg__": "-{0}",
    "__invert__": "~{0}",
    "__contains__": "({1}) in {0}",
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
    "__delitem__": "del {0}[{1}]",
}


@dataclass(frozen=True)
class EntryPoint:
    """One name under which a function can be called."""

    function: FunctionType
    #: The module or the class that holds it.
    owner: Any
    name: str
    kind: Kind

    @property
    def is_public(self) -> bool:
        is_special = self.name in SYNTAX or self.name in ("__init__", "__call__")
        is_hidden = self.owner.__name__.rpartition(".")[2].startswith("_")
        return not is_hidden and (is_special or not self.name.startswith("_"))


def _with_wrapped(value: Any) -> Iterator[FunctionType]:
    """A function, and those that it wraps."""
    for _ in range(8):
        if isinstance(value, FunctionType):
            yield value
        elif type(value).__name__ != "_lru_cache_wrapper":
            return
        value = vars(value).get("__wrapped__")


def _members(member: Any) -> list[tuple[Any, Kind]]:
    if isinstance(member, property):
        return [(member.fget, "getter"), (member.fset, "setter")]
    if isinstance(member, cached_property):
        return [(member.func, "getter")]
    if isinstance(member, classmethod):
        return [(member.__func__, "classmethod")]
    if isinstance(member, staticmethod):
        return [(member.__func__, "staticmethod")]
    return [(member, "method")]


class Api:
    """The functions and methods of the project's modules that have been imported so far."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.entries: dict[CodeType, list[EntryPoint]] = {}
        self._seen: dict[int, object] = {}
        self._module_count = 0

    def refresh(self) -> None:
        if self._module_count == len(sys.modules):
            return
        self._module_count = len(sys.modules)
        for name in self._scope.sources.values():
            module = sys.modules.get(name)
            if module and not getattr(module.__spec__, "_initializing", False):
                self._add_module(module)

    def _is_new(self, owner: object) -> bool:
        is_new = id(owner) not in self._seen
        self._seen[id(owner)] = owner
        return is_new

    def _add_module(self, module: ModuleType) -> None:
        if not self._is_new(module):
            return
        for name, value in list(vars(module).items()):
            if issubclass(type(value), type):
                if value.__module__ == module.__name__:
                    self.add_class(value)
            elif any(each.__module__ == module.__name__ for each in _with_wrapped(value)):
                self._add(value, module, name, "function")

    def add_class(self, kind: type) -> None:
        for owner in filter(self._is_new, kind.__mro__):
            for name, member in list(vars(owner).items()):
                for value, role in _members(member):
                    self._add(value, owner, name, role)

    def _add(self, value: Any, owner: Any, name: str, kind: Kind) -> None:
        for function in _with_wrapped(value):
            entry = EntryPoint(function, owner, name, kind)
            self.entries.setdefault(function.__code__, []).append(entry)

    def leading_to(self, name: str, owner: str | None) -> list[EntryPoint]:
        """The public entry points that are a function or seem to call it, the nearest first."""
        own = [
            entry
            for code, entries in self.entries.items()
            if self._scope.is_project_file(code.co_filename)
            for entry in entries
        ]
        found = [e for e in own if e.name == name and (e.kind == "function") == (owner is None)]
        found = [e for e in found if owner is None or e.owner.__name__ == owner]
        for _ in range(3):
            names = {e.owner.__name__ if e.name == "__init__" else e.name for e in found}
            found += [e for e in own if e not in found and names & _names(e.function.__code__)]
        return [entry for entry in found if entry.is_public]


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def public_functions(members: dict[str, Any]) -> list[str]:
    return [name for name, each in members.items() if name[0] != "_" and inspect.isfunction(each)]


def public_methods(value: object) -> list[str]:
    return public_functions(
        {name: each for kind in type(value).__mro__[::-1] for name, each in vars(kind).items()}
    )


def member_source(receiver: str, name: str, kind: Kind, arguments: list[str]) -> str:
    """The source that runs a method or a property, in the syntax that a person would use."""
    listed = ", ".join(arguments)
    if kind in ("getter", "setter"):
        return f"{receiver}.{name}" + (f" = {listed}" if kind == "setter" else "")
    if name in SYNTAX:
        return ast.unparse(ast.parse(SYNTAX[name].format(receiver, *arguments)))
    return f"{receiver}({listed})" if name == "__call__" else f"{receiver}.{name}({listed})"


def is_statement(name: str, kind: Kind) -> bool:
    """Whether `member_source` gives a statement, which has no value."""
    return kind == "setter" or name in ("__setitem__", "__delitem__")


def awaited(source: str, function: Any) -> str:
    """The source of a call, made to run to its end if the function is asynchronous."""
    if inspect.isasyncgenfunction(function):
        return f"asyncio.run(collect({source}))"
    return f"asyncio.run({source})" if inspect.iscoroutinefunction(function) else source


def consumed(source: str, function: Any) -> str:
    """Like `awaited`, for a result that nothing reads: a generator is run for its first items."""
    if inspect.isgeneratorfunction(function):
        return f"list(itertools.islice({source}, {ITEMS_TAKEN}))"
    if inspect.isasyncgenfunction(function):
        return f"asyncio.run(drain({source}))"
    inner = inspect.unwrap(function)
    return awaited(source, inner if inspect.iscoroutinefunction(inner) else function)
