"""Decorators that break a function without crashing it. A test that asserts anything notices."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

Function = Callable[..., Any]
#: Equal to itself, so that a test which compares two calls is not taken for one that asserts.
_OTHER = "something else"


def other_than(value: Any) -> Any:
    """A different value, where possible of the same type, and true if `value` is false."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return -value if value else 1
    if isinstance(value, Iterator):
        return iter([_OTHER])
    if isinstance(value, dict):
        return {key: other_than(item) for key, item in value.items()} | {_OTHER: _OTHER}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)([*map(other_than, value), _OTHER])
    if isinstance(value, str | bytes):
        return value[:0] if value else _OTHER
    return _OTHER if value is None else None


def distorted(function: Function) -> Function:
    """A version of the function that runs, and gives a wrong result."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return other_than(function(*args, **kwargs))

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return other_than(await function(*args, **kwargs))

    return call_async if inspect.iscoroutinefunction(function) else call


def emptied(function: Function) -> Function:
    """A version of the function that has no effect, and raises nothing."""

    @functools.wraps(function)
    def call(*_args: Any, **_kwargs: Any) -> None:
        pass

    @functools.wraps(function)
    async def call_async(*_args: Any, **_kwargs: Any) -> None:
        pass

    return call_async if inspect.iscoroutinefunction(function) else call
