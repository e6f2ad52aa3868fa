"""Records the functions that a mutant's own run calls, and what it reads, at little cost."""

import sys
import threading
from _thread import get_ident
from collections.abc import Iterator
from cProfile import Profile
from types import CodeType, ModuleType

from ..channel import Message
from ..isolation import audit
from .inputs import ProjectFiles, watch_inputs
from .monitoring import monitor_calls, monitoring

_ANY_LINE = -1


class _Monitor:
    """From Python 3.12 on, each function reports its first call and no other."""

    def __init__(self) -> None:
        self._codes: list[CodeType] = []
        self._is_ours = monitor_calls(self._note)

    def _note(self, code: CodeType, _offset: int) -> object:
        self._codes.append(code)
        return monitoring.DISABLE

    def pause(self) -> None:
        """It costs nothing to go on."""

    def resume(self) -> None:
        """It has not paused."""

    #: It costs too little to be worth putting off, or giving up.
    on_entry = None
    has_given_up = False

    def give_up(self) -> None:
        """It goes on."""

    def restart(self) -> None:
        self._codes = []
        monitoring.restart_events()

    def stop(self) -> list[CodeType] | None:
        return list(self._codes) if self._is_ours else None


class _Profile(Profile):
    def __call__(self, *_event: object) -> None:
        """A test has put back what `sys.getprofile` gave it. The trace now has a gap."""
        sys.setprofile(None)


class _Profiler:
    """Before Python 3.12, the profiler is the one way to see calls without running Python."""

    def __init__(self) -> None:
        self._profiles: list[Profile] = []
        self._is_intact = self._is_running = True
        self.has_given_up = False
        self._thread = get_ident()
        threading.setprofile(self._profile_this_thread)
        self._profile_this_thread()

    def _profile_this_thread(self, *_event: object) -> None:
        self._profiles.append(_Profile(subcalls=False, builtins=False))
        self._profiles[-1].enable()

    def pause(self) -> None:
        if self._is_running:
            current: object = sys.getprofile()
            self._is_intact &= current is self._profiles[0]
            self._is_running = False
            self._profiles[0].disable()

    def resume(self) -> None:
        if not self.has_given_up:
            self._is_running = True
            self._profiles[0].enable()

    def give_up(self) -> None:
        self.pause()
        self.has_given_up = True

    def on_entry(self) -> None:
        if not self._is_running:
            self._is_intact &= get_ident() == self._thread
            self.resume()

    def restart(self) -> None:
        self.pause()
        del self._profiles[1:]
        self._profiles[0].clear()

    def stop(self) -> list[CodeType] | None:
        self.pause()
        codes = [entry.code for profile in self._profiles for entry in profile.getstats()]
        return [code for code in codes if isinstance(code, CodeType)] if self._is_intact else None


class CallTracer:
    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self._inputs: set[tuple[str, str]] = set()
        self._has_children = False
        #: Once it has stopped: all the code that was called, the project's or not.
        self.codes: list[CodeType] = []
        watch_inputs(files, lambda kind, name: self._inputs.add((kind, name)))
        audit.listen([*audit.SPAWN_EVENTS, "os.fork", "os.forkpty"], self._note_child)
        self._calls = _Monitor() if monitoring else _Profiler()
        #: For pytest's own work between the phases of a test, which tracing would slow down.
        self.pause, self.resume = self._calls.pause, self._calls.resume
        #: Resumes as a mutant is entered. Until then, a test runs as it did in the baseline.
        self.on_entry = self._calls.on_entry
        #: Lets a long run go at full speed. Every loaded function then counts as called.
        self.give_up = self._calls.give_up

    def _note_child(self, _arguments: audit.Arguments) -> None:
        self._has_children = True

    def restart(self) -> None:
        """Forgets what has been used. It is then paused."""
        self._inputs.clear()
        self._calls.restart()

    def _loaded_files(self) -> Iterator[str]:
        modules = (each for each in list(sys.modules.values()) if isinstance(each, ModuleType))
        paths = (ModuleType.__getattribute__(each, "__dict__").get("__file__") for each in modules)
        return filter(None, (self._files.name(path) for path in paths if isinstance(path, str)))

    def stop(self) -> Message | None:
        """None if the run may have used more than was seen."""
        codes = self._calls.stop()
        if codes is None or self._has_children:
            return None
        self.codes = codes
        called: dict[str, list[int]] = {}
        for code in codes:
            if name := self._files.name(code.co_filename):
                line = 0 if code.co_name == "<module>" else code.co_firstlineno
                called.setdefault(name, []).append(line)
        if self._calls.has_given_up:
            called = {name: [_ANY_LINE] for name in (*called, *self._loaded_files())}
        return {
            "called": called,
            "read": [name for kind, name in self._inputs if kind in ("read", "source", "list")],
            "variables": [name for kind, name in self._inputs if kind == "variable"],
        }
