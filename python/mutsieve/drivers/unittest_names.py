"""Names unittest's tests as pytest would: `path::Class::name`."""

import os
import sys
from collections.abc import Container
from unittest import TestCase

from ..control import is_within
from ..internals.unittest import unloaded_module


def _file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""


def _file_named(dotted: str, root: str) -> str | None:
    """The project's file for the longest start of a dotted name. It need not be imported."""
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1):
        for folder in sys.path:
            for ending in (".py", "/__init__.py"):
                path = os.path.abspath(os.path.join(folder, *parts[:length]) + ending)
                if is_within(path, root) and os.path.isfile(path):
                    return os.path.relpath(path, root)
    return None


def name_of(test: TestCase, root: str) -> str:
    """For a module that could not be loaded, its path alone."""
    if module := unloaded_module(test):
        return _file_named(module, root) or module
    kind = type(test)
    name = test.id().removeprefix(f"{kind.__module__}.{kind.__qualname__}.")
    path = os.path.abspath(_file_of(kind.__module__) or "/")
    if is_within(path, root):
        return f"{os.path.relpath(path, root)}::{kind.__name__}::{name}"
    # A doctest's class is the library's, and its id names the module that holds it.
    return f"{_file_named(name, root) or kind.__module__}::{kind.__name__}::{name}"


def is_among(name: str, chosen: Container[str]) -> bool:
    """Whether a test is chosen by its id, or by its function, class, file or folder."""
    path, *inner = name.partition("[")[0].split("::")
    holders = ["::".join([path, *inner[:length]]) for length in range(len(inner) + 1)]
    while path := os.path.dirname(path):
        holders.append(path)
    return any(each in chosen for each in (name, ".", *holders))
