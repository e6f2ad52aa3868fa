"""Starts one helper: `python launch.py NAME` calls `main()` of `_mutsieve.NAME`."""

import importlib
import os
import sys

MINIMUM_PYTHON = (3, 10)


def main() -> None:
    if sys.version_info < MINIMUM_PYTHON:
        sys.exit("Python " + sys.version.split()[0] + " is too old: mutsieve needs 3.10 or later.")
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path.insert(0, here)
    importlib.import_module("_mutsieve")
    # The project's code must not find our files on its path.
    sys.path[:] = [entry for entry in sys.path if entry != here]
    importlib.import_module("_mutsieve." + sys.argv.pop(1)).main()


if __name__ == "__main__":
    main()
