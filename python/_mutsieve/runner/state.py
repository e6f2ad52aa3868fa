"""A digest of the state that one test can leave for the next.

If the tests that reach a mutant pass and leave the same state as they do without it, the other
tests cannot notice the mutant, and need not run.
"""

import logging
import os
import sys
from types import ModuleType

from _mutsieve.control import is_within
from _mutsieve.runner.digest import Digest, attributes_of

_ENVIRONMENT = os.environ


def _surroundings() -> int:
    try:
        folder = os.getcwd()
    except OSError:
        folder = ""
    variables = dict(attributes_of(_ENVIRONMENT).get("_data", {}))
    variables.pop(b"PYTEST_CURRENT_TEST", None)
    decimal = sys.modules.get("decimal")
    return hash(
        (
            frozenset(variables.items()),
            os.environ is _ENVIRONMENT,
            folder,
            tuple(map(str, sys.path)),
            sys.getrecursionlimit(),
            logging.root.level,
            logging.root.manager.disable,
            (decimal.getcontext().prec, decimal.getcontext().rounding) if decimal else None,
        )
    )


class StateReader:
    def __init__(self, copy: str) -> None:
        self._copy = copy
        self._examined: set[str] = set()
        self._modules: dict[str, ModuleType] = {}
        self._last: tuple[Digest, int] | None = None

    def of_process(self) -> int:
        """Walks the project's objects again only if one of them has changed."""
        if self._find_new_modules() or self._last is None or self._last[0].is_outdated():
            digest = Digest(self._modules)
            namespaces = [vars(self._modules[name]) for name in sorted(self._modules)]
            self._last = digest, hash(tuple(map(digest.of_namespace, namespaces)))
            digest.watch()
        return hash((self._last[1], _surroundings()))

    def of_value(self, value: object) -> int:
        return Digest(self._modules).of(value)

    def _find_new_modules(self) -> bool:
        known = len(self._modules)
        for name in sys.modules.keys() - self._examined:
            self._examined.add(name)
            module = sys.modules[name]
            path = attributes_of(module).get("__file__")
            if isinstance(path, str) and is_within(os.path.abspath(path), self._copy):
                self._modules[name] = module
        return len(self._modules) > known
