"""The two ways in which Python tells of the calls and the lines that it runs."""

import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Protocol

from .monitoring import TOOL, monitor_calls, monitoring

AddLine = Callable[[int], None]
TraceFunction = Callable[[FrameType, str, Any], Any]


class Listener(Protocol):
    #: The files of whose code it wants to hear no more.
    other_files: set[object]

    def enter(self, frame: FrameType) -> AddLine | None:
        """Takes note of a call, and says where its lines go. It holds on to such code."""


def is_traced() -> bool:
    return sys.gettrace() is not None or bool(monitoring and monitoring.get_tool(TOOL))


def _line_tracer(add: AddLine) -> TraceFunction:
    def on_line(frame: FrameType, event: str, _argument: Any) -> None:
        if event == "line":
            add(frame.f_lineno)

    return on_line


class TracedEvents:
    """`sys.settrace`. It is called for every call and every line, so each step here counts."""

    def __init__(self, listener: Listener) -> None:
        known: dict[int, TraceFunction] = {}
        others = listener.other_files

        def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
            # Reading `f_code` raises an audit event, which is too slow for each of pytest's calls.
            if frame.f_globals.get("__file__") in others:
                return None
            address = id(frame.f_code)
            if on_line := known.get(address):
                return on_line
            if add := listener.enter(frame):
                on_line = known[address] = _line_tracer(add)
            return on_line

        self._known = known
        self._on_call = on_call
        threading.settrace(on_call)

    def start(self) -> None:
        sys.settrace(self._on_call)

    def stop(self) -> bool:
        """False if a debugger, a coverage tool or a RecursionError had displaced the tracer."""
        was_tracing = sys.gettrace() is self._on_call
        sys.settrace(None)
        return was_tracing

    def restart(self) -> None:
        """Tells the listener of all code anew, also of the functions that are running."""
        self._known.clear()
        frame = sys._getframe(1) if sys.gettrace() is self._on_call else None
        while frame:
            if frame.f_trace:
                frame.f_trace = self._on_call(frame, "call", None)
            frame = frame.f_back

    def close(self) -> None:
        """It has stopped already."""


class MonitoredEvents:
    """`sys.monitoring`. Each call and each line is reported once, and then runs at full speed."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.is_ours = monitor_calls(self._on_call)
        if self.is_ours:
            monitoring.register_callback(TOOL, monitoring.events.LINE, self._on_line)

    def _on_call(self, code: CodeType, _offset: int) -> object:
        if self._listener.enter(sys._getframe(1)):
            monitoring.set_local_events(TOOL, code, monitoring.events.LINE)
        return monitoring.DISABLE

    def _on_line(self, _code: CodeType, line: int) -> object:
        if add := self._listener.enter(sys._getframe(1)):
            add(line)
        return monitoring.DISABLE

    def start(self) -> None:
        """It has not paused."""

    def stop(self) -> bool:
        return bool(monitoring.get_events(TOOL))

    def restart(self) -> None:
        monitoring.restart_events()

    def close(self) -> None:
        monitoring.set_events(TOOL, 0)
        monitoring.register_callback(TOOL, monitoring.events.LINE, None)
