"""Hears how tests end, from the result object of the project's own runner."""

from collections.abc import Callable
from typing import Any
from unittest import TestCase, TestResult

#: The type, the exception and its traceback.
Error = Any


def describe(test: TestCase, error: Error, explain: bool) -> tuple[str, str]:
    """The ending and the message of a `Failure`. No error stands for an unexpected success."""
    if error is None:
        return "assertion", "It passed, and is marked as an expected failure."
    ending = "assertion" if isinstance(error[1], AssertionError) else "exception"
    if not explain:
        return ending, error[0].__name__
    scratch = TestResult()
    scratch.addError(test, error)  # It leaves unittest's own frames out of the traceback.
    return ending, scratch.errors[0][1]


def overhear(
    result: TestResult,
    on_failure: Callable[[TestCase, Error], object],
    on_skip: Callable[[], object],
) -> None:
    def before(name: str, hear: Callable[..., object]) -> None:
        record = getattr(result, name)

        def hear_and_record(*arguments: Any, **options: Any) -> object:
            hear(*arguments, **options)
            return record(*arguments, **options)

        setattr(result, name, hear_and_record)

    before("addError", lambda test, err: on_failure(test, err))
    before("addFailure", lambda test, err: on_failure(test, err))
    before("addSubTest", lambda test, subtest, err: err and on_failure(test, err))
    before("addUnexpectedSuccess", lambda test: on_failure(test, None))
    # A test with one skipped subtest has still run.
    before("addSkip", lambda test, reason: hasattr(test, "test_case") or on_skip())
