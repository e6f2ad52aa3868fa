"""A host that is a pytest plugin."""

import importlib
import itertools
import os
import unittest
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from ...drivers.pytest_options import NeutralOptions
from ...internals.pytest import skip_tracebacks, tear_down
from ..seeds.suite import BARE_FIXTURES
from .host import Collected, Host
from .run import PROGRAM, Execution
from .timer import Interrupted


def _home_of(item: pytest.Item) -> str | None:
    if not item.path.stem.isidentifier() or item.config.getoption("importmode") == "importlib":
        return None
    return "." * (item.path.parent / "__init__.py").exists() + item.path.stem


def _indices(item: pytest.Item) -> set[tuple[str, int]]:
    return set(getattr(getattr(item, "callspec", None), "indices", {}).items())


def _arguments(item: pytest.Item) -> dict[str, Any]:
    """The values that `parametrize` gives to the test itself, and not to a fixture."""
    marks = (mark for mark in item.iter_markers("parametrize") if not mark.kwargs.get("indirect"))
    lists: Iterator[Any] = ((*mark.args, mark.kwargs.get("argnames"))[0] for mark in marks)
    names = {
        n.strip() for each in lists for n in (each.split(",") if isinstance(each, str) else each)
    }
    given = getattr(getattr(item, "callspec", None), "params", {})
    return {name: value for name, value in given.items() if name in names}


class PytestHost(Host):
    def collect(self, then: Callable[[], None]) -> None:
        self._then, self._modules = then, itertools.count()
        options = ["--tb=no", "--continue-on-collection-errors", *self.start["arguments"]]
        pytest.main(options, plugins=[NeutralOptions(), self])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        skip_tracebacks(session.config)
        session.config.option.maxfail = 0
        session.config.addinivalue_line("python_functions", "test")
        self._session = session
        self._items: dict[str, Any] = {
            each.nodeid: each for each in session.items if isinstance(each, pytest.Function)
        }
        # What any test in a folder uses is likely to be there for the others too.
        fixtures = defaultdict[Path, set[str]](BARE_FIXTURES.copy)
        for test, item in self._items.items():
            (near := fixtures[item.path.parent]).update(item.fixturenames)
            own, params = _arguments(item), getattr(getattr(item, "callspec", None), "params", {})
            case = {name: value for name, value in params.items() if name not in own}
            given = item.module, item.cls, item.originalname, own
            self.tests[test] = Collected(*given, near, _home_of(item), case)
        self._then()
        return True

    def _passes(self, items: Sequence[Any], origin: Any) -> bool:
        self._has_failed = not items
        for item in items:
            tear_down(self._session, keeping=item.parent)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=origin)
        return not self._has_failed

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo:
            self._has_failed = True
            self.was_interrupted |= call.excinfo.errisinstance((Interrupted, MemoryError))

    def run_function(self, test: str, function: Callable[..., Any], run: Execution) -> bool:
        origin = self._items[test]
        if origin.cls and issubclass(origin.cls, unittest.TestCase):
            return self._passes([type(origin).from_parent(origin.parent, name=PROGRAM)], origin)
        made = origin.ihook.pytest_pycollect_makeitem(
            collector=origin.parent, name=PROGRAM, obj=function
        )
        # Parametrized fixtures make several cases, of which one is the origin's own.
        item = min(
            made if isinstance(made, list) else [made],
            key=lambda each: not _indices(each) <= _indices(origin),
        )
        run.fixtures = item.funcargs
        return self._passes([item], origin)

    def run_module(self, test: str, text: str) -> bool:
        origin = self._items[test]
        path = origin.path.with_name(f"test_mutsieve_{os.getpid()}_{next(self._modules)}.py")
        path.write_text(text, encoding="utf-8")
        importlib.invalidate_caches()
        try:
            module = pytest.Module.from_parent(origin.getparent(pytest.Module).parent, path=path)
            return self._passes(list(self._session.genitems(module)), origin)
        finally:
            path.unlink()
