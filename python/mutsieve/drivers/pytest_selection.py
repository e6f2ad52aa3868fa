"""Narrows a run of pytest to some files or tests, and spares it the collection of the others."""

from collections.abc import Generator
from typing import Any

import pytest

from ..channel import Message
from ..internals.pytest import keep_cases
from .pytest_names import family, name_of, with_lost_families


class Selection:
    """A pytest plugin. `judge/execute/protocol.ts` describes the fields of the request."""

    def __init__(self, request: Message) -> None:
        self._imports_all = request.get("importsAll", False)
        self._only: set[str] = set(request["only"])
        # The files, classes and functions that hold what is wanted.
        self._on_the_way = {
            "::".join(parts[: length + 1])
            for parts in (test.split("::") for test in set(map(family, self._only)))
            for length in range(len(parts))
        }

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if self._imports_all and type(collector) is pytest.Module:
            return None
        if is_file and name_of(collector) not in self._on_the_way:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str
    ) -> list[object] | None:
        holder = name_of(collector)
        if holder.partition("::")[0] in self._only:
            return None
        return None if f"{holder}::{name}" in self._on_the_way else []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None, Any, None]:
        yield
        function, only = name_of(metafunc.definition), self._only
        cases = {test[len(function) + 1 : -1] for test in only if test.startswith(f"{function}[")}
        if cases and only.isdisjoint((function, function.partition("::")[0])):
            keep_cases(metafunc, cases)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        names = [name_of(item) for item in items]
        wanted = with_lost_families(self._only, names)
        items[:] = [
            item
            for item, name in zip(items, names, strict=True)
            if not wanted.isdisjoint((name, family(name), name.partition("::")[0]))
        ]
