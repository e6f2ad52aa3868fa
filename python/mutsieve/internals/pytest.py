"""The private parts of pytest that mutsieve uses."""

import os
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import pytest


def skip_tracebacks(config: pytest.Config, applies: Callable[[], bool] = lambda: True) -> None:
    """Formatting a traceback takes far longer than most tests, and nobody reads a mutant's."""
    node: Any = next(base for base in pytest.Item.__mro__ if base.__name__ == "Node")
    if not (render := getattr(node, "_repr_failure_py", None)):
        return

    def render_briefly(self: Any, excinfo: Any, *more: object, **named: object) -> object:
        # pytest takes a skipped module's reason from the result. A test may run pytest itself.
        is_read = "line" in more or self.config is not config or not applies()
        return render(self, excinfo, *more, **named) if is_read else excinfo.typename

    node._repr_failure_py = render_briefly


def rewrite_untraced() -> None:
    """Rewriting a test file's assertions runs no code of the project's, and is slow to trace."""
    rewriting: Any = sys.modules.get("_pytest.assertion.rewrite")
    if not (rewrite := getattr(rewriting, "_rewrite_test", None)):
        return

    def rewrite_quickly(*arguments: object, **named: object) -> object:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            return rewrite(*arguments, **named)
        finally:
            sys.settrace(tracer)

    rewriting._rewrite_test = rewrite_quickly


def tear_down(session: pytest.Session, keeping: Any = None) -> bool:
    """Tears down the fixtures that `keeping` does not need. False if that did not work."""
    try:
        session._setupstate.teardown_exact(keeping)
    except BaseException:  # A fixture may fail with anything, and the method may be gone.
        return False
    return True


def keep_cases(metafunc: Any, wanted: set[str]) -> None:
    """Drops a test function's other cases before pytest has spent time on making them."""
    cases = [case for case in getattr(metafunc, "_calls", ()) if case.id in wanted]
    if len(cases) == len(wanted):  # If one is missing, the ids differ on each collection.
        metafunc._calls = cases


def keep_packages_visible() -> None:
    """Keeps the tests in `north/tests` from hiding the package in `north/src/north`.

    With `--import-mode=importlib`, pytest names such a test module `north.tests...`, and then takes
    the folder for the package `north`.
    """
    paths: Any = sys.modules.get("_pytest.pathlib")
    if not (name_of := getattr(paths, "module_name_from_path", None)):
        return

    def unclashing_name(path: Path, root: Path) -> str:
        name: str = name_of(path, root)
        top, dot, _ = name.partition(".")
        spec = PathFinder.find_spec(top) if dot else None
        is_another = spec and spec.origin and os.path.dirname(spec.origin) != str(root / top)
        return f"_{name}" if is_another else name

    paths.module_name_from_path = unclashing_name
