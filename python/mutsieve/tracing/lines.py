"""Records the code of the project that a process runs, reads or inspects."""

import linecache
import os
import sys
from collections.abc import Iterable
from os import getpid
from types import FrameType, FunctionType

from ..control import Appender, Control, Records
from ..isolation import audit
from .files import ProjectFiles, path_argument
from .inputs import calling_packages, is_import, is_routine_read
from .line_events import AddLine, line_events

#: The kind of use, the file that was used, and its line (0 for none).
Use = tuple[str, str, int]

_CO_OPTIMIZED = 1  # Set on functions; not on module and class bodies.


def _importer(frame: FrameType) -> str:
    """The file whose code had a module loaded."""
    caller = frame.f_back
    while caller and caller.f_code.co_filename.startswith("<frozen importlib"):
        caller = caller.f_back
    return caller.f_code.co_filename if caller else "<none>"


class LineTracer:
    """Gathers uses. A child process writes each new one to the trace file.

    Outside the `traced` files, a function's first line stands for all its lines.
    """

    def __init__(self, control: Control, traced: Iterable[str], is_child: bool) -> None:
        #: The sources, in the order in which they were first opened.
        self.opened: dict[str, None] = {}
        #: The files of the other code that was called.
        self.other_files: set[object] = set()
        self.files = ProjectFiles(control)
        self._uses: set[Use] = set()
        self._lines: dict[str, set[int]] = {}
        self._trace = Appender(control.trace_path)
        self._is_child = is_child
        self._spawns = 0
        self._traced = frozenset(traced)
        audit.listen(["open"], self._note_source)
        audit.listen(["object.__getattr__"], self._note_inspection)
        audit.listen(audit.SPAWN_EVENTS, self._note_spawn)
        os.register_at_fork(after_in_child=self._become_child)
        self.events = line_events(self)

    def take(self) -> set[Use]:
        """What was used since the last call."""
        uses, self._uses = self._uses, set()
        for name, lines in [each for each in list(self._lines.items()) if each[1]]:
            taken = lines.copy()  # Another thread may be adding to it.
            lines -= taken
            uses.update([("line", name, line) for line in taken])
        self.events.restart()
        return uses

    def _become_child(self) -> None:
        self._is_child = True
        self.take()

    def _add(self, use: Use) -> None:
        if use not in self._uses:
            self._uses.add(use)
            if self._is_child:
                self._trace.append(getpid(), *use)

    def enter(self, frame: FrameType) -> AddLine | bool:
        code, files = frame.f_code, self.files
        name = files.name(code.co_filename)
        if not name:
            home = frame.f_globals.get("__file__")
            if type(home) is str and files.name(home) is None:
                self.other_files.add(home)
            return False
        if not code.co_flags & _CO_OPTIMIZED:
            if code.co_name == "<module>":
                self._add(("imported" if files.name(_importer(frame)) else "loaded", name, 0))
            return False
        if name not in self._traced:
            self._add(("line", name, code.co_firstlineno))
            return True
        if self._is_child:
            return lambda line: self._add(("line", name, line))
        return self._lines.setdefault(name, set()).add

    def _note_source(self, arguments: audit.Arguments) -> None:
        if name := self.files.source(arguments[0]):
            self.opened[name] = None
            path = path_argument(arguments[0]) or ""
            if not ("__pycache__" in path or is_import(path) or is_routine_read()):
                self._add(("read", name, 0))

    def _note_spawn(self, arguments: audit.Arguments) -> None:
        # `subprocess` may go on to call `os.posix_spawn`, which is no second program.
        is_repeat = len(arguments) == 3 and next(calling_packages(), "") == "subprocess"
        if not is_repeat:
            self._spawns += 1
            self._add(("spawn", str(getpid()), self._spawns))

    def _note_inspection(self, arguments: audit.Arguments) -> None:
        """A function's defaults and bytecode can be used without its being called."""
        function, attribute = arguments
        if type(function) is not FunctionType:
            return
        with audit.Unheard():
            code = function.__code__
            name = self.files.name(code.co_filename)
            if name not in self.files.sources:
                return
        if (caller := next(calling_packages(), "")) == "_pytest":
            return
        # `inspect.getsource` then has to open the file, even if a warning has read it before.
        linecache.cache.pop(code.co_filename, None)
        is_routine = caller in sys.stdlib_module_names
        kind = "signature" if attribute != "__code__" else "inspect" if is_routine else "bytecode"
        self._add((kind, name or "", code.co_firstlineno))


def trace_child(control: Control) -> None:
    """Traces a process that a traced test has started."""
    traced = Records(control.trace_path).first()
    Appender(control.trace_path).append(getpid(), "start", "", 0)
    LineTracer(control, traced, is_child=True).events.start()
