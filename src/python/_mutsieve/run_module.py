"""`python -m MODULE` for a tool that mutsieve drives: `run_module FOLDER MODULE ARGS...`.

FOLDER, unless empty, holds the tool and comes first on the path. No project code runs here.
"""

import gc
import runpy
import sys

# Syntax trees are large and live long, so the collector's default pace costs a third of the time.
_YOUNG_OBJECTS_PER_COLLECTION = 200_000


def main() -> None:
    folder, module, *arguments = sys.argv[1:]
    if folder:
        sys.path.insert(0, folder)
    sys.argv = [module, *arguments]
    gc.set_threshold(_YOUNG_OBJECTS_PER_COLLECTION, 50, 100)
    runpy.run_module(module, run_name="__main__", alter_sys=True)
