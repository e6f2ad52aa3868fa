"""Spares each trial the work that cannot decide its outcome, such as text that nobody reads."""

import gc
import sys
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import pytest

_DEFAULT_COLLECTION_PACES = (700, 2000)
_YOUNG_OBJECTS_PER_COLLECTION = 20_000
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


def _remember_module_names(api: Any) -> None:
    """At each start freezegun hashes the names in every module, which can be most of a test."""
    compute = api._get_cached_module_attributes
    answers: dict[object, tuple[int, object, object]] = {}

    def remembered(module: Any) -> object:
        if type(module) is not ModuleType or "__dir__" in (names := module.__dict__):
            return compute(module)
        # A new name goes last, and a removed one changes the count.
        known = answers.get(module)
        if known is None or known[0] != len(names) or known[1] != next(reversed(names)):
            known = answers[module] = len(names), next(reversed(names)), compute(module)
        return known[2]

    api._get_cached_module_attributes = remembered


def warm_libraries() -> None:
    """Fills caches that hold nothing of the project's, and that each fork would fill again."""
    if api := sys.modules.get("freezegun.api"):
        with suppress(Exception):
            _remember_module_names(api)
            with api.freeze_time():
                pass


def warm_tests(items: list[pytest.Item]) -> None:
    """pytest works out where a test is when it first runs, which is once in each fork."""
    for item in items:
        if type(item) is pytest.Function:
            with suppress(Exception):
                _ = item.location


def _remember(module_name: str, name: str) -> None:
    """Caches what a function of pytest's says about a plain function, which never changes."""
    module = sys.modules.get(module_name)
    compute: Any = getattr(module, name, None)
    answers: dict[object, object] = {}

    def remembered(subject: object, **named: object) -> object:
        if type(subject) is not FunctionType:
            return compute(subject, **named)
        # pytest makes a new closure for each `request`. With no more to it, its code tells all.
        is_bare = not (vars(subject) or subject.__defaults__ or subject.__kwdefaults__)
        is_pytests = str(subject.__module__).startswith("_pytest")
        key = (subject.__code__ if is_bare and is_pytests else subject, *named.items())
        if key not in answers:
            answers[key] = compute(subject, **named)
        return answers[key]

    if compute is not None:
        setattr(module, name, remembered)


def remember_introspection() -> None:
    """pytest reads a function's signature and place again for each case and each parameter."""
    _remember("_pytest.fixtures", "getfuncargnames")
    _remember("_pytest.python", "getfslineno")


def lighten_fork() -> None:
    """A mutant's bytecode is of no later use, and a short life makes little garbage."""
    sys.dont_write_bytecode = True
    if gc.get_threshold()[0] in _DEFAULT_COLLECTION_PACES:
        gc.set_threshold(_YOUNG_OBJECTS_PER_COLLECTION)


def remember_hooks(session: Any) -> None:
    """After collection no conftest is loaded, so a file's hooks no longer change."""
    session.gethookproxy = cache(session.gethookproxy)
