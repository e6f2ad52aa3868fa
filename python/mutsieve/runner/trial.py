"""One trial, in its fork: it puts the mutant in, traces the run, and says how it ended."""

import os
import signal
from typing import TYPE_CHECKING, NoReturn

from ..channel import Message
from ..isolation import audit
from ..tracing.calls import CallTracer
from ..tracing.inputs import path_argument
from .swap import Swap

if TYPE_CHECKING:
    from .observer import Observer
    from .stream import Stream


class Trial:
    """`judge/protocol.ts` describes the request."""

    def __init__(self, stream: "Stream", request: Message, first_test: int | None) -> None:
        self.request = request
        #: Where the fork was made, if that was before a test.
        self.first_test = first_test
        #: The position of the last test to run. With none, pytest runs to its own end.
        self.until: int | None = request.get("until")
        self.shares_resources: bool = request.get("sharesResources", False)
        self.pid = os.getpid()
        self.has_reported = False
        self.has_opened_a_source = False
        self._stream = stream
        self.tracer: CallTracer | None = None
        self._result: Message = {"type": "result"}

    def begin(self, swap: Swap | None) -> None:
        self._stream.timer.apply(self.request.get("limits"))
        self._stream.on_fork()
        if swap:
            with audit.Unheard():
                swap.apply()
        if self.request.get("trace"):
            signal.signal(signal.SIGPROF, self._run_out_of_time)
            self.tracer = CallTracer(self._stream.files)

    def before_open(self, source: str, argument: object) -> None:
        """Python may have checked the bytecode's date before the fork, when there was no patch."""
        self.has_opened_a_source = True
        if source in self.request["files"] and "__pycache__" in (path_argument(argument) or ""):
            raise FileNotFoundError(argument)

    def add_to_result(self, **fields: object) -> None:
        self._result.update(fields)

    def stop_tracing(self) -> CallTracer | None:
        tracer, self.tracer = self.tracer, None
        if tracer:
            self._result["trace"] = tracer.stop()
        return tracer if self._result.get("trace") else None

    def report(self, **fields: object) -> None:
        self.stop_tracing()
        if os.getpid() == self.pid and not self.has_reported:
            self.has_reported = True
            self._stream.channel.send({**self._result, **fields})

    def end(self, code: int, **fields: object) -> NoReturn:
        """Leaves at once: what pytest has set up belongs to the stream."""
        self.report(**fields)
        os._exit(code)

    def _run_out_of_time(self, number: int, _frame: object) -> None:
        self.report()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def after_pytest(self, code: int, observer: "Observer | None") -> None:
        """A run that has passed goes on to the interpreter's own exit, which can still fail."""
        if observer:
            observer.finish()
        if (code != 0 or observer) and not self.shares_resources:
            self.end(code)
        self.report()
