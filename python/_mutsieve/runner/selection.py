"""Chooses which tests a trial collects and runs, and in what order."""

from collections.abc import Generator, Sequence
from typing import Any

import pytest

from _mutsieve.runner.trial import Trial


def family(test: str) -> str:
    """A test's id without its parameters."""
    path, separator, name = test.partition("::")
    return path + separator + name.partition("[")[0]


class Collected:
    """The collected tests, by id."""

    def __init__(self, items: Sequence[pytest.Item]) -> None:
        self._items = list(items)
        self._by_id: dict[str, list[pytest.Item]] = {}
        self._by_family: dict[str, list[pytest.Item]] = {}
        for item in items:
            self._by_id.setdefault(item.nodeid, []).append(item)
            self._by_family.setdefault(family(item.nodeid), []).append(item)

    def _named(self, tests: list[str]) -> dict[int, pytest.Item]:
        # An id that differs on each collection stands for all the cases of its function.
        groups = (self._by_id.get(t) or self._by_family.get(family(t), []) for t in tests)
        return {id(item): item for group in groups for item in group}

    def chosen(self, trial: Trial) -> list[pytest.Item]:
        items = self._items if trial.tests is None else list(self._named(trial.tests).values())
        if skipped := self._named(trial.skip):
            items = [item for item in items if id(item) not in skipped]
        if last := set(trial.last):
            items = sorted(items, key=lambda item: item.nodeid in last)
        return items[::-1] if trial.reverse else items


class Narrowing:
    """A pytest plugin that leaves files, classes, functions and cases out of the collection."""

    def __init__(self, only: list[str] | None, skip: list[str]) -> None:
        self._skip = set(skip)
        self._wanted = None if only is None else {family(test) for test in only}
        self._named = set(only or ())
        self._on_the_way: set[str] = set()
        for test in self._wanted or ():
            parts = test.split("::")
            self._on_the_way.update("::".join(parts[: n + 1]) for n in range(len(parts)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        is_unwanted = (
            is_file and self._wanted is not None and collector.nodeid not in self._on_the_way
        )
        if is_unwanted or collector.nodeid in self._skip:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str
    ) -> list[object] | None:
        if self._wanted is None or collector.nodeid.partition("::")[0] in self._wanted:
            return None
        return None if f"{collector.nodeid}::{name}" in self._on_the_way else []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_generate_tests(self, metafunc: Any) -> Generator[None, Any, None]:
        yield
        function = metafunc.definition.nodeid
        if self._named and function not in self._named:
            cases = [case for case in metafunc._calls if f"{function}[{case.id}]" in self._named]
            # With a case missing, its id differs on each collection.
            if len(cases) == sum(family(test) == function for test in self._named) > 0:
                metafunc._calls = cases
