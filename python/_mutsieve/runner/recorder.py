"""Divides what a traced run uses among its tests, its imports and its shared fixtures."""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from _mutsieve.channel import Message
from _mutsieve.isolation.guard import SPAWN_EVENTS, Arguments, Guard
from _mutsieve.tracing import Tracer, Use


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _grouped(uses: Iterable[Use]) -> dict[str, dict[str, list[int]]]:
    groups: dict[str, dict[str, list[int]]] = {}
    for kind, name, line in uses:
        groups.setdefault(kind, {}).setdefault(name, []).append(line)
    return groups


def _shared(uses: Iterable[Use]) -> set[Use]:
    """Lines whose effect outlasts the test that happened to run them."""
    return {
        ("shared" if kind in ("line", "thread") else kind, name, line) for kind, name, line in uses
    }


class Recorder:
    """Gathers the uses of this process and its children, one stretch of the run at a time."""

    def __init__(self, guard: Guard) -> None:
        self._path = guard.control.trace_path
        # While this file exists, child processes trace themselves into it.
        self._children = open(self._path, "w+b")  # noqa: SIM115
        self._tracer = Tracer(guard, is_child=False)
        self._set_aside: list[set[Use]] = []
        self._awaits_python = False
        for event in SPAWN_EVENTS:
            guard.listen(event, self._spawned)
        self._tracer.start()

    def _spawned(self, arguments: Arguments) -> None:
        lists = (each if isinstance(each, (list, tuple)) else [each] for each in arguments[:2])
        words = [
            os.fsdecode(w)
            for each in lists
            for w in each
            if isinstance(w, (str, bytes, os.PathLike))
        ]
        if any("python" in os.path.basename(word) or word.endswith(".py") for word in words):
            self._awaits_python = True
        for word in " ".join(words).replace("\0", "").split():
            if (name := self._tracer.project_file(word)) and not name.endswith(".py"):
                self._tracer.uses.add(("read", name, 0))

    def _take(self) -> set[Use]:
        uses, self._tracer.uses = self._tracer.uses, set()
        for record in self._children.readlines():
            with suppress(ValueError):
                pid, kind, name, line = json.loads(record)
                if kind == "start":
                    self._awaits_python = False
                else:
                    uses |= (
                        _shared([(kind, name, line)]) if _is_running(pid) else {(kind, name, line)}
                    )
        return uses

    def begin_shared(self) -> None:
        self._set_aside.append(self._take())

    def end_shared(self) -> None:
        if self._set_aside:
            shared = _shared(self._take())
            self._tracer.uses |= shared | self._set_aside.pop()

    def harvest(self) -> Message:
        uses = self._take()
        uses = {use for use in uses if use[0] != "thread"} | _shared(
            u for u in uses if u[0] == "thread"
        )
        is_opaque = self._awaits_python or not self._tracer.is_intact()
        self._awaits_python = False
        self._tracer.start()
        return {"uses": _grouped(uses), "opaque": is_opaque}

    def close(self) -> None:
        sys.settrace(None)
        self._children.close()
        os.remove(self._path)
