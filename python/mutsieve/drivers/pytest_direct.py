"""Calls a plain test directly, without pytest's reporting, which takes far longer than most tests.

With no plugin acting around it, such a test fails if it raises. What only pytest would notice, such
as an error in a finalizer, shows when the mutant meets the whole suite.
"""

import logging
import os
from typing import Any
from unittest import SkipTest

import pytest

from ..internals.pytest import direct_arguments, is_unittest, run_phases, warning_filters
from .pytest_names import other_hooks

_PHASES = ("protocol", "setup", "call", "teardown", "makereport", "logreport")
_HOOKS = (*(f"pytest_runtest_{name}" for name in _PHASES), "pytest_pyfunc_call")
_MARKERS = frozenset({"skip", "skipif", "xfail"})
#: These fixtures rely on the hooks around a test.
_FIXTURES = frozenset(
    {"caplog", "capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys", "subtests"}
)


def _may_apply(marker: pytest.Mark) -> bool:
    is_off = bool(marker.args) and all(condition is False for condition in marker.args)
    return marker.name in _MARKERS and not (marker.name == "skipif" and is_off)


class _Formatter(logging.Handler):
    """As under pytest, a log message that cannot be formatted raises."""

    def emit(self, record: logging.LogRecord) -> None:
        record.getMessage()


_FORMATTER = _Formatter()


def is_plain(item: Any) -> bool:
    return (
        (type(item) is pytest.Function or is_unittest(item))
        and not hasattr(item.obj, "hypothesis")
        and _FIXTURES.isdisjoint(item.fixturenames)
        and not any(map(_may_apply, item.iter_markers()))
        and not any(other_hooks(item.config.hook, name) for name in _HOOKS)
    )


def call(item: Any, following: pytest.Item | None) -> BaseException | None:
    """Returns what has failed the test, if anything has."""
    os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)"
    if item.config.pluginmanager.has_plugin("logging-plugin"):
        logging.root.addHandler(_FORMATTER)
    try:
        with warning_filters(item):
            if (arguments := direct_arguments(item)) is None:
                run_phases(item, following)
            else:
                item.obj(**arguments)
    except (pytest.skip.Exception, pytest.xfail.Exception, SkipTest):
        return None
    except pytest.exit.Exception as stop:
        return None if stop.returncode == 0 else stop
    except BaseException as error:
        return error
    finally:
        logging.root.removeHandler(_FORMATTER)
    return None
