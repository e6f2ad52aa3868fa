"""Runs a row of plain tests inside one turn of pytest's protocol.

For a quick test, pytest's hooks and reports cost several times what the test does. A plain test
needs none of its own: it has no fixture and no mark, and no plugin watches it. Whatever it raises
is still reported by pytest, as the outcome of the turn.
"""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from typing import Any

import pytest

_HOOKS_OF_A_TEST = (
    *(f"pytest_runtest_{step}" for step in ("protocol", "setup", "call", "teardown", "makereport")),
    *(f"pytest_runtest_log{step}" for step in ("start", "report", "finish")),
    *("pytest_pyfunc_call", "pytest_fixture_setup", "pytest_warning_recorded"),
)
# The last three act only on tests that are async or marked.
_IDLE_PLUGINS = ("_pytest", "_mutsieve", "anyio", "pytest_cov", "_hypothesis_pytestplugin")
_SUSPENDS = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR


def allows_convoys(config: pytest.Config) -> bool:
    """With warnings as errors, pytest can fail a test after it has returned."""
    filters = [*config.getini("filterwarnings"), *(config.getoption("pythonwarnings", None) or [])]
    if any(each.strip().startswith("e") for each in filters):
        return False
    if any(action == "error" for action, *_ in warnings.filters):
        return False
    return all(
        str(getattr(implementation.function, "__module__", "")).partition(".")[0] in _IDLE_PLUGINS
        for hook in _HOOKS_OF_A_TEST
        for implementation in getattr(config.hook, hook).get_hookimpls()
    )


def _is_plain(item: Any) -> bool:
    if type(item) is not pytest.Function:
        return False
    code = getattr(item.obj, "__code__", None)
    fixtures = item._fixtureinfo.name2fixturedefs
    return (
        code is not None
        and not code.co_flags & _SUSPENDS
        and all(mark.name == "parametrize" for mark in item.iter_markers())
        and all(
            name in fixtures and fixtures[name][-1].func.__name__ == "get_direct_param_fixture_func"
            for name in item.fixturenames
        )
    )


def _what_pytest_resets() -> list[object]:
    root = logging.root
    return [sys.stdin, sys.stdout, sys.stderr, root.level, *root.handlers, *warnings.filters]


class Convoy:
    """The test at `start`, and as many of those after it as can share its turn."""

    def __init__(self, items: Sequence[Any], start: int) -> None:
        self._items = items
        self._leader = items[start]
        self.position = start

    def has_follower(self) -> bool:
        """The last test of a module or class has its own turn, which tears that down."""
        current, *coming = self._items[self.position : self.position + 3]
        return (
            len(coming) == 2
            and all(item.parent is current.parent for item in coming)
            and (current is not self._leader or _is_plain(current))
            and _is_plain(coming[0])
        )

    def run(
        self, take_turn: Callable[[], bool], watched: Callable[[Any], AbstractContextManager[None]]
    ) -> bool:
        """Returns what `take_turn` does. `position` is then at the last test that was begun."""
        run_leader = self._leader.runtest

        def run_all() -> None:
            undisturbed = _what_pytest_resets()
            run_leader()
            while self.has_follower() and _what_pytest_resets() == undisturbed:
                self.position += 1
                item = self._items[self.position]
                os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)".replace("\0", "(null)")
                with watched(item):
                    item.obj(**{n: item.callspec.params[n] for n in item._fixtureinfo.argnames})

        self._leader.runtest = run_all
        try:
            return take_turn()
        finally:
            del self._leader.runtest
