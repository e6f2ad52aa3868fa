"""Imports the module to fuzz, and finds how each of its functions is called."""

import importlib
import importlib.util
import inspect
import keyword
import os
import re
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ..values.annotations import syntax_of
from ..values.constants import Constants, constants_of
from ..values.parameters import Parameter, parameters_of

#: The variable that holds the object on which a method is called.
INSTANCE = "subject"
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_CALLED_BY_PYTHON = re.compile(
    r"__(a?exit|del|delete|get|set|set_name|init_subclass|class_getitem|setstate|reduce_ex"
    r"|deepcopy|subclasshook|setattr|delattr|getattribute)__"
)


class UnreachableError(Exception):
    """A function cannot be fuzzed. The message says why."""


@dataclass(frozen=True)
class LoadedModule:
    """`loading` holds the statements that a test needs if `import` cannot find the module."""

    module: ModuleType
    loading: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Member:
    """Something to fuzz. `kind` is function, constructor, method, property or setter."""

    name: str
    kind: str
    #: The expression that is called, read or assigned.
    callee: str
    parameters: tuple[Parameter, ...]
    function: Any
    owner: type | None
    constants: Constants

    @property
    def needs_instance(self) -> bool:
        return self.kind in ("method", "property", "setter")


def _import_by_name(name: str, path: str) -> ModuleType | None:
    parts = name.split(".")
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        return None
    spec = None if parts[0] in sys.stdlib_module_names else importlib.util.find_spec(name)
    is_the_file = spec and spec.origin and os.path.realpath(spec.origin) == os.path.realpath(path)
    return importlib.import_module(name) if is_the_file else None


def _import_by_path(path: str) -> LoadedModule:
    name = re.sub(r"\W|^(?=\d)", "_", os.path.basename(path).rpartition(".")[0]) + "_module"
    loading = (
        "import importlib.util",
        "import os",
        "import sys",
        "",
        f"path = os.path.abspath({path!r})",
        "sys.path.append(os.path.dirname(path))",
        f"spec = importlib.util.spec_from_file_location({name!r}, path)",
        f"{name} = sys.modules[spec.name] = importlib.util.module_from_spec(spec)",
        f"spec.loader.exec_module({name})",
    )
    exec("\n".join(loading), {})
    return LoadedModule(sys.modules[name], loading)


def load(name: str, path: str) -> LoadedModule:
    """A script, or a file whose name is taken or is no identifier, is loaded by its path."""
    sys.argv[:] = [path]
    sys.path.append(os.getcwd())
    try:
        if module := _import_by_name(name, path):
            return LoadedModule(module)
    except ModuleNotFoundError:
        if os.path.exists(os.path.join(os.path.dirname(path), "__init__.py")):
            raise
    return _import_by_path(path)


def _member(name: str, kind: str, callee: str, called: Any, owner: type | None) -> Member:
    try:
        parameters = parameters_of(called)
    except (ValueError, TypeError) as error:
        if kind != "constructor":
            raise UnreachableError("its signature cannot be read") from error
        parameters = []  # It inherits the constructor of a built-in, such as `dict`.
    function = inspect.getattr_static(called, "__init__") if kind == "constructor" else called
    inner = inspect.unwrap(function)
    constants = constants_of(syntax_of(inner), getattr(inner, "__globals__", {}))
    takes_self = kind in ("method", "property", "setter")
    if takes_self and parameters and parameters[0].is_required:
        parameters = parameters[1:]
    return Member(name, kind, callee, tuple(parameters), function, owner, constants)


def constructor_of(cls: type, name: str | None = None) -> Member:
    callee = f"{cls.__module__}.{cls.__qualname__}"
    return _member(name or cls.__qualname__, "constructor", callee, cls, cls)


def find_member(module: ModuleType, name: str, kind: str) -> Member:
    """`name` and `kind` are those of the static analysis."""
    *owners, last = name.split(".")
    if _CALLED_BY_PYTHON.fullmatch(last) or kind == "deleter":
        raise UnreachableError("only Python itself calls it")
    try:
        holder: Any = module
        for owner in owners:
            holder = getattr(holder, owner)
        is_mangled = owners and last.startswith("__") and not last.endswith("__")
        last = f"_{owners[-1].lstrip('_')}{last}" if is_mangled else last
        found = inspect.getattr_static(holder, last)
    except AttributeError as error:
        raise UnreachableError("the imported module does not define it") from error
    if owners and not isinstance(holder, type):
        raise UnreachableError("a decorator has replaced its class")
    if owners and last in _CONSTRUCTORS:
        if inspect.isabstract(holder):
            raise UnreachableError("its class is abstract")
        return constructor_of(holder, name)
    if kind in ("function", "staticmethod", "classmethod"):
        callee = ".".join([module.__name__, *owners, last])
        return _member(name, "function", callee, getattr(holder, last), None)
    if kind != "method":
        found = getattr(found, "fset" if kind == "setter" else "fget", None) or getattr(
            found, "func", found
        )
    return _member(name, kind, f"{INSTANCE}.{last}", found, holder)
