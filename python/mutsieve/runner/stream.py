"""Walks through one run of pytest with no mutant, and forks a trial wherever mutsieve stops it.

A trial so starts from the very state that plain pytest would have there. The stops are just before
a source file is first opened, before collection, and before a test.
"""

import gc
import os
import sys
from collections.abc import Callable, Iterable

from ..bootstrap import guard
from ..channel import Channel, Message
from ..control import Records
from ..isolation import audit
from ..isolation.checkpoint import Checkpoint, Folders
from ..isolation.descriptors import Descriptors
from ..isolation.fork import Fork
from ..isolation.processes import adopt_orphans, has_children
from ..tracing.inputs import ProjectFiles
from .digest import attributes_of
from .launch import enter_project, run_pytest
from .state import State
from .swap import CannotSwapError, LiveFunctions, Swap
from .timer import Timer
from .trial import Trial
from .warm import warm_up


class Stream:
    """`judge/protocol.ts` describes the requests."""

    def __init__(self, channel: Channel, start: Message) -> None:
        control = guard().control
        self.channel = channel
        self.start = start
        self.timer = Timer(control.progress_path)
        self.files = ProjectFiles(control)
        self.state = State(control, self.files)
        self.functions = LiveFunctions(control.copy)
        #: Where to stop next.
        self.goal: Message = start["goal"]
        #: Set in a fork.
        self.trial: Trial | None = None
        self.on_fork: Callable[[], None] = lambda: None
        self.is_leaving = False
        self._note_independent_tests()
        self._pid = os.getpid()
        self._descriptors = Descriptors()
        self._events = Records(control.events_path)
        self._checkpoint: Checkpoint | None = None
        imported = (attributes_of(module).get("__file__") for module in sys.modules.values())
        self._opened = set(map(self.files.source, imported))
        self.timer.apply(start.get("limits"))
        audit.listen(["open"], self._before_open)

    def _note_independent_tests(self) -> None:
        start = self.start
        #: The positions of the tests that leave nothing for later ones.
        self.independent = frozenset(start.get("independent", ()))
        #: The names of the quick ones among them. A mutant may change their positions.
        self.quick_tests = {start["order"][at] for at in self.independent}
        self.quick_tests.difference_update(start.get("limits", {}).get("slowTests", ()))

    def _before_open(self, arguments: audit.Arguments) -> None:
        source = self.files.source(arguments[0])
        if source is None:
            return
        if self.trial is None and source in self.goal.get("files", ()):
            self.stop(file=source)
        self._opened.add(source)
        if self.trial:
            self.trial.before_open(source, arguments[0])

    def await_goal(self) -> None:
        """A stream that was started early learns only now what the baseline has shown."""
        if self.start.get("isEarly"):
            self.timer.pause()
            self.channel.send({"type": "ready"})
            self.start = self.channel.receive() or os._exit(0)
            self.goal = self.start["goal"]
            self._note_independent_tests()
            self.timer.apply(self.start.get("limits"))

    def stop(self, test: int | None = None, file: str | None = None) -> None:
        """Serves trials. It returns here when mutsieve wants to go on, and in each fork."""
        if os.getpid() != self._pid:
            return  # A test's own fork may run on through pytest.
        self.timer.pause()
        with audit.Unheard():
            checkpoint = self._settle(test, file)
            while (request := self.channel.receive()) and request["type"] == "trial":
                try:
                    # Compiled here, the mutant costs its fork no copying of pages.
                    swap = Swap(self.functions, request["swap"]) if "swap" in request else None
                except CannotSwapError as error:
                    self.channel.send({"type": "result", "refused": str(error)})
                    self._clean_up(0, checkpoint, request)
                    continue
                fork = Fork()
                if fork.is_child:
                    self.trial = Trial(self, request, test)
                    break
                self._clean_up(fork.wait(), checkpoint, request)
        if self.trial:
            self.trial.begin(swap)
        elif request and request["type"] == "advance":
            self.goal = request["goal"]
            self.timer.apply(request.get("limits"))
        elif test is None:
            os._exit(0)
        else:
            self.timer.outside_tests()
            self.is_leaving = True  # pytest tears its fixtures down.

    def _settle(self, test: int | None, file: str | None) -> Checkpoint:
        """Notes all that a fork can disturb, and tells mutsieve that trials can begin."""
        events = self._events.take()
        written = [*self._descriptors.writable, *_dirty(events)]
        guard().report_again()
        self._descriptors.survey()
        if self._checkpoint is None:
            adopt_orphans()
            self._checkpoint = Checkpoint(Folders.of(guard().control, saves=True))
        else:
            self._checkpoint.take([*written, *self._descriptors.writable])
        if test is not None:
            self.state.digest()
        self.functions.add_new()
        gc.freeze()  # The collector never visits frozen objects, so no fork copies their pages.
        self.channel.send(
            {
                "type": "stopped",
                "test": test,
                "file": file,
                "opened": [] if test else sorted(filter(None, self._opened)),
                "hasThreads": len(sys._current_frames()) > 1,
                "hasResources": self._descriptors.has_connections or has_children(),
                "events": _outside(events),
            }
        )
        return self._checkpoint

    def are_left_changed(self, written: Iterable[str]) -> bool:
        checkpoint, paths = self._checkpoint, set(written).difference(guard().control.own_files)
        return checkpoint is None or any(map(checkpoint.may_differ_at, paths))

    def _clean_up(self, code: int, checkpoint: Checkpoint, trial: Message) -> None:
        events = self._events.take_and_erase()
        self._descriptors.rewind()
        written = [*_dirty(events), *self._descriptors.writable]
        copy = guard().control.copy
        changes = checkpoint.restore(written, {os.path.join(copy, p) for p in trial["files"]})
        self.channel.send(
            {
                "type": "ended",
                "code": code,
                "events": _outside(events),
                "files": str(hash(tuple(changes))) if changes else "",
            }
        )


def _dirty(events: list[list[str]]) -> list[str]:
    return [detail for kind, detail in events if kind == "dirty"]


def _outside(events: list[list[str]]) -> list[list[str]]:
    return [event for event in events if event[0] != "dirty"]


def main() -> None:
    enter_project()
    warm_up(guard().control)
    channel = Channel()
    null = os.open(os.devnull, os.O_WRONLY)
    for output in (1, 2):
        os.dup2(null, output)
    # The project may be one of pytest's own dependencies, so the stream starts before that import.
    stream = Stream(channel, channel.request())
    from .stream_hooks import StreamHooks

    hooks = StreamHooks(stream)
    code = run_pytest(stream.start["arguments"], [hooks.conditions, hooks])
    if stream.trial:
        stream.trial.after_pytest(code, hooks.observer)
    sys.exit(code)
