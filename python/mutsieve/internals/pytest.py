"""The private parts of pytest that mutsieve uses."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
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


def run_phases(item: Any, following: pytest.Item | None) -> None:
    """A test's set-up, call and teardown, with no hook around them. It raises if they fail."""
    if key := getattr(sys.modules.get("_pytest.tmpdir"), "tmppath_result_key", None):
        item.stash[key] = {}  # `tmp_path` looks there for the test's reports.
    item.session._setupstate.teardown_exact(item.parent)
    try:
        item.session._setupstate.setup(item)
        item.runtest()
        for error in vars(item).pop("_excinfo", None) or ():  # A unittest keeps its failures.
            raise error.value
    finally:
        item.session._setupstate.teardown_exact(following)
        item._request, item.funcargs = False, None  # As pytest does, to free the values.


def warning_filters(item: pytest.Item) -> AbstractContextManager[object]:
    """Handles warnings as pytest does around this test."""
    if not item.config.pluginmanager.has_plugin("warnings"):
        return nullcontext()
    catch = sys.modules["_pytest.warnings"].catch_warnings_for_item
    context: AbstractContextManager[object] = catch(item.config, item.config.hook, "runtest", item)
    return context


def direct_arguments(item: Any) -> dict[str, object] | None:
    """A test function's arguments, if it has no fixture besides its own parameters."""
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    definitions = item._fixtureinfo.name2fixturedefs
    is_direct = not is_unittest(item) and all(
        name in parameters
        and name in definitions
        and definitions[name][-1].func.__name__ == "get_direct_param_fixture_func"
        for name in item.fixturenames
    )
    return parameters if is_direct else None


def is_unittest(item: pytest.Item) -> bool:
    return type(item) is getattr(sys.modules.get("_pytest.unittest"), "TestCaseFunction", None)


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
