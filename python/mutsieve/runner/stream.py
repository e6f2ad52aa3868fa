"""Goes through the suite with no mutant, and forks a trial wherever mutsieve stops it.

A trial so starts from the very state that the project's own run would have there. The stops are
just before a source file is first opened, before collection, before a test, and after a test's
shared fixtures have been set up.
"""

import gc
import os
import sys
from os import getpid
from signal import ITIMER_REAL, setitimer

from ..bootstrap import guard
from ..channel import Channel, Message
from ..control import Records
from ..databases import postgres
from ..drivers.events import Driver, Failure
from ..isolation import audit
from ..isolation.checkpoint import Checkpoint, Folders
from ..isolation.descriptors import Descriptors
from ..isolation.fork import Fork
from ..isolation.processes import adopt_orphans, has_children
from ..tracing.files import ProjectFiles, module_files, path_argument
from .observer import ObservedRun
from .run import Run
from .swap import CannotSwapError, LiveFunctions, Swap
from .timer import Timer
from .trial import Trial


class Stream(Run):
    """`judge/execute/protocol.ts` describes the requests."""

    def __init__(self, request: Message, channel: Channel, timer: Timer) -> None:
        super().__init__(request, channel, timer)
        null = os.open(os.devnull, os.O_WRONLY)
        for output in (1, 2):
            os.dup2(null, output)
        self._control = guard().control
        self._files = ProjectFiles(self._control)
        self._functions = LiveFunctions(self._control.copy)
        self._descriptors = Descriptors()
        self._events = Records(self._control.events_path)
        self._checkpoint: Checkpoint | None = None
        self._opened = set(map(self._files.source, module_files().values()))
        self._goal: Message = request["goal"]
        self._position, self._set_ups = -1, 0
        self._is_leaving = False
        self._direct = _direct_tests(request)
        audit.listen(["open"], self._before_open)

    def _before_open(self, arguments: audit.Arguments) -> None:
        source = self._files.source(arguments[0])
        if source is None:
            return
        if self.current is self and source in self._goal.get("files", ()):
            self._stop(source)
        self._opened.add(source)
        # Python may have checked the bytecode's date before the fork, when there was no patch.
        is_bytecode = "__pycache__" in (path_argument(arguments[0]) or "")
        if is_bytecode and source in self.current.request.get("files", ()):
            raise FileNotFoundError(arguments[0])

    def before_collection(self) -> None:
        if self._goal.get("collection"):
            self._stop()

    def collected(self, driver: Driver) -> None:
        super().collected(driver)
        if self.request.get("isEarly"):
            # This stream was started beside the baseline, and learns only now what that has shown.
            self.timer.pause()
            self.send("ready")
            self.request = self.channel.receive() or os._exit(0)
            self._direct = _direct_tests(self.request)
            self.timer.apply(self.request.get("limits"))
        if not driver.prepare_forks(self.request.get("order")):
            self.send("mismatch")
            os._exit(0)

    def before_test(self, position: int) -> None:
        self._position, self._set_ups = position, 0
        super().before_test(position)
        self._stop_at_goal()

    def after_shared_set_up(self) -> None:
        self._set_ups += 1
        self._stop_at_goal()

    def _stop_at_goal(self) -> None:
        goal = self._goal["test"], self._goal.get("setUps", 0)
        if (self._position, self._set_ups) >= goal and not (self._is_leaving or self.has_failed):
            self._stop()

    def failed(self, failure: Failure) -> None:
        super().failed(failure)
        if self.driver:
            self.driver.stop()

    def _stop(self, file: str | None = None) -> None:
        """Serves forks. It returns when mutsieve wants the stream to go on, and in each fork."""
        if not self.is_own_process:
            return
        self.timer.pause()
        alarm = setitimer(ITIMER_REAL, 0)  # A test's own time limit must not run out meanwhile.
        with audit.Unheard():
            request, swaps = self._serve(file)
            for swap in swaps:
                swap.apply()
        setitimer(ITIMER_REAL, *alarm)
        if "goal" in request:
            self._go_on(request)
        elif request["type"] == "fork":
            self._hand_over(request)
        elif self.driver and request.get("isOrderly"):
            self._is_leaving = True
            self.timer.outside_tests()
            self.driver.stop()
        else:
            os._exit(0)

    def _serve(self, file: str | None) -> tuple[Message, list[Swap]]:
        """Returns the request that this process has to carry out."""
        checkpoint = self._settle(file)
        while (request := self.channel.receive() or {"type": "leave"})["type"] == "fork":
            try:
                swaps = self._swaps_for(request)
                if not postgres.begin_fork():
                    raise CannotSwapError("a database session has uncommitted changes")
            except CannotSwapError as error:
                self.send("result", refused=str(error))
                self._clean_up(0, checkpoint, request)
                continue
            fork = Fork()
            if fork.is_child:
                return request, swaps
            code = fork.wait()
            postgres.end_fork()
            self._clean_up(code, checkpoint, request)
        return request, []

    def _swaps_for(self, request: Message) -> list[Swap]:
        """Compiled in the stream, a mutant costs its fork no copying of pages."""
        if "swaps" not in request and not self._opened.isdisjoint(request.get("files", ())):
            raise CannotSwapError("its file has been opened already")
        # A function that is not imported yet will come from the patched file.
        return [Swap(self._functions, each) for each in request.get("swaps", ())]

    def _go_on(self, request: Message) -> None:
        """A fork that goes on is a branch: when it ends, the stream is back at this stop."""
        if request["type"] == "fork" and self._checkpoint:
            self.pid = getpid()
            adopt_orphans()
            with audit.Unheard():
                self._checkpoint.branch()
        self._goal = request["goal"]
        self.timer.apply(request.get("limits"))
        if self._position >= 0:
            super().before_test(self._position)

    def _hand_over(self, request: Message) -> None:
        if request.get("observe"):
            self.current = ObservedRun(request, self.channel, self.timer)
            return
        trial = self.current = Trial(request, self.channel, self.timer, self._direct)
        if self.driver:
            trial.collected(self.driver)
            trial.before_test(self._position)

    def _settle(self, file: str | None) -> Checkpoint:
        """Notes all that a fork can disturb, and tells mutsieve that forks can begin."""
        events = self._events.take()
        written = [*self._descriptors.writable, *_dirty(events)]
        guard().report_again()
        self._descriptors.survey()
        if self._checkpoint is None:
            adopt_orphans()
            self._checkpoint = Checkpoint(Folders.of(self._control))
        else:
            self._checkpoint.take([*written, *self._descriptors.writable])
        self._functions.add_new()
        gc.freeze()  # The collector never visits frozen objects, so no fork copies their pages.
        self.send(
            "stopped",
            test=self._position,
            setUps=self._set_ups,
            file=file,
            hasOpenedSource=any(self._opened),
            hasThreads=len(sys._current_frames()) > 1,
            hasResources=self._descriptors.has_connections or has_children(),
            events=_others(events),
        )
        return self._checkpoint

    def _clean_up(self, code: int, checkpoint: Checkpoint, request: Message) -> None:
        events = self._events.take_and_erase()
        self._descriptors.rewind()
        patched = {os.path.join(self._control.copy, path) for path in request.get("files", ())}
        checkpoint.restore([*_dirty(events), *self._descriptors.writable], patched)
        self.send("ended", code=code, events=_others(events))


def _direct_tests(request: Message) -> frozenset[str]:
    return frozenset(request.get("direct", ())).difference(request.get("skip", ()))


def _dirty(events: list[list[str]]) -> list[str]:
    return [detail for kind, detail in events if kind == "dirty"]


def _others(events: list[list[str]]) -> list[list[str]]:
    return [event for event in events if event[0] != "dirty"]
