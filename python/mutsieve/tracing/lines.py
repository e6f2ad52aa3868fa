"""Records the lines of the project that a process runs, and whatever else of it is used."""

import os
import sys
from types import CodeType, FrameType, FunctionType

from ..control import Control, append_record
from ..isolation import audit
from .inputs import ProjectFiles, calling_package, watch_inputs
from .line_events import AddLine, MonitoredEvents, TracedEvents
from .monitoring import monitoring

#: The kind of use, the file or variable that was used, and its line (0 for none).
Use = tuple[str, str, int]

_CO_OPTIMIZED = 1  # Set on functions; not on module and class bodies.


def _importer(frame: FrameType) -> str:
    """The file whose code had a module loaded."""
    caller = frame.f_back
    while caller and caller.f_code.co_filename.startswith("<frozen importlib"):
        caller = caller.f_back
    return caller.f_code.co_filename if caller else "<none>"


class LineTracer:
    """Gathers uses. A child process writes each new one to the trace file."""

    def __init__(self, control: Control, is_child: bool) -> None:
        #: The sources, in the order in which they were first opened.
        self.opened: dict[str, None] = {}
        #: By address, the project's functions that were called.
        self.codes: dict[int, CodeType] = {}
        #: The files of the other code that was called.
        self.other_files: set[object] = set()
        self.files = ProjectFiles(control)
        self._uses: set[Use] = set()
        self._lines: dict[str, set[int]] = {}
        self._trace_path = control.trace_path
        self._is_child = is_child
        self._spawns = 0
        watch_inputs(self.files, lambda kind, name: self._add((kind, name, 0)))
        audit.listen(["open"], self._note_source)
        audit.listen(["object.__getattr__"], self._note_inspection)
        audit.listen(audit.SPAWN_EVENTS, self._note_spawn)
        os.register_at_fork(after_in_child=self._become_child)
        monitored = MonitoredEvents(self) if monitoring else None
        self.events = monitored if monitored and monitored.is_ours else TracedEvents(self)

    def take(self) -> set[Use]:
        """What was used since the last call."""
        uses, self._uses = self._uses, set()
        for name, lines in [each for each in list(self._lines.items()) if each[1]]:
            taken = lines.copy()  # Another thread may be adding to it.
            lines -= taken
            uses.update([("line", name, line) for line in taken])
        self.events.restart()
        return uses

    def forget_calls(self) -> None:
        self.codes.clear()
        self.other_files.clear()
        self.events.restart()

    def _become_child(self) -> None:
        self._is_child = True
        self.take()

    def _add(self, use: Use) -> None:
        if use not in self._uses:
            self._uses.add(use)
            if self._is_child:
                append_record(self._trace_path, os.getpid(), *use)

    def enter(self, frame: FrameType) -> AddLine | None:
        code, files = frame.f_code, self.files
        name = files.name(code.co_filename)
        if not name:
            home = frame.f_globals.get("__file__")
            if type(home) is str and files.name(home) is None:
                self.other_files.add(home)
            return None
        self.codes[id(code)] = code
        if not code.co_flags & _CO_OPTIMIZED:
            if code.co_name == "<module>":
                self._add(("imported" if files.name(_importer(frame)) else "loaded", name, 0))
            return None
        if self._is_child:
            return lambda line: self._add(("line", name, line))
        return self._lines.setdefault(name, set()).add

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
    LineTracer(control, is_child=True).events.start()
