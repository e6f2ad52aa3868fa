"""The files through which mutsieve and every process of one working copy talk."""

import json
import os
from io import FileIO
from os import fstat, write
from os import open as open_descriptor
from os.path import samestat
from typing import Any

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
_encode = json.JSONEncoder().encode
_decode = json.JSONDecoder().decode


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", os.sep)


class Appender:
    """Adds records to a file. It holds the file open, since a test may forbid or fake `open`."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._open()

    def _open(self) -> None:
        self._descriptor = open_descriptor(self._path, _APPEND, 0o600)
        self._status = fstat(self._descriptor)

    def append(self, *fields: object) -> None:
        """One write for each record, so that processes cannot interleave or lose it."""
        try:
            is_held = samestat(fstat(self._descriptor), self._status)
        except OSError:
            is_held = False
        if not is_held:  # A test has closed the descriptor, and another file may have its number.
            self._open()
        write(self._descriptor, _encode(fields).encode() + b"\n")


class Records:
    """Reads the records that processes append to a file, each one once."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._offset = 0

    def first(self) -> list[Any]:
        with open(self._path, "rb") as file:
            record: list[Any] = _decode(file.readline().decode())
        return record

    def take(self) -> list[list[Any]]:
        with FileIO(self._path) as file:
            file.seek(self._offset)
            whole, newline, _ = file.readall().rpartition(b"\n")
        self._offset += len(whole + newline)
        return [_decode(line) for line in whole.decode().splitlines()]

    def take_and_erase(self) -> list[list[Any]]:
        """Leaves the file as if these records had never been written."""
        offset, records = self._offset, self.take()
        if records:
            os.truncate(self._path, offset)
            self._offset = offset
        return records


class Control:
    """What mutsieve asks of the processes in a working copy. See `workspace/working-copy.ts`."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.events_path = os.path.join(home, "events")
        self.trace_path = os.path.join(home, "trace")
        self.progress_path = os.path.join(home, "progress")
        self.own_files = (self.events_path, self.trace_path, self.progress_path)
        self.settings = self.read_settings()
        self._events = Appender(self.events_path)
        self.project: str = self.settings["project"]
        self.copy: str = self.settings["copy"]

    def read_settings(self) -> dict[str, Any]:
        with open(os.path.join(self.home, "control.json"), "rb") as file:
            settings: dict[str, Any] = json.load(file)
        return settings

    def report(self, kind: str, detail: str) -> None:
        self._events.append(kind, detail)

    def events(self) -> list[list[Any]]:
        """All that the write guard has reported in this run."""
        return Records(self.events_path).take()
