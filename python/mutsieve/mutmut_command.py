"""The `mutmut` command, wherever it is installed: `mutmut_command PURPOSE FOLDER ARGS...`.

FOLDER, unless empty, holds mutmut and comes first on the path. `python -m mutmut` would not do: in
3.3 it imports itself a second time, and fails.
"""

import gc
import sys
from importlib.metadata import distribution

from .bootstrap import guard
from .isolation.programs import hold_process

# Syntax trees are large and live long, so the collector's default pace is mostly wasted on them.
_YOUNG_OBJECTS_PER_COLLECTION = 200_000


def collect_rarely() -> None:
    gc.set_threshold(_YOUNG_OBJECTS_PER_COLLECTION, 50, 100)


def put_first_on_path(folder: str) -> None:
    if folder:
        sys.path.insert(0, folder)


def main() -> None:
    purpose, folder, *arguments = sys.argv[1:]
    put_first_on_path(folder)
    if purpose == "parse":
        collect_rarely()
    else:
        hold_process(guard())
    sys.argv = ["mutmut", *arguments]
    (script,) = distribution("mutmut").entry_points.select(group="console_scripts", name="mutmut")
    sys.exit(script.load()())
