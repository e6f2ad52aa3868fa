"""Uses the wait for a first request to import pytest. See `system/warm.ts`."""

import importlib
import os
import sys
from select import select

from ..control import Control, is_within
from ..tracing.line_events import is_traced
from .digest import attributes_of


def _importable_names() -> list[set[str]]:
    """An install, an upgrade and a new module all change a name in a folder of the path."""
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    return [{name for name in os.listdir(f) if not name.startswith((".", "__"))} for f in folders]


def _has_loaded_the_project(control: Control) -> bool:
    files = [attributes_of(module).get("__file__") for module in list(sys.modules.values())]
    return any(isinstance(file, str) and is_within(file, control.copy) for file in files)


def warm_up(control: Control) -> None:
    """Returns once a request waits. If its start has gone stale, the process starts again."""
    if select([0], [], [], 0)[0]:
        return
    names = _importable_names()
    for module in ("pytest", f"{__package__}.stream_hooks", f"{__package__}.update"):
        importlib.import_module(module)
    select([0], [], [])
    is_current = (
        Control(control.home).settings == control.settings
        and _importable_names() == names
        and not _has_loaded_the_project(control)
        and not is_traced()  # Another run's baseline has taken this process for its child.
    )
    os.chdir(control.copy)
    if not is_current:
        os.execv(sys.executable, sys.orig_argv)
    importlib.invalidate_caches()
