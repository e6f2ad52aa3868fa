"""The calls that a mock got."""

import re
import sys
from collections.abc import Iterator
from functools import reduce
from typing import Any

from ..facts import Observer

LIBRARY = "unittest.mock"
_LOGGER = re.compile(r"(^|[._])log(ger|ging)?($|[._])")


def is_mock(value: object) -> bool:
    # A function that is patched with `autospec` is a real function with a mock's attributes.
    return (
        isinstance(getattr(value, "__dict__", {}).get("mock", value), _kind()) if _kind() else False
    )


def _kind() -> Any:
    return getattr(sys.modules.get(LIBRARY), "NonCallableMock", ())


def called(subject: str, mock: Any) -> Iterator[tuple[str, Any]]:
    """The mock and those of its children that were called, each with its source."""
    for name in dict.fromkeys(each[0] for each in mock.mock_calls):
        path = [part for part in name.replace("()", ".return_value").split(".") if part]
        if not any(part.startswith("_") for part in path):
            yield ".".join([subject, *path]), reduce(getattr, path, mock)


def _arguments(observer: Observer, call: Any) -> str:
    def written(value: object) -> str:
        return observer.source(value) or observer.names.imported(LIBRARY, "ANY")

    named = [f"{name}={written(value)}" for name, value in call.kwargs.items()]
    return ", ".join([*map(written, call.args), *named])


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    if not is_mock(value):
        return False
    for path, mock in called(subject, value):
        name = next(part for part in path.split(".")[::-1] if part != "return_value")
        label = f"calls_{name.removeprefix('mock_').removesuffix('_mock')}"
        with observer.noting(weight=depth, label=label, is_wording=bool(_LOGGER.search(path))):
            calls = mock.call_args_list
            once = f"{path}.assert_called{'_once' * (len(calls) == 1)}_with"
            is_async = isinstance(mock, sys.modules[LIBRARY].AsyncMock)
            if is_async and mock.await_count == len(calls):
                once = once.replace(".assert_called", ".assert_awaited")
            statement = f"{once}({_arguments(observer, calls[-1])})"
            observer.note(path, statement, 3 * (len(calls) > 1), form="statement")
            never = f"{path}.assert_not_called()"
            observer.note(f"{path}.call_count", str(len(calls)), 1, if_absent=never)
            with observer.noting(weight=3):
                for index, call in enumerate(calls[:3]):
                    each = "call_args" if len(calls) == 1 else f"call_args_list[{index}]"
                    observer.add_items(f"{path}.{each}.args", call.args, depth)
                    observer.add_items(f"{path}.{each}.kwargs", call.kwargs, depth)
    return True
