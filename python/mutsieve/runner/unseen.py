"""Tells whether code may use state that no digest shows, such as in C or deep in a library."""

import dis
import enum
import re
import sys
from collections.abc import Container, Iterable
from itertools import pairwise
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

#: Libraries that keep nothing from one test to the next, unless a test leaves a patch running.
_STATELESS_LIBRARIES = frozenset(
    {
        *("pluggy", "py", "iniconfig", "exceptiongroup", "pygments", "_distutils_hack"),
        *("hypothesis", "sortedcontainers", "freezegun", "time_machine", "dateutil", "tzdata"),
        *("mock", "pretend", "six", "typing_extensions", "attr", "attrs", "packaging"),
        __name__.partition(".")[0],
    }
)
#: Standard modules whose functions keep no state, except for those that `_SETTER` matches.
_STATELESS_MODULES = frozenset(
    re.findall(
        r"\w+",
        """
        abc argparse array ast asyncio base64 binascii bisect blake2 builtins bz2 calendar cmath
        codecs collections collections_abc colorsys configparser contextlib contextvars copy
        dataclasses datetime decimal difflib dis email encodings enum errno fnmatch fractions
        frozen_importlib functools genericpath getpass gettext glob graphlib gzip hashlib heapq hmac
        html http importlib inspect io ipaddress itertools json keyword logging lzma marshal math
        md5 ntpath numbers operator os pathlib pickle platform posix posixpath pprint queue quopri
        re reprlib secrets sha1 sha2 sha256 sha3 sha512 shlex shutil sre stat statistics string
        struct subprocess sys tarfile tempfile textwrap thread threading time token tokenize tomllib
        traceback types typing unicodedata unittest urllib uuid warnings weakref weakrefset xml
        zipfile zlib zoneinfo
        """,
    )
)
#: The objects of these do keep state, once something holds on to one.
_STATEFUL_OBJECTS = ("io", "queue", "asyncio", "subprocess", "tempfile", "hashlib", "zlib")
_ITERATORS = re.compile(r"generator|coroutine|.*iterator|map|filter|zip|enumerate|reversed")
_SETTER = re.compile(
    r"_*(set(?!$|attr$|item$)|(un)?register|install|enable|disable|add_|reset|reload|init$|tzset"
    r"|umask|basicConfig|dictConfig|fileConfig|(bind)?textdomain|(put|unset)env|dup2|nice$"
    r"|getcontext)"
)
_LOGGER_SETTERS = frozenset({"setLevel", "addHandler", "addFilter", "addLevelName"})
# pytest puts these back after each test, or the digest covers them.
_WATCHED_ATTRIBUTES = frozenset({"stdin", "stdout", "stderr", "argv", "path"})
_ASSIGNMENTS = frozenset({dis.opmap["STORE_ATTR"], dis.opmap["DELETE_ATTR"]})
_IMPORT = dis.opmap["IMPORT_NAME"]
_CALLABLES = (FunctionType, BuiltinFunctionType, MethodType)


def _package(module: object) -> str:
    return str(module).partition(".")[0]


def is_library(module: object, own_modules: Container[str] = ()) -> bool:
    """Whether a module is an installed one that may keep state."""
    package = _package(module)
    is_trusted = package in _STATELESS_LIBRARIES or package in sys.stdlib_module_names
    is_plugin = "pytest" in str(module) or package.startswith("__")
    return module is not None and not (is_trusted or is_plugin or module in own_modules)


def is_stateful_module(module: object, own_modules: Container[str]) -> bool:
    package = _package(module)
    is_standard = package in sys.stdlib_module_names and package != "__future__"
    if is_standard and module not in own_modules:
        return package.lstrip("_") not in _STATELESS_MODULES
    return is_library(module, own_modules)


def holds_unseen_state(kind: type, own_modules: Container[str]) -> bool:
    """Whether an object of this class can change with no digest showing it."""
    if issubclass(kind, (enum.Enum, str, bytes, int, float, tuple, frozenset)):
        return False
    return any(
        _package(base.__module__).lstrip("_") in _STATEFUL_OBJECTS
        or is_stateful_module(base.__module__, own_modules)
        or (base.__module__ == "builtins" and _ITERATORS.fullmatch(base.__name__) is not None)
        for base in kind.__mro__
    )


def _assigned_attributes(code: CodeType) -> list[tuple[str, str]]:
    """Each `name.attribute = ...` of the code."""
    if _ASSIGNMENTS.isdisjoint(code.co_code[::2]):
        return []
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    return [
        (owner.argval, step.argval)
        for owner, step in pairwise(steps)
        if step.opcode in _ASSIGNMENTS and isinstance(owner.argval, str)
    ]


def _imported_modules(code: CodeType) -> set[str]:
    if _IMPORT not in code.co_code[::2]:
        return set()
    return {step.argval for step in dis.get_instructions(code) if step.opcode == _IMPORT}


class UnseenState:
    """Judges code by the names that it mentions, and errs towards yes."""

    def __init__(self, own_modules: Container[str]) -> None:
        #: The globals, attributes and fixtures that hold an object with such state.
        self.holders: set[str] = set(_LOGGER_SETTERS)
        #: The same for the parameters of the tests at hand.
        self.parameter_holders: set[str] = set()
        self._own_modules = own_modules
        self._answers: dict[int, tuple[CodeType, bool]] = {}

    def is_used_by(self, code: CodeType, namespace: dict[str, Any]) -> bool:
        if id(code) not in self._answers:
            self._answers[id(code)] = code, self._reaches_out(code, namespace)
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        names = code.co_names + parameters
        is_free = self.holders.isdisjoint(names) and self.parameter_holders.isdisjoint(names)
        return self._answers[id(code)][1] or not is_free

    def _reaches_out(self, code: CodeType, namespace: dict[str, Any]) -> bool:
        imported = _imported_modules(code)  # These bind no global.
        for name in code.co_names:
            value = sys.modules.get(name) if name in imported else namespace.get(name)
            if self._is_stateful(value, code.co_names, set()):
                return True
            if self._is_foreign_module(value) and any(
                owner == name and attribute not in _WATCHED_ATTRIBUTES
                for owner, attribute in _assigned_attributes(code)
            ):
                return True
        return False

    def _is_foreign_module(self, value: object) -> bool:
        return type(value) is ModuleType and value.__name__ not in self._own_modules

    def _is_stateful(self, value: Any, names: Iterable[str], seen: set[int]) -> bool:
        """For a module, it looks at those of its members that `names` has."""
        if issubclass(type(value), ModuleType):
            members = vars(value)
            if id(value) in seen:
                return False
            seen.add(id(value))
            return is_stateful_module(members.get("__name__"), self._own_modules) or any(
                self._is_stateful(members[name], names, seen) for name in names if name in members
            )
        if not issubclass(type(value), (type, *_CALLABLES)):
            return False
        module = getattr(value, "__module__", None)
        if module is None:  # A method of an object that is written in C.
            module = type(getattr(value, "__self__", None)).__module__
        is_setter = _package(module) in sys.stdlib_module_names and _SETTER.match(value.__name__)
        return bool(is_setter) or is_stateful_module(module, self._own_modules)
