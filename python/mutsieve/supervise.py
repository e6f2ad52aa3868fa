"""Runs a command and leaves nothing of it behind, even when mutsieve itself is killed.

Descriptor 4 is a lifeline: mutsieve never writes to it, so it becomes readable only when mutsieve
closes it or dies.
"""

import _thread
import os
import sys

from .isolation.processes import adopt_orphans, end_descendants, kill_group

_LIFELINE = 4
_CANNOT_START = 127
_SIGNALLED = 128


def _kill_when_abandoned(child: int) -> None:
    try:
        os.read(_LIFELINE, 1)
    finally:
        kill_group(child)


def main() -> None:
    command = sys.argv[1:]
    os.set_inheritable(_LIFELINE, False)
    adopt_orphans()
    try:
        child = os.posix_spawnp(command[0], command, os.environ, setpgroup=0)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(_CANNOT_START)
    _thread.start_new_thread(_kill_when_abandoned, (child,))
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    end_descendants(child)
    os._exit(code if code >= 0 else _SIGNALLED - code)
