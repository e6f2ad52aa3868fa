"""The defaults of the standard library's functions, read from the library itself."""

import argparse
import ast
import collections
import datetime
import importlib
import inspect
import io
import pathlib
import re
from functools import cache
from typing import Any

from ..syntax.nodes import name_of
from .syntax import NOT_LITERAL, keyword_of, position_of, word_set

# Only these are imported, as importing some standard modules has side effects.
_MODULES = word_set("""
    argparse ast base64 binascii bisect builtins calendar codecs collections configparser
    contextlib copy csv dataclasses datetime decimal difflib fnmatch fractions functools getpass
    gettext glob gzip hashlib heapq hmac html inspect io ipaddress itertools json logging math
    operator os os.path pathlib pickle pprint queue random re secrets shlex shutil statistics
    string struct subprocess sys tarfile tempfile textwrap threading time traceback unicodedata
    urllib.parse uuid warnings zipfile zlib
""")
_CLASSES = (
    *(str, bytes, int, list, dict, set, collections.OrderedDict, collections.deque),
    *(io.StringIO, pathlib.Path, re.Pattern, re.Match, datetime.datetime, argparse.ArgumentParser),
)
# For functions that have no signature on some Python, or that take `**kwargs`.
_UNDECLARED: dict[str, dict[str | int, Any]] = {
    "add_argument": {"required": False, "action": "store", "nargs": None},
    "deque": {"maxlen": None, 1: None},
    "exit": {0: 0},
    "int": {"base": 10, 1: 10},
    "print": {"sep": " ", "end": "\n", "flush": False},
    "zip": {"strict": False},
    **{name: {1: 0} for name in ("find", "index", "startswith")},
}


def is_library_method(name: str) -> bool:
    return any(hasattr(each, name) for each in _CLASSES)


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


@cache
def _function_signatures(origin: str) -> list[list[inspect.Parameter]]:
    module, _, name = origin.rpartition(".")
    try:
        found = getattr(importlib.import_module(module), name) if module in _MODULES else None
    except (ImportError, AttributeError):
        return []
    return [_parameters(found)]


@cache
def _method_signatures(name: str) -> list[list[inspect.Parameter]]:
    return [_parameters(getattr(each, name))[1:] for each in _CLASSES if hasattr(each, name)]


def library_default(call: ast.Call, origin: str | None, argument: ast.AST) -> Any:
    """What the callee uses without `argument`. The receiver's type is guessed from the method."""
    name, keyword, position = name_of(call), keyword_of(argument), position_of(argument, call)
    key = keyword if position is None else position
    if key is not None and key in _UNDECLARED.get(name, {}):
        return _UNDECLARED[name][key]
    if origin is not None or isinstance(call.func, ast.Name):
        signatures = _function_signatures(origin or f"builtins.{name}")
    else:
        signatures = _method_signatures(name)
    defaults = [
        parameter.default
        for parameters in signatures
        for index, parameter in enumerate(parameters)
        if key in (index, parameter.name)
    ]
    agree = defaults and all(default == defaults[0] for default in defaults)
    return defaults[0] if agree and defaults[0] is not inspect.Parameter.empty else NOT_LITERAL
