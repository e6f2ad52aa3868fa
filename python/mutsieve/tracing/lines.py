"""Records the lines of the project that a process runs, and whatever else of it is used."""

import os
import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType
from typing import Any

from ..control import Control, append_record
from ..isolation import audit
from .inputs import ProjectFiles, calling_package, watch_inputs

#: The kind of use, the file or variable that was used, and its line (0 for none).
Use = tuple[str, str, int]
TraceFunction = Callable[[FrameType, str, Any], Any]

_CO_OPTIMIZED = 1  # Set on functions; not on module and class bodies.


def _importer(frame: FrameType) -> str:
    """The file whose code had a module loaded."""
    caller = frame.f_back
    while caller and caller.f_code.co_filename.startswith("<frozen importlib"):
        caller = caller.f_back
    return caller.f_code.co_filename if caller else "<none>"


class LineTracer:
    """Adds each use to `uses`. A child process also writes each new one to the trace file."""

    def __init__(self, control: Control, is_child: bool) -> None:
        self.uses: set[Use] = set()
        #: The sources, in the order in which they were first opened.
        self.opened: dict[str, None] = {}
        #: By address, the project's functions that were called.
        self.codes: dict[int, CodeType] = {}
        #: The files of the other code that was called.
        self.other_files: set[object] = set()
        self.files = ProjectFiles(control)
        self._trace_path = control.trace_path
        self._is_child = is_child
        self._spawns = 0
        self._line_tracers: dict[str, TraceFunction] = {}
        self._on_call = self._call_tracer()
        watch_inputs(self.files, lambda kind, name: self._add((kind, name, 0)))
        audit.listen(["open"], self._note_source)
        audit.listen(["object.__getattr__"], self._note_inspection)
        audit.listen(audit.SPAWN_EVENTS, self._note_spawn)
        os.register_at_fork(after_in_child=self._become_child)
        threading.settrace(self._on_call)

    def start(self) -> None:
        sys.settrace(self._on_call)

    def stop(self) -> bool:
        """False if a debugger, a coverage tool or a RecursionError had displaced the tracer."""
        was_tracing = sys.gettrace() is self._on_call
        sys.settrace(None)
        return was_tracing

    def _become_child(self) -> None:
        self._is_child = True
        self.uses = set()

    def _add(self, use: Use) -> None:
        if use not in self.uses:
            self.uses.add(use)
            if self._is_child:
                append_record(self._trace_path, os.getpid(), *use)

    def _call_tracer(self) -> TraceFunction:
        files, codes, others = self.files, self.codes, self.other_files

        def on_call(frame: FrameType, _event: str, _argument: Any) -> TraceFunction | None:
            # Reading `f_code` raises an audit event, which is too slow for each of pytest's calls.
            home = frame.f_globals.get("__file__")
            if home in others:
                return None
            if type(home) is str and files.name(home) is None:
                others.add(home)
            code = frame.f_code
            name = files.name(code.co_filename)
            if not name:
                return None
            codes[id(code)] = code
            if code.co_flags & _CO_OPTIMIZED:
                return self._line_tracers.get(name) or self._line_tracer(name)
            if code.co_name == "<module>":
                self._add(("imported" if files.name(_importer(frame)) else "loaded", name, 0))
            return None

        return on_call

    def _line_tracer(self, name: str) -> TraceFunction:
        def on_line(frame: FrameType, event: str, _argument: Any) -> TraceFunction:
            if event == "line" and (use := ("line", name, frame.f_lineno)) not in self.uses:
                self._add(use)
            return on_line

        self._line_tracers[name] = on_line
        return on_line

    def _note_source(self, arguments: audit.Arguments) -> None:
        if name := self.files.source(arguments[0]):
            self.opened[name] = None

    def _note_spawn(self, arguments: audit.Arguments) -> None:
        # `subprocess` may go on to call `os.posix_spawn`, which is no second program.
        is_repeat = len(arguments) == 3 and calling_package() == "subprocess"
        if not is_repeat:
            self._spawns += 1
            self._add(("spawn", str(os.getpid()), self._spawns))

    def _note_inspection(self, arguments: audit.Arguments) -> None:
        """A function's defaults and bytecode can be used without its being called."""
        function, attribute = arguments
        if type(function) is not FunctionType:
            return
        with audit.Unheard():
            code = function.__code__
            name = self.files.name(code.co_filename)
            if name not in self.files.sources or (caller := calling_package()) == "_pytest":
                return
        is_routine = caller in sys.stdlib_module_names
        kind = "signature" if attribute != "__code__" else "inspect" if is_routine else "bytecode"
        self._add((kind, name or "", code.co_firstlineno))


def trace_child(control: Control) -> None:
    """Traces a process that a traced test has started."""
    append_record(control.trace_path, os.getpid(), "start", "", 0)
    LineTracer(control, is_child=True).start()
