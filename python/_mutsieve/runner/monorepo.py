"""Keeps the tests in `north/tests` from hiding the package in `north/src/north`.

With `--import-mode=importlib`, pytest names such a test module `north.tests...`, and then takes the
folder for the package `north`.
"""

import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any


def keep_packages_visible() -> None:
    paths: Any = sys.modules["_pytest.pathlib"]
    name_of = paths.module_name_from_path

    def unclashing_name(path: Path, root: Path) -> str:
        name: str = name_of(path, root)
        top, dot, _ = name.partition(".")
        spec = PathFinder.find_spec(top) if dot else None
        is_another = spec and spec.origin and os.path.dirname(spec.origin) != str(root / top)
        return f"_{name}" if is_another else name

    paths.module_name_from_path = unclashing_name
