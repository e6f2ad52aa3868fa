"""Divides what a traced run uses among its tests, its imports and its shared fixtures."""

import os
from collections.abc import Iterable

from ..channel import Message
from ..control import Appender, Control, Records
from ..isolation import audit
from .lines import LineTracer, Use


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _lines_as(kind: str, uses: Iterable[Use]) -> set[Use]:
    return {(kind if each == "line" else each, name, line) for each, name, line in uses}


class Recorder:
    """Gathers the uses of this process and its children, one stretch of the run at a time."""

    def __init__(self, control: Control, traced: list[str]) -> None:
        self._path = control.trace_path
        # While this file exists, child processes trace themselves.
        open(self._path, "wb").close()
        Appender(self._path).append(*traced)
        self._children = Records(self._path)
        self._children.take()
        self._kept: set[Use] = set()
        self.is_in_tests = False
        self.tracer = LineTracer(control, traced, is_child=False)
        self.tracer.events.start()

    def _take(self) -> set[Use]:
        uses = self.tracer.take()
        for pid, kind, name, line in self._children.take():
            use = (kind, str(pid) if kind == "start" else name, line)
            # No fork made before a test can put a mutant into a child that was started earlier.
            is_early = not self.is_in_tests or _is_running(pid)
            uses |= _lines_as("resident", [use]) if is_early else {use}
        return uses

    def set_aside(self) -> None:
        """What has run so far belongs to the test alone."""
        with audit.Unheard():
            self._kept |= self._take()

    def mark_shared(self) -> None:
        """What has just run belongs to a shared fixture, or has come before one."""
        with audit.Unheard():
            self._kept |= _lines_as("shared", self._take())

    def take(self) -> Message:
        """What was used since the last call: by kind, then by file, the lines."""
        was_tracing = self.tracer.events.stop()
        self.set_aside()
        uses: dict[str, dict[str, list[int]]] = {}
        for kind, name, line in self._kept:
            uses.setdefault(kind, {}).setdefault(name, []).append(line)
        self._kept = set()
        self.tracer.events.start()
        # A program that did not report its start is no Python of ours, and may read anything.
        spawns = sum(map(len, uses.pop("spawn", {}).values()))
        opaque = spawns > len(uses.pop("start", {}))
        return {"uses": uses, "opaque": opaque, "untraced": not was_tracing}

    def close(self) -> None:
        self.tracer.events.stop()
        self.tracer.events.close()
        os.remove(self._path)
