"""Spares each trial the work that cannot decide its outcome, such as text that nobody reads."""

import sys
from contextlib import suppress
from typing import Any

import pytest

_REPORTING_HOOKS = (
    "pytest_runtest_logstart",
    "pytest_runtest_logreport",
    "pytest_runtest_logfinish",
)


def _nothing(*_arguments: object, **_named: object) -> None:
    return None


def _failed(*_arguments: object, **_named: object) -> str:
    return "failed"


def _silence(config: pytest.Config, hook: str, plugin: str) -> None:
    for implementation in getattr(config.hook, hook).get_hookimpls():
        if implementation.plugin_name == plugin:
            implementation.function = _nothing


def skip_explanations(config: pytest.Config) -> None:
    if config.pluginmanager.has_plugin("pytester"):
        return  # These tests run pytest inside pytest, and read its output.
    node: Any = next(base for base in pytest.Item.__mro__ if base.__name__ == "Node")
    node._repr_failure_py = _failed
    _silence(config, "pytest_assertrepr_compare", "assertion")
    for hook in _REPORTING_HOOKS:
        _silence(config, hook, "terminalreporter")


def skip_shrinking(items: list[pytest.Item]) -> None:
    """Hypothesis has failed the test before it starts to shrink, which can outlast a time limit."""
    hypothesis = sys.modules.get("hypothesis")
    if hypothesis is None:
        return
    for item in items:
        test: Any = getattr(item, "function", None)
        settings = getattr(test, "_hypothesis_internal_use_settings", None)
        if isinstance(settings, hypothesis.settings):
            phases = [phase for phase in settings.phases if phase.name not in ("shrink", "explain")]
            test._hypothesis_internal_use_settings = hypothesis.settings(settings, phases=phases)


def warm_libraries() -> None:
    """Fills caches that hold nothing of the project's, and that each fork would fill again."""
    if freezegun := sys.modules.get("freezegun"):
        with suppress(Exception), freezegun.freeze_time():  # It indexes every module on first use.
            pass
