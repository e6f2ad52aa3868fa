"""Finds the lines that coverage.py leaves out of each file: `excluded FOLDER`.

FOLDER, unless empty, has coverage.py. Its settings are those of the current folder.
"""

import os
import sys
from typing import TYPE_CHECKING

from ..channel import Channel
from ..mutmut_command import put_first_on_path

if TYPE_CHECKING:
    from coverage import Coverage


def excluded_lines(coverage: "Coverage", path: str) -> list[int]:
    from ..internals.coverage import StatementMap

    path = os.path.abspath(path)
    excluded = set(coverage.analysis2(path)[2])
    if not excluded:
        return []
    # coverage.py names only the first line of a statement that has several.
    statements = StatementMap(path, coverage)
    with open(path, "rb") as file:
        numbers = range(1, len(file.read().splitlines()) + 1)
    return [line for line in numbers if excluded.intersection([line, *statements.lines([line])])]


def main() -> None:
    channel = Channel()
    put_first_on_path(sys.argv[1])
    # coverage.py is on the path only now.
    from coverage import Coverage

    paths = channel.request()["paths"]
    try:
        coverage = Coverage(data_file=None)
        channel.send({"lines": {path: excluded_lines(coverage, path) for path in paths}})
    except Exception as error:
        channel.send({"problem": f"{type(error).__name__}: {error}"})
