"""Runs a test of a `unittest.TestCase` as a call that raises if the test fails."""

# unittest has chosen the names of the methods.
# ruff: noqa: N815

from typing import Any
from unittest import SkipTest, TestCase

import pytest

from ..internals.pytest import has_only_class_set_up, run_phases


def _keeps(case: type, *methods: str) -> bool:
    """Whether a class has these methods from `TestCase` itself."""
    owners = (next(base for base in case.__mro__ if name in vars(base)) for name in methods)
    return all(owner is TestCase for owner in owners)


def is_plain(case: type) -> bool:
    """A class that runs its tests in its own way may need more of the result than `_Result` has."""
    return _keeps(case, "run", "__call__")


class _Result:
    """What `TestCase.run` reports to."""

    def __init__(self) -> None:
        self.errors: list[BaseException] = []

    @property
    def failfast(self) -> bool:
        """Ends a test at its first failed subtest, but not at a skipped one."""
        return bool(self.errors)

    def _ignore(self, *_details: object) -> None:
        """pytest takes none of these for a failure."""

    def _note(self, *details: Any) -> None:
        if details[-1]:  # A subtest that has passed comes with no exception.
            self.errors.append(details[-1][1])

    def _note_success(self, _test: object) -> None:
        self.errors.append(AssertionError("unexpected success"))

    startTest = stopTest = addSuccess = addSkip = addExpectedFailure = addDuration = _ignore
    addError = addFailure = addSubTest = _note
    addUnexpectedSuccess = _note_success


def _call(test: TestCase) -> None:
    result: Any = _Result()
    test(result=result)
    for error in result.errors:
        # After `pytest.skip` or the like, only pytest can tell.
        raise error if isinstance(error, Exception) else SkipTest("unclear")


def run(item: Any, following: pytest.Item | None) -> None:
    if has_only_class_set_up(item) and _keeps(item.cls, "setUpClass", "tearDownClass"):
        _call(item.cls(item.name))
    else:
        run_phases(item, following, lambda: _call(item.instance))
