"""Runs a simple test with none of pytest's reporting, which takes far longer than most tests."""

import logging
import os
import sys
import threading
from typing import Any
from unittest import SkipTest

import pytest

from ..internals.pytest import direct_arguments, is_unittest, run_phases
from . import unittest_case
from .conditions import ending_of
from .plugins import other_hooks

_PHASE_HOOKS = ("protocol", "setup", "call", "teardown", "makereport", "logreport")
_CALL_HOOKS = ("pytest_pyfunc_call", "pytest_fixture_setup")
_MARKERS = frozenset({"skip", "skipif", "xfail"})
#: These fixtures rely on the hooks around a test.
_FIXTURES = frozenset(
    {"caplog", "capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys", "subtests"}
)
_LOG_LEVELS = ("log_level", "log_cli_level", "log_file_level")


def _may_apply(marker: pytest.Mark) -> bool:
    is_off = bool(marker.args) and all(condition is False for condition in marker.args)
    return marker.name in _MARKERS and not (marker.name == "skipif" and is_off)


def _is_simple(item: Any) -> bool:
    return (
        (type(item) is pytest.Function or (is_unittest(item) and unittest_case.is_plain(item.cls)))
        and not hasattr(item.obj, "hypothesis")
        and _FIXTURES.isdisjoint(item.fixturenames)
        and not any(map(_may_apply, item.iter_markers()))
    )


class _Listener(logging.Handler):
    """Hears all that pytest would look at besides the test's own exception and its warnings."""

    has_heard = False

    def hear(self, *_what: object) -> None:
        self.has_heard = True

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self.format(record)
        except Exception:
            self.hear()


class Shortcut:
    """A test that does anything of note besides passing or failing is for pytest to judge."""

    def __init__(self, config: pytest.Config) -> None:
        self._capture: Any = config.pluginmanager.get_plugin("capturemanager")
        self._is_off = any(getattr(config.option, name, None) for name in _LOG_LEVELS) or (
            config.pluginmanager.has_plugin("logging") and any(map(config.getini, _LOG_LEVELS))
        )
        self._listener = _Listener()
        #: By test file: whether plugins act around its tests, and whether they act on a call.
        self._plugins: dict[object, tuple[bool, bool]] = {}
        self._is_open: dict[pytest.Item, bool] = {}
        self._arguments: dict[pytest.Item, dict[str, object] | None] = {}

    def is_open_to(self, item: pytest.Item) -> bool:
        if item not in self._is_open:
            if item.path not in self._plugins:
                self._plugins[item.path] = (
                    any(other_hooks(item.ihook, f"pytest_runtest_{name}") for name in _PHASE_HOOKS),
                    any(other_hooks(item.ihook, name) for name in _CALL_HOOKS),
                )
            around, on_call = self._plugins[item.path]
            self._is_open[item] = not (self._is_off or around) and _is_simple(item)
            self._arguments[item] = None if on_call else direct_arguments(item)
        return self._is_open[item]

    def close_to(self, item: pytest.Item) -> None:
        self._is_open[item] = False

    def run(self, item: pytest.Item, following: pytest.Item | None) -> str:
        """Returns "passed", how the test has failed, or "unclear" if only pytest can tell.

        The caller sets the test's warning filters.
        """
        listener, hooks = self._listener, (sys.unraisablehook, threading.excepthook)
        listener.has_heard = False
        sys.unraisablehook = threading.excepthook = listener.hear
        logging.root.addHandler(listener)
        if self._capture:
            self._capture.resume_global_capture()
        streams = sys.stdout, sys.stderr
        os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)"
        ending = self._call(item, following)
        logging.root.removeHandler(listener)
        sys.unraisablehook, threading.excepthook = hooks
        is_intact = streams == (sys.stdout, sys.stderr) and not sys.stdout.closed
        return ending if is_intact and not listener.has_heard else "unclear"

    def _call(self, item: Any, following: pytest.Item | None) -> str:
        arguments = self._arguments[item]
        try:
            if is_unittest(item):
                unittest_case.run(item, following)
            elif arguments is None:
                run_phases(item, following, item.runtest)
            elif item.obj(**arguments) is not None:
                return "unclear"
        except (pytest.skip.Exception, pytest.xfail.Exception):
            return "passed"
        except (pytest.exit.Exception, SkipTest):
            return "unclear"
        except (Exception, pytest.fail.Exception) as error:
            return ending_of(error)
        except BaseException:
            return "unclear"
        return "passed"
