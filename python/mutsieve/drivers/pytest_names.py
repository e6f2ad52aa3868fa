"""The names by which mutsieve knows pytest's tests and plugins."""

import os
from collections.abc import Iterable
from typing import Any

import pytest

#: Hypothesis's plugin acts only on its own tests.
_KNOWN_PLUGINS = ("_pytest", __name__.partition(".")[0], "_hypothesis_pytestplugin")


def name_of(node: pytest.Item | pytest.Collector) -> str:
    """pytest's id, counted from the project even where pytest's root lies above it."""
    start, root = node.config.invocation_params.dir, node.config.rootpath
    if start == root or not node.nodeid:
        return node.nodeid
    _, separator, rest = node.nodeid.partition("::")
    return os.path.relpath(node.path, start) + separator + rest


def family(test: str) -> str:
    """A test's id without its parameters."""
    path, separator, name = test.partition("::")
    return path + separator + name.partition("[")[0]


def with_lost_families(tests: Iterable[str], collected: Iterable[str]) -> set[str]:
    """An id that differs on each collection stands for all the cases of its function."""
    wanted = set(tests)
    return wanted | {family(test) for test in wanted.difference(collected)}


def other_hooks(hooks: Any, name: str) -> list[Any]:
    """The implementations of a hook that come from other plugins and from conftest files."""
    found = getattr(hooks, name).get_hookimpls()
    return [h for h in found if str(h.function.__module__).partition(".")[0] not in _KNOWN_PLUGINS]
