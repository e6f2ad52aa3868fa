"""Runs as each Python process of a working copy starts, whatever its environment variables.

It gives the process the packages of the project's environment, points every path into the project
at the copy, switches the guards on, gives it its own databases, and reports what the process reads.
"""

import os
import site
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from typing import Any

from .control import Control, is_within
from .databases import postgres, sqlite
from .isolation import programs
from .isolation.guard import Guard
from .isolation.network import NetworkGuard
from .tracing.inputs import Inputs

_guard: Guard | None = None


def guard() -> Guard:
    """The guard of this process."""
    if _guard is None:
        raise RuntimeError(
            "this Python ran neither mutsieve.pth nor mutsieve.start as it started, so no mutant"
            " would be seen. Upgrade mutsieve, or choose another interpreter with --python."
        )
    return _guard


def _in_copy(control: Control, path: str) -> str:
    real = os.path.realpath(path)
    environments = control.settings["environments"]
    if not path or not is_within(real, control.project):
        return path
    if any(is_within(real, folder) for folder in environments):
        return path
    return control.copy + real[len(control.project) :]


class _RedirectedFinder:
    """Wraps the import hook of an editable install, which knows the project by its real path."""

    def __init__(self, control: Control, finder: Any) -> None:
        self._control = control
        self._finder = finder

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        from importlib.util import spec_from_file_location

        spec: ModuleSpec | None = self._finder.find_spec(name, path, target)
        if spec is None or not spec.origin:
            return spec
        origin = _in_copy(self._control, spec.origin)
        return spec if origin == spec.origin else spec_from_file_location(name, origin)


def _redirect_editable_installs(control: Control) -> None:
    for index, finder in enumerate(sys.meta_path):
        module = getattr(finder, "__module__", "")
        if "editable" not in module:
            continue
        sys.meta_path[index] = _RedirectedFinder(control, finder)
        for table in ("MAPPING", "NAMESPACES"):
            places = getattr(sys.modules.get(module), table, {})
            for name, place in places.items():
                places[name] = (
                    _in_copy(control, place)
                    if isinstance(place, str)
                    else [_in_copy(control, each) for each in place]
                )


def _arrange_path(control: Control) -> None:
    # The copy comes before site-packages, which may hold a regular install of the project.
    sys.path.extend(control.settings["importRoots"])
    for folder in control.settings["siteFolders"]:
        site.addsitedir(folder)
    # Our tools come last, so they shadow nothing.
    sys.path.extend(control.settings["toolFolders"])
    sys.path[:] = dict.fromkeys(_in_copy(control, entry) for entry in sys.path)
    _redirect_editable_installs(control)


def _cache_bytecode_in_the_copy(guard: Guard) -> None:
    """The variable is there to keep the user's folders clean, and the copy is not one of them."""
    if os.environ.get("PYTHONDONTWRITEBYTECODE") and not sys.flags.ignore_environment:
        own = os.path.dirname(os.path.realpath(__file__))
        guard.bytecode_folders = (guard.control.copy, own, *guard.control.settings["toolFolders"])
        sys.dont_write_bytecode = False


def start() -> None:
    global _guard
    if _guard is not None:  # `site` reads a virtual environment's .pth files twice.
        return
    control = Control(os.path.dirname(os.path.realpath(sys.prefix)))
    _guard = Guard(control)
    Inputs(control).watch()
    _arrange_path(control)
    _guard.start()
    NetworkGuard(_guard).start()
    programs.start(_guard)
    sqlite.start(_guard)
    if proxy := control.settings["databaseProxy"]:
        postgres.start(proxy)
    _cache_bytecode_in_the_copy(_guard)
    if os.path.exists(control.trace_path):
        from .tracing.lines import trace_child

        trace_child(control)
