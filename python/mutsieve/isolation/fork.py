"""Forks that leave nothing running: the one way in which mutsieve makes and ends them."""

import os
import posix
import sys
import warnings
from os import setpgid, waitpid
from signal import SIGKILL

from .processes import end_descendants, has_children, kill_group


class Fork:
    """A copy of this process, in a process group of its own. Both go on from the constructor."""

    def __init__(self) -> None:
        self._has_siblings = has_children()
        # `random` reseeds itself in a fork, which would undo a seed that the project has set.
        random = sys.modules.get("random")
        random_state = random.getstate() if random else None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python warns if another thread is running.
            self.pid = posix.fork()  # A test may have replaced `os.fork`.
        if self.is_child:
            setpgid(0, 0)
            if random:
                random.setstate(random_state)

    @property
    def is_child(self) -> bool:
        return self.pid == 0

    def wait(self) -> int:
        """Waits for the fork, and ends what it started. A negative code is a signal's number."""
        code = os.waitstatus_to_exitcode(waitpid(self.pid, 0)[1])
        if self._has_siblings:
            kill_group(self.pid)  # Its orphans cannot be told from our other children.
        else:
            end_descendants(self.pid)
        return code

    def kill(self) -> int:
        """Ends the fork now. If it had ended by itself, the code is its own."""
        os.kill(self.pid, SIGKILL)
        return self.wait()
