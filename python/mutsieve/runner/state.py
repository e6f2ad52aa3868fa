"""The state that one test can leave for the next, as digests.

It covers the project's modules, the installed modules that those import, the values of shared
fixtures, and the settings of the process.
"""

import contextvars
import logging
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import CodeType
from typing import Any

from ..control import Control
from ..tracing.inputs import ProjectFiles
from .digest import TEST_MACHINERY, Digest, attributes_of
from .unseen import UnseenState, is_library

_LIBRARY = "<library> "
_CONSTANTS = frozenset({str, int, float, bool, bytes, type(None)})
_ENVIRONMENT = os.environ
_FIRST_VARIABLES = dict(os.environb)


def _variables() -> object:
    """Only the changes, since each shell and each CI job starts with other variables."""
    now = attributes_of(_ENVIRONMENT).get("_data", {})
    changed = {name for name, _ in now.items() ^ _FIRST_VARIABLES.items()}
    changed.discard(b"PYTEST_CURRENT_TEST")
    return os.environ is _ENVIRONMENT, [(name, now.get(name)) for name in sorted(changed)]


def _decimal_settings() -> object:
    # In a copy of the context, since asking for the settings creates them.
    context = contextvars.copy_context().run(sys.modules["decimal"].getcontext)
    settings = context.prec, context.rounding
    return None if settings == (28, "ROUND_HALF_EVEN") else settings


# Each gives None, or raises, where nothing has been set.
_SETTINGS: dict[str, Callable[[], object]] = {
    "variables": _variables,
    "folder": os.getcwd,
    "path": lambda: list(sys.path),
    "recursion": sys.getrecursionlimit,
    "logging": lambda: (logging.root.level, logging.root.manager.disable),
    "decimal": _decimal_settings,
    "calendar": lambda: sys.modules["calendar"].firstweekday() or None,
    "socket": lambda: sys.modules["socket"].getdefaulttimeout(),
}


def _process_settings() -> dict[str, object]:
    settings = {}
    for name, read in _SETTINGS.items():
        with suppress(Exception):
            if (value := read()) is not None:
                settings[name] = value
    return settings


class State:
    """Walks a module's objects again only when one of them has changed."""

    def __init__(self, control: Control, files: ProjectFiles) -> None:
        self._files = files
        # These differ between workers and between runs.
        self._places: tuple[str, ...] = (control.home, control.settings["temporary"])
        self._examined: set[str] = set()
        self._library_files: set[object] = set()
        self._last_imports: object = None
        self._names: set[str] = set()
        self._namespaces: dict[str, dict[str, Any]] = {"<fixtures>": {}, "<process>": {}}
        self._readings: dict[str, tuple[Digest, dict[str, int]]] = {}
        self._totals: dict[str, int] = {}
        self._unseen = UnseenState(self._names)

    def add_fixture(self, request: Any, value: object) -> None:
        """The value counts until the fixture is torn down."""
        if value is None:
            return
        fixtures, name = self._namespaces["<fixtures>"], request.fixturename
        fixtures[name] = value
        request.addfinalizer(lambda: fixtures.pop(name, None))

    def of_parameters(self, item: object) -> int | None:
        """Other tests may get the same objects. None if none of them can change."""
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        if all(type(each) in _CONSTANTS for each in parameters.values()):
            return None
        digest = Digest(self._names, None, self._places)
        values = digest.of_each_name(parameters)
        self._unseen.parameter_holders |= digest.unseen_holders
        return hash(frozenset(values.items()))

    def forget_parameters(self) -> None:
        """The next test may use the same names for other objects."""
        self._unseen.parameter_holders.clear()

    def misses_state_of(self, codes: Iterable[CodeType], files: Iterable[object] = ()) -> bool:
        """Whether this code, or any in `files`, may use state that the digests do not cover."""
        self._find_imported_modules()
        for code in codes:
            if code.co_filename in self._library_files:
                return True
            if name := self._files.name(code.co_filename):
                namespace = self._namespaces.get(name)
                if namespace is None or self._unseen.is_used_by(code, namespace):
                    return True
        return not self._library_files.isdisjoint(files)

    def values(self) -> dict[str, dict[str, int]]:
        """By file, a digest for each global. A file's entry is the same object until it changes."""
        self._find_imported_modules()
        settings = _process_settings()
        if settings != self._namespaces["<process>"]:
            self._namespaces["<process>"] = settings
            self._readings.pop("<process>", None)
        paths = list(self._namespaces)
        for path in paths:
            if path not in self._readings or self._readings[path][0].is_outdated():
                met = self._read(path).modules
                # One that was loaded by its path is known only to those that hold it.
                paths += filter(None, map(self._add_module, met))
                if not path.startswith(_LIBRARY):
                    paths += filter(None, map(self._add_library, met))
        return {path: values for path, (_, values) in self._readings.items()}

    def _read(self, path: str) -> Digest:
        namespace = self._namespaces[path]
        digest = Digest(self._names, namespace.get("__name__"), self._places)
        try:
            values = digest.of_each_name(namespace)
            digest.watch()
        except Exception:  # Such as a thread's change during the walk. It equals no other reading.
            digest, values = Digest((), None), {"": hash(os.urandom(8))}
        self._readings[path] = digest, values
        if not path.startswith(_LIBRARY):
            self._unseen.holders |= digest.unseen_holders
        self._totals[path] = hash(frozenset(values.items()))
        return digest

    def values_as_text(self) -> dict[str, dict[str, str]]:
        """JSON would round the digests."""
        values = self.values().items()
        return {path: {name: str(each) for name, each in names.items()} for path, names in values}

    def digest(self) -> int:
        self.values()
        return hash(frozenset(self._totals.items()))

    def _find_imported_modules(self) -> None:
        imports = len(sys.modules), next(reversed(sys.modules))
        if imports != self._last_imports:
            self._last_imports = imports
            for name in sys.modules.keys() - self._examined:
                self._examined.add(name)
                namespace = attributes_of(sys.modules[name])
                self._add_module(namespace)
                file, own_name = namespace.get("__file__"), namespace.get("__name__")
                if isinstance(file, str) and is_library(own_name, self._names):
                    self._library_files.add(file)

    def _add_module(self, namespace: dict[str, Any]) -> str | None:
        """Returns its key if it is one of the project's, and new."""
        file = namespace.get("__file__")
        path = self._files.name(file) if isinstance(file, str) else None
        name = str(namespace.get("__name__"))
        if path is None or (path in self._namespaces and name in self._names):
            return None
        # pytest may import a file under one name, and the tests under another.
        key = f"<module> {name}" if path in self._namespaces else path
        self._names.add(name)
        self._namespaces[key] = namespace
        return key

    def _add_library(self, namespace: dict[str, Any]) -> str | None:
        name = str(namespace.get("__name__"))
        package, key = name.partition(".")[0], _LIBRARY + name
        is_installed = package not in sys.stdlib_module_names and package not in TEST_MACHINERY
        if not is_installed or name in self._names or key in self._namespaces:
            return None
        self._namespaces[key] = namespace
        return key
