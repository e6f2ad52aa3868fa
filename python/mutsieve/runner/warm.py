"""Uses the wait for a first request to import the driver. See `system/warm.ts`."""

import importlib
import os
import sys
from select import select

from ..control import Control, is_within
from ..isolation import audit
from ..tracing.files import module_files
from ..tracing.line_events import is_traced


def _importable_names() -> list[set[str]]:
    """An install, an upgrade and a new module all change a name in a folder of the path."""
    folders = [folder for folder in sys.path if os.path.isdir(folder)]
    return [{name for name in os.listdir(f) if not name.startswith((".", "__"))} for f in folders]


def has_loaded_the_project(control: Control) -> bool:
    return any(is_within(file, control.copy) for file in module_files().values())


def warm_up(control: Control) -> None:
    """Returns once a request waits. If its start has gone stale, the process starts again."""
    if select([0], [], [], 0)[0]:
        return
    with audit.Unheard():
        names = _importable_names()
        importlib.import_module(f"..drivers.{control.settings['driver']}", __package__)
        select([0], [], [])
        is_current = (
            control.read_settings() == control.settings
            and _importable_names() == names
            and not has_loaded_the_project(control)
            and not is_traced()  # Another run's baseline has taken this process for its child.
        )
    os.chdir(control.copy)
    if not is_current:
        os.execv(sys.executable, sys.orig_argv)
    importlib.invalidate_caches()
