"""Ends a process together with everything that it started."""

import os
import sys
from _signal import SIGKILL  # type: ignore[import-not-found]  # `signal` costs 5 ms at each start

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, makes descendants that leave their process group our children when orphaned."""
    if sys.platform != "linux":
        return
    try:
        import ctypes
    except ImportError:
        return
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def has_children() -> bool:
    """Whether there is a child. Its exit status is left for whoever started it."""
    if not hasattr(os, "waitid"):  # macOS, before Python 3.13.
        return _reap_children()
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _reap_children() -> bool:
    """Reaps the children that have ended, and tells whether any is still running."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def kill_group(leader: int) -> None:
    try:
        os.killpg(leader, SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def end_descendants(leader: int) -> None:
    """Kills the group of `leader`, then the orphans that we adopted from it."""
    kill_group(leader)
    while _reap_children() and (orphans := _children()):
        for orphan in orphans:
            try:
                os.kill(orphan, SIGKILL)
                os.waitpid(orphan, 0)
            except (ProcessLookupError, ChildProcessError):
                continue
            except PermissionError:
                return


def _children() -> list[int]:
    if not os.path.isdir("/proc/self"):
        return []
    me = os.getpid()
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and _parent(name) == me]


def _parent(pid: str) -> int | None:
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return None
