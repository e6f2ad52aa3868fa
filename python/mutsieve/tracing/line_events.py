"""The two ways in which Python tells of the calls and the lines that it runs."""

import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Protocol

_TOOL = 4  # One of the ids that no kind of tool has claimed.
#: Python has it from 3.12 on.
_monitoring: Any = vars(sys).get("monitoring")

AddLine = Callable[[int], None]
TraceFunction = Callable[[FrameType, str, Any], Any]


class CodeListener(Protocol):
    #: The files of whose code it wants to hear no more.
    other_files: set[object]

    def enter(self, frame: FrameType) -> AddLine | bool:
        """Notes a call. Returns where its lines go, or else whether to tell of it again."""


def is_traced() -> bool:
    return sys.gettrace() is not None or bool(_monitoring and _monitoring.get_tool(_TOOL))


def _line_tracer(add: AddLine) -> TraceFunction:
    def on_line(frame: FrameType, event: str, _argument: Any) -> None:
        if event == "line":
            add(frame.f_lineno)

    return on_line


class TracedEvents:
    """`sys.settrace`. It is called for every call and every line, so each step here counts."""

    def __init__(self, listener: CodeListener) -> None:
        # Each entry holds its code, so that the address stays its own.
        known: dict[int, tuple[TraceFunction | None, CodeType]] = {}
        others = listener.other_files

        def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
            # Reading `f_code` raises an audit event, which is too slow for each of pytest's calls.
            if frame.f_globals.get("__file__") in others:
                return None
            code = frame.f_code
            if not (entry := known.get(id(code))):
                add = listener.enter(frame)
                entry = known[id(code)] = _line_tracer(add) if callable(add) else None, code
            return entry[0]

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
    """`sys.monitoring`. Each line is reported once, and then runs at full speed until a restart."""

    def __init__(self, listener: CodeListener) -> None:
        self._listener = listener
        #: By address, the code that has reported since the last restart.
        self._spent: dict[int, CodeType] = {}
        self._line = _monitoring.events.LINE
        _monitoring.use_tool_id(_TOOL, "mutsieve")
        _monitoring.register_callback(_TOOL, _monitoring.events.PY_START, self._on_call)
        _monitoring.register_callback(_TOOL, self._line, self._on_line)
        _monitoring.set_events(_TOOL, _monitoring.events.PY_START)

    def _on_call(self, code: CodeType, _offset: int) -> object:
        if self._listener.enter(sys._getframe(1)):
            _monitoring.set_local_events(_TOOL, code, self._line)
        return _monitoring.DISABLE

    def _on_line(self, code: CodeType, line: int) -> object:
        self._spent[id(code)] = code
        if callable(add := self._listener.enter(sys._getframe(1))):
            add(line)
        return _monitoring.DISABLE

    def start(self) -> None:
        """It has not paused."""

    def stop(self) -> bool:
        return bool(_monitoring.get_events(_TOOL))

    def restart(self) -> None:
        # `restart_events` would also wake all of pytest's and the libraries' code, for each test.
        while self._spent:
            code = self._spent.popitem()[1]
            _monitoring.set_local_events(_TOOL, code, 0)
            _monitoring.set_local_events(_TOOL, code, self._line)

    def close(self) -> None:
        _monitoring.set_events(_TOOL, 0)
        _monitoring.register_callback(_TOOL, self._line, None)


def line_events(listener: CodeListener) -> TracedEvents | MonitoredEvents:
    is_free = _monitoring and _monitoring.get_tool(_TOOL) is None
    return MonitoredEvents(listener) if is_free else TracedEvents(listener)
