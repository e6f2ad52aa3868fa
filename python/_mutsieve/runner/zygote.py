"""A process that stops at a chosen point and forks once for each trial."""

import gc
import os
import random
import stat
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from fcntl import F_GETFL, fcntl
from typing import NoReturn

from _mutsieve.channel import Channel, Message
from _mutsieve.isolation.processes import adopt_orphans, end_descendants, has_children

_UNTOUCHED_RANDOM_STATE = random.getstate()


def _open_descriptors() -> Iterator[tuple[int, os.stat_result]]:
    for name in os.listdir("/dev/fd"):
        with suppress(OSError):
            yield int(name), os.fstat(int(name))


def is_busy() -> bool:
    return len(sys._current_frames()) > 1 or has_children()


class Zygote:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._inherited = {(status.st_dev, status.st_ino) for _, status in _open_descriptors()}
        self._untouched_random_state = _UNTOUCHED_RANDOM_STATE

    def _project_descriptors(self) -> list[tuple[int, os.stat_result]]:
        return [
            (d, s) for d, s in _open_descriptors() if (s.st_dev, s.st_ino) not in self._inherited
        ]

    def _obstacle(self) -> str | None:
        """Why a fork of this process would not behave like the process itself."""
        if is_busy():
            return "a thread or a child process is running"
        for descriptor, status in self._project_descriptors():
            if stat.S_ISSOCK(status.st_mode) or stat.S_ISFIFO(status.st_mode):
                return "a connection is open"
            is_updated = fcntl(descriptor, F_GETFL) & os.O_ACCMODE == os.O_RDWR
            if stat.S_ISREG(status.st_mode) and status.st_nlink and is_updated:
                return "a database or other file is open for update"
        return None

    def refuse(self, reason: str) -> NoReturn:
        self._channel.send({"type": "unforkable", "reason": reason})
        os._exit(0)

    def serve(self, ready: Message) -> Message:
        """Returns in each fork with that fork's request, and never in this process."""
        if obstacle := self._obstacle():
            self.refuse(obstacle)
        adopt_orphans()
        files = [d for d, status in self._project_descriptors() if stat.S_ISREG(status.st_mode)]
        offsets = {descriptor: os.lseek(descriptor, 0, os.SEEK_CUR) for descriptor in files}
        # `random` reseeds itself in a fork, which would undo a seed that the project has set.
        random_state = random.getstate()
        is_seeded = random_state != self._untouched_random_state
        # Frozen objects are never visited, so the collector copies none of their pages.
        gc.freeze()
        self._channel.send({"type": "ready", **ready})
        while (request := self._channel.receive()) and request["type"] != "leave":
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                child = os.fork()
            if child == 0:
                os.setpgid(0, 0)
                if is_seeded:
                    random.setstate(random_state)
                else:
                    self._untouched_random_state = random.getstate()
                return request
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            end_descendants(child)
            for descriptor, offset in offsets.items():
                os.lseek(descriptor, offset, os.SEEK_SET)
            self._channel.send({"type": "ended", "code": code})
        os._exit(0)
