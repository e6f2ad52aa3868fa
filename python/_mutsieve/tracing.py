"""Records what project code a process uses: lines run, functions inspected and files read."""

import os
import sys
import threading
from collections.abc import Callable
from types import FrameType, FunctionType
from typing import Any

from _mutsieve.control import append_line, is_within
from _mutsieve.isolation.guard import Arguments, Guard

# What was used, the project file it belongs to, and its line (0 for a whole file).
Use = tuple[str, str, int]
TraceFunction = Callable[[FrameType, str, Any], Any]

_CO_OPTIMIZED = 1  # Set on functions; not on module and class bodies.
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_CALLER_OF_LISTENER = 2
_LISTING_MODULES = ("pathlib", "glob", "os", "shutil")
_ROUTINE_LISTERS = ("importlib", "_pytest", "pkg_resources", "hypothesis")


class Tracer:
    """Adds each use to `uses`. In a child process it also writes each new one to the trace file."""

    def __init__(self, guard: Guard, is_child: bool) -> None:
        self.uses: set[Use] = set()
        self._control = guard.control
        self._is_child = is_child
        self._inspecting = False
        self._project_files: dict[str, str | None] = {}
        self._on_call = self._call_tracer("line")
        guard.listen("open", self._opened)
        guard.listen("os.listdir", self._listed)
        guard.listen("os.scandir", self._listed)
        guard.listen("object.__getattr__", self._inspected)
        os.register_at_fork(after_in_child=self._become_child)
        self._watch_environment()

    def start(self) -> None:
        threading.settrace(self._call_tracer("thread"))
        sys.settrace(self._on_call)

    def is_intact(self) -> bool:
        """A debugger, a coverage tool or a RecursionError can displace the trace function."""
        return sys.gettrace() is self._on_call

    def project_file(self, path: str) -> str | None:
        """The path within the project of a file in the copy."""
        if path not in self._project_files:
            real = os.path.realpath(path)
            homes = (self._control.copy, self._control.settings["base"])
            home = next((home for home in homes if is_within(real, home)), None)
            name = None if home is None or path.startswith("<") else real[len(home) + 1 :]
            if not os.path.isabs(path):
                return name
            self._project_files[path] = name
        return self._project_files[path]

    def _become_child(self) -> None:
        self._is_child = True
        self.uses = set()

    def _add(self, use: Use) -> None:
        if use not in self.uses:
            self.uses.add(use)
            if self._is_child:
                append_line(self._control.trace_path, os.getpid(), *use)

    def _call_tracer(self, kind: str) -> TraceFunction:
        sources = frozenset(self._control.settings["sources"])
        line_tracers: dict[str, TraceFunction | None] = {}

        foreign: set[object] = set()

        def on_call(frame: FrameType, _event: str, _argument: Any) -> TraceFunction | None:
            # Reading `f_code` raises an audit event, which is too slow for each of pytest's calls.
            home = frame.f_globals.get("__file__")
            if home in foreign:
                return None
            if type(home) is str and self.project_file(home) is None:
                foreign.add(home)
            code = frame.f_code
            try:
                tracer = line_tracers[code.co_filename]
            except KeyError:
                name = self.project_file(code.co_filename)
                tracer = self._line_tracer(kind, name) if name and name in sources else None
                line_tracers[code.co_filename] = tracer
            return tracer if tracer and code.co_flags & _CO_OPTIMIZED else None

        return on_call

    def _line_tracer(self, kind: str, name: str) -> TraceFunction:
        def on_line(frame: FrameType, event: str, _argument: Any) -> TraceFunction:
            if event == "line" and (use := (kind, name, frame.f_lineno)) not in self.uses:
                self._add(use)
            return on_line

        return on_line

    def _used_file(self, kind: str, path: object) -> None:
        if isinstance(path, (str, bytes, os.PathLike)):
            text = os.fsdecode(path)
            name = None if "\0" in text else self.project_file(text)
            if name is not None and "__pycache__" not in name:
                self._add((kind, name, 0))

    def _opened(self, arguments: Arguments) -> None:
        if not _caller().startswith("<frozen importlib"):
            self._used_file("read", arguments[0])

    def _listed(self, arguments: Arguments) -> None:
        caller = _caller(past=_LISTING_MODULES)
        if not any(lister in caller for lister in _ROUTINE_LISTERS):
            self._used_file("list", arguments[0] or ".")

    def _inspected(self, arguments: Arguments) -> None:
        function, attribute = arguments
        if type(function) is not FunctionType or self._inspecting:
            return
        self._inspecting = True
        try:
            code = function.__code__
            name, caller = self.project_file(code.co_filename), _caller()
            if name is None or "_pytest" in caller:
                return
            by_library = caller.startswith(_STANDARD_LIBRARY) and "site-packages" not in caller
            kind = (
                "signature" if attribute != "__code__" else "inspect" if by_library else "bytecode"
            )
            self._add((kind, name, code.co_firstlineno))
        finally:
            self._inspecting = False

    def _watch_environment(self) -> None:
        """Notes the variables that project code asks for by name: they can change a verdict."""
        environment: Any = type(os.environ)
        get_item = environment.__getitem__

        def watched(variables: Any, key: Any) -> Any:
            frame: FrameType | None = sys._getframe(1)
            while frame and frame.f_code.co_name in ("get", "getenv", "__contains__"):
                if self.project_file(frame.f_code.co_filename) is not None:
                    break
                frame = frame.f_back
            if frame and self.project_file(frame.f_code.co_filename) is not None:
                self._add(("variable", os.fsdecode(key), 0))
            return get_item(variables, key)

        environment.__getitem__ = watched


def _caller(past: tuple[str, ...] = ()) -> str:
    """The file whose code raised the audit event being handled, looking past some modules."""
    frame = sys._getframe(_CALLER_OF_LISTENER).f_back
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in past:
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


def trace_child(guard: Guard) -> None:
    """Traces a process that a traced test started."""
    append_line(guard.control.trace_path, os.getpid(), "start", "", 0)
    Tracer(guard, is_child=True).start()
