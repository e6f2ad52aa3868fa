"""Starts pytest in this process, with the path and the command line of `python -m pytest`."""

import os
import sys


def enter_project() -> None:
    sys.path.insert(0, os.getcwd())


def run_pytest(arguments: list[str], plugins: list[object]) -> int:
    import pytest

    sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *arguments]
    return int(pytest.main(arguments, plugins=plugins))
