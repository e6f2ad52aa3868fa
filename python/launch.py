"""Starts one helper: `python launch.py NAME` calls `main()` of the module `NAME` of the package.

The package is loaded as `_mutsieve`, and is not put on the path. So it hides nothing of the
project's, even when that project is mutsieve itself.
"""

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec

MINIMUM_PYTHON = (3, 10)
NAME = "_mutsieve"


def main() -> None:
    if sys.version_info < MINIMUM_PYTHON:
        sys.exit("Python " + sys.version.split()[0] + " is too old: mutsieve needs 3.10 or later.")
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    if NAME not in sys.modules:  # A working copy's interpreter has loaded it already.
        package = sys.modules[NAME] = type(sys)(NAME)
        package.__spec__ = ModuleSpec(NAME, None, is_package=True)
        package.__path__ = [os.path.join(here, "mutsieve")]
    import_module(NAME + "." + sys.argv.pop(1)).main()


if __name__ == "__main__":
    main()
