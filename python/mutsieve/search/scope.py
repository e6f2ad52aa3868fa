"""Tells the project's code from its tests and from libraries."""

import os
import sys
from functools import cache

from ..control import is_within

real_path = cache(os.path.realpath)


class Scope:
    def __init__(self, copy: str, sources: dict[str, str]) -> None:
        self.copy = copy
        #: The project's modules, by their real paths.
        self.sources = {os.path.join(copy, path): name for path, name in sources.items()}

    def is_project_file(self, filename: str) -> bool:
        return real_path(filename) in self.sources

    def is_test_file(self, filename: str) -> bool:
        path = real_path(filename)
        return filename.endswith(".py") and is_within(path, self.copy) and path not in self.sources

    def is_project_class(self, kind: type) -> bool:
        return any(self.is_project_file(_file_of(base)) for base in kind.__mro__)

    def is_from_tests(self, value: object) -> bool:
        return self.is_test_file(_file_of(value))


def _file_of(value: object) -> str:
    module = sys.modules.get(getattr(value, "__module__", None) or "")
    return getattr(module, "__file__", None) or ""
