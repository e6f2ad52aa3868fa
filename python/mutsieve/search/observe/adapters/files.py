"""The files in a temporary folder of the test."""

import itertools
import pathlib
import tempfile
from typing import Any

from ....control import is_within
from ..facts import Observer

LIBRARY = "pathlib"
_MOST_FILES, _LARGEST_BYTES = 8, 30_000


def _add_file(observer: Observer, subject: str, path: pathlib.Path, depth: int) -> None:
    with observer.noting(label=f"writes_{path.stem}"):
        gone = f"assert not {subject}.exists()"
        observer.note(f"{subject}.exists()", "True", depth + 3, if_absent=gone)
        if path.stat().st_size < _LARGEST_BYTES and "\0" not in (text := path.read_text()):
            observer.note_text(f"{subject}.read_text()", text, depth + 1)


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    if not isinstance(value, pathlib.Path) or not is_within(str(value), tempfile.gettempdir()):
        return False
    observer.facts.pop(f"equal {subject}", None)  # Its path is another in each run.
    if value.is_file():
        _add_file(observer, subject, value, depth)
    for path in itertools.islice(
        filter(pathlib.Path.is_file, sorted(value.rglob("*"))), _MOST_FILES
    ):
        _add_file(
            observer, f"({subject} / {path.relative_to(value).as_posix()!r})", path, depth + 1
        )
    return True
