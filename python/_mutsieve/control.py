"""The files through which mutsieve and every process of one working copy talk."""

import json
import os
from os import close, write
from os import open as open_descriptor
from typing import Any

_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", os.sep)


def append_line(path: str, *fields: object) -> None:
    """One write for each record, so that processes cannot interleave or lose it."""
    descriptor = open_descriptor(path, _APPEND, 0o600)
    try:
        write(descriptor, _encode(fields).encode() + b"\n")
    finally:
        close(descriptor)


_encode = json.JSONEncoder().encode


class Control:
    """What mutsieve asks of the processes in a working copy. See `project/overlay.ts`."""

    def __init__(self, home: str) -> None:
        self.events_path = os.path.join(home, "events")
        self.trace_path = os.path.join(home, "trace")
        self.progress_path = os.path.join(home, "progress")
        self.own_files = (self.events_path, self.trace_path, self.progress_path)
        with open(os.path.join(home, "control.json"), "rb") as file:
            self.settings: dict[str, Any] = json.load(file)
        self.project: str = self.settings["project"]
        self.copy: str = self.settings["copy"]

    def report(self, kind: str, detail: str = "") -> None:
        append_line(self.events_path, kind, detail)
