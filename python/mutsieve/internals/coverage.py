"""The parts of coverage.py that are not in its documented API."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from coverage import Coverage


class StatementMap:
    """Turns the lines that were traced into those of a report, where a statement has one line.

    If coverage.py no longer has the means, the lines stay as they were traced.
    """

    def __init__(self, path: str, coverage: Coverage) -> None:
        try:
            self._reporter: Any = import_module("coverage.python").PythonFileReporter(
                path, coverage
            )
        except (ImportError, AttributeError, TypeError):
            self._reporter = None

    def lines(self, traced: Iterable[int]) -> list[int]:
        return sorted(getattr(self._reporter, "translate_lines", list)(traced))

    def branches(self, traced: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        return sorted(getattr(self._reporter, "translate_arcs", list)(traced))
