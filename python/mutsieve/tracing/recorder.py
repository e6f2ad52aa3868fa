"""Divides what a traced run uses among its tests, its imports and its shared fixtures."""

import os
from collections.abc import Iterable

from ..channel import Message
from ..control import Control, Records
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

    def __init__(self, control: Control) -> None:
        self._path = control.trace_path
        open(self._path, "wb").close()  # While this file exists, child processes trace themselves.
        self._children = Records(self._path)
        self._set_aside: list[set[Use]] = []
        self._kept: set[Use] = set()
        self.is_in_tests = False
        self.tracer = LineTracer(control, is_child=False)
        self.resume()

    def _take(self) -> set[Use]:
        uses, self._kept = self.tracer.take() | self._kept, set()
        for pid, kind, name, line in self._children.take():
            use = (kind, str(pid) if kind == "start" else name, line)
            # No fork made before a test can put a mutant into a child that was started earlier.
            is_early = not self.is_in_tests or _is_running(pid)
            uses |= _lines_as("resident", [use]) if is_early else {use}
        return uses

    def begin_shared(self) -> None:
        """Until `end_shared`, lines belong to a fixture that outlives the test."""
        self._set_aside.append(self._take())

    def end_shared(self) -> None:
        if self._set_aside:
            shared = _lines_as("shared", self._take())
            self._kept = shared | self._set_aside.pop()

    def pause(self) -> Message:
        """What was used since the last pause: by kind, then by file, the lines."""
        was_tracing = self.tracer.events.stop()
        uses: dict[str, dict[str, list[int]]] = {}
        for kind, name, line in self._take():
            uses.setdefault(kind, {}).setdefault(name, []).append(line)
        # A program that did not report its start is no Python of ours, and may read anything.
        spawns = sum(map(len, uses.pop("spawn", {}).values()))
        opaque = spawns > len(uses.pop("start", {}))
        return {"uses": uses, "opaque": opaque, "untraced": not was_tracing}

    def resume(self) -> None:
        self.tracer.events.start()

    def close(self) -> None:
        self.tracer.events.close()
        os.remove(self._path)
