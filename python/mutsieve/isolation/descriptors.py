"""The open files and connections that a process shares with its forks."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from fcntl import F_GETFL, fcntl

from ..databases.postgres import is_proxy
from .audit import SQLITE_SUFFIXES, descriptor_path


def _open_descriptors() -> Iterator[tuple[int, os.stat_result]]:
    for name in os.listdir("/dev/fd"):
        with suppress(OSError):
            yield int(name), os.fstat(int(name))


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


class Descriptors:
    """Those that were opened after it was made."""

    def __init__(self) -> None:
        self._inherited = {_identity(status) for _, status in _open_descriptors()}
        self._offsets: list[tuple[int, int, int | None]] = []
        self.has_connections = False
        #: Paths that can be written with no further `open`, which the write guard would not see.
        self.writable: list[str] = []

    def survey(self) -> None:
        self._offsets, self.writable, self.has_connections = [], [], False
        for descriptor, status in _open_descriptors():
            if _identity(status) in self._inherited:
                continue
            if stat.S_ISSOCK(status.st_mode) or stat.S_ISFIFO(status.st_mode):
                self.has_connections |= not is_proxy(descriptor)
            elif stat.S_ISREG(status.st_mode):
                with suppress(OSError):  # It may have no position, or a thread may close it.
                    self._survey_file(descriptor, status)

    def _survey_file(self, descriptor: int, status: os.stat_result) -> None:
        is_writable = fcntl(descriptor, F_GETFL) & os.O_ACCMODE != os.O_RDONLY
        # A file with no name, such as pytest's captured output, is in no checkpoint.
        size = status.st_size if is_writable and status.st_nlink == 0 else None
        self._offsets.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR), size))
        if is_writable and status.st_nlink > 0:
            self.writable += [descriptor_path(descriptor) + end for end in SQLITE_SUFFIXES]

    def rewind(self) -> None:
        """Undoes a fork's reads and writes, as far as the positions in the files go."""
        for descriptor, offset, size in self._offsets:
            with suppress(OSError):  # One of our threads may have closed it.
                if size is not None:
                    os.ftruncate(descriptor, size)
                os.lseek(descriptor, offset, os.SEEK_SET)
