"""The names that scripts use for modules, classes and functions, and the imports that bind them."""

import ast
import builtins
import inspect
import os
import sys
import textwrap
from collections.abc import Iterable
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from ..control import is_within
from .script import FIXTURES, mentions

_LONGEST_DEFINITION_LINES = 25
_MODULES = (
    *("asyncio", "collections", "datetime", "decimal", "fractions", "functools", "io"),
    *("itertools", "pathlib", "pytest", "re", "sys", "time", "uuid", "warnings"),
)
#: Generators may be endless, so a script that must finish takes only this many items.
ITEMS_TAKEN = 100
_HELPERS = {
    "collect": "async def collect(items):\n    return [item async for item in items]",
    "drain": (
        f"async def drain(items):\n    for _ in range({ITEMS_TAKEN}):\n"
        "        await anext(items, None)"
    ),
}


def usual_import(module: str) -> tuple[str, str]:
    """The name under which tests know a module, and the statement that binds it."""
    return ("np", "import numpy as np") if module == "numpy" else (module, f"import {module}")


class InexpressibleError(ValueError):
    """The value cannot be written as source."""


real_path = cache(os.path.realpath)


def qualified_name(value: Any) -> str:
    """The name of a class or a function through its module, such as `shop.cart.Cart`."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "<>")
    if not hasattr(sys.modules.get(module or ""), name.partition(".")[0]) or "<" in name:
        raise InexpressibleError(f"{name} cannot be imported")
    return name if module == "builtins" else f"{module}.{name}"


def modules_in(source: str) -> set[str]:
    """The modules to import for source that uses qualified names."""
    modules = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and isinstance(node.value, (ast.Name, ast.Attribute)):
            name = ast.unparse(node.value)
            if name in sys.modules or name in _MODULES:
                modules.add(name)
    return {name for name in modules if not any(m.startswith(f"{name}.") for m in modules)}


def helpers_in(source: str) -> list[str]:
    """The definitions of our own helper functions that some source calls."""
    return [definition for name, definition in _HELPERS.items() if f"asyncio.run({name}(" in source]


class Scope:
    """Names things as a test file would: imported by name, or copied from the tests."""

    def __init__(self, copy: str, sources: dict[str, str], known: dict[str, str]) -> None:
        self.copy = copy
        #: The project's modules, by their real paths.
        self.sources = {os.path.join(copy, path): name for path, name in sources.items()}
        #: For each name, the import or the definition that binds it.
        self.statements = {name: f"import {name}" for name in _MODULES}
        self.statements.update(known, collect=_HELPERS["collect"])
        self._named: dict[int, tuple[object, str]] = {}

    def is_project_file(self, filename: str) -> bool:
        return real_path(filename) in self.sources

    def is_test_file(self, filename: str) -> bool:
        path = real_path(filename)
        return filename.endswith(".py") and is_within(path, self.copy) and path not in self.sources

    def is_project_class(self, kind: type) -> bool:
        return any(self.is_project_file(_file_of(base)) for base in kind.__mro__)

    def is_from_tests(self, value: object) -> bool:
        return self.is_test_file(_file_of(value))

    def prelude(self, sources: Iterable[str]) -> list[str]:
        """The statements that some source needs, each after those that it needs itself."""
        needed: dict[str, None] = {}

        def add(source: str, inside: tuple[str, ...]) -> None:
            for name in mentions(source):
                statement = self.statements.get(name)
                if statement and statement not in needed and name not in inside:
                    add(statement, (*inside, name))
                    needed[statement] = None

        for source in sources:
            add(source, ())
        return list(needed)

    def name_of(self, value: Any) -> str:
        """Source for a module, a class or a function."""
        if id(value) not in self._named:
            self._named[id(value)] = value, ""  # Stops the recursion if it mentions itself.
            self._named[id(value)] = value, self._find_name(value)
        if name := self._named[id(value)][1]:
            return name
        raise InexpressibleError

    def imported(self, module: str, name: str, value: object) -> str:
        """Imports a module's attribute, from the outermost package that offers it."""
        parts = module.split(".")
        for size in range(1, len(parts) + 1):
            home = ".".join(parts[:size])
            if getattr(sys.modules.get(home), "__dict__", {}).get(name, self) is value:
                return self._bind(name, f"from {home} import {name}", f"{parts[-1]}_{name}")
        raise InexpressibleError

    def _bind(self, name: str, statement: str, alias: str = "") -> str:
        is_free = name not in FIXTURES and not hasattr(builtins, name)
        if is_free and self.statements.setdefault(name, statement) == statement:
            return name
        if alias:
            return self._bind(alias, f"{statement} as {alias}")
        raise InexpressibleError

    def _find_name(self, value: Any) -> str:
        if isinstance(value, ModuleType):
            if self.is_test_file(getattr(value, "__file__", None) or ""):
                raise InexpressibleError
            package, _, name = value.__name__.rpartition(".")
            if package:
                return self._bind(name, f"from {package} import {name}")
            return self._bind(*usual_import(name))
        name = getattr(value, "__qualname__", "")
        if getattr(builtins, name, None) is value:
            return name
        if self.is_from_tests(value):
            return self._copied(value)
        module = getattr(value, "__module__", None) or ""
        if module.startswith("_") and not self.is_project_file(_file_of(value)):
            module, name = module.lstrip("_"), name.removeprefix("openssl_")
        outer, *inner = name.split(".")
        found = holder = getattr(sys.modules.get(module), outer, None)
        for part in inner:
            found = getattr(found, part, None)
        if found != value:
            raise InexpressibleError
        if self.statements.get(module) == f"import {module}":
            return f"{module}.{name}"
        return ".".join([self.imported(module, outer, holder), *inner])

    def _copied(self, value: Any) -> str:
        """Copies the definition of a small helper in the tests, such as a callback."""
        node = _definition_of(value)
        source = ast.unparse(node)
        scope = dict(vars(sys.modules[value.__module__]))
        if isinstance(value, FunctionType):
            scope.update(inspect.getclosurevars(value).nonlocals)
        bound = {getattr(each, "arg", None) or getattr(each, "name", "") for each in ast.walk(node)}
        bound.update(
            each.id
            for each in ast.walk(node)
            if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        )
        for name in set(mentions(source)) - bound - set(vars(builtins)):
            if name not in scope or self.name_of(scope[name]) != name:
                raise InexpressibleError
        is_collected = value.__name__.lower().startswith("test")
        if is_collected or source.count("\n") >= _LONGEST_DEFINITION_LINES or "nonlocal" in source:
            raise InexpressibleError
        return source if isinstance(node, ast.Lambda) else self._bind(value.__name__, source)


def _file_of(value: object) -> str:
    module = sys.modules.get(getattr(value, "__module__", None) or "")
    return getattr(module, "__file__", None) or ""


def _definition_of(value: Any) -> ast.AST:
    try:
        if value.__name__ != "<lambda>":
            return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
        tree = ast.parse("".join(inspect.findsource(value)[0]))
        line = value.__code__.co_firstlineno
        (only,) = (n for n in ast.walk(tree) if isinstance(n, ast.Lambda) and n.lineno == line)
    except (OSError, TypeError, ValueError, SyntaxError, AttributeError):
        raise InexpressibleError from None
    return only
