"""Runs a script, or a finished test, on the original or on the mutant."""

import contextlib
import os
import sys
import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from ..calls.running import Interrupted, raise_statement
from ..calls.scope import InexpressibleError, Scope, real_path
from ..calls.script import Script, mentions
from ..calls.source import Writer
from ..channel import Message
from ..control import is_within
from .environment import Environment
from .observations import Observations
from .transcript import in_tmp_path
from .versions import Versions

ERROR, OUTPUT = "raised.value", "capsys.readouterr().out"
_MOST_OBJECTS, _MOST_FILES = 3, 3


@dataclass
class Run:
    #: The steps that were begun. Only the last can have raised.
    script: Script
    observations: Observations
    names: dict[str, Any] = field(default_factory=dict)
    error: BaseException | None = None
    #: The project raised the error on purpose, rather than tripping over a senseless input.
    is_deliberate: bool = False
    #: The category of the last step's first warning.
    warning: type[Warning] | None = None
    clocks: set[str] = field(default_factory=set)
    #: The lines of the mutant's function that ran, and the steps that ran any.
    lines: set[int] = field(default_factory=set)
    entering: set[int] = field(default_factory=set)

    @property
    def completed(self) -> Script:
        """The steps that did not raise."""
        return self.script[:-1] if self.error else self.script

    @property
    def result(self) -> Any:
        """What the last step returned. None if it raised, or is a statement."""
        return self.names.get(self.script[-1].name)


@lru_cache(maxsize=20_000)
def _compiled(source: str) -> CodeType:
    return compile(source, "<script>", "exec", dont_inherit=True)


class Replayer:
    def __init__(
        self, scope: Scope, environment: Environment, versions: Versions, mutant: Message
    ) -> None:
        self._scope = scope
        self._environment = environment
        self._versions = versions
        self._path = mutant["path"]
        self._first, self._last = mutant["function"]["lines"]
        self._writer = Writer(scope.name_of, self._temporary_path, is_expectation=True)

    def _temporary_path(self, value: Any) -> str | None:
        if type(value) is not str and not hasattr(type(value), "__fspath__"):
            return None
        path, folder = os.fspath(value), str(self._environment.tmp_path)
        if not isinstance(path, str) or not is_within(path, folder):
            return None
        return in_tmp_path(path[len(folder) + 1 :], type(value) is str)

    def _tracer(self, run: Run) -> Any:
        def on_line(frame: FrameType, _event: str, _argument: Any) -> Any:
            run.lines.add(frame.f_lineno)
            return on_line

        def on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
            code = frame.f_code
            if not self._first <= code.co_firstlineno <= self._last:
                return None
            if real_path(code.co_filename) != self._path:
                return None
            run.entering.add(len(run.script) - 1)
            return on_line

        return on_call

    def run(self, script: Script, is_mutated: bool) -> Run | None:
        """None if the script had to be interrupted."""
        run = Run((), Observations(self._scope, self._writer))
        uses_files = any("tmp_path" in mentions(step.source) for step in script)
        try:
            with (
                self._versions.entered(is_mutated),
                self._environment.fresh(uses_files, freezes_clock=True) as run.names,
                warnings.catch_warnings(record=True) as caught,
            ):
                warnings.simplefilter("always")
                warnings.simplefilter("ignore", ResourceWarning)
                run.names["__name__"] = "script"
                for statement in self._scope.prelude(step.source for step in script):
                    exec(_compiled(statement), run.names)
                previous = sys.gettrace()
                sys.settrace(None if is_mutated else self._tracer(run))
                try:
                    self._run_steps(run, script, caught)
                    self._observe(run, uses_files)
                finally:
                    sys.settrace(previous)
        except (Interrupted, Exception):  # An import failed. The script's own errors are kept.
            return None
        return None if isinstance(run.error, (MemoryError, RecursionError)) else run

    def _run_steps(self, run: Run, script: Script, caught: list[warnings.WarningMessage]) -> None:
        for step in script:
            caught.clear()
            run.script += (step,)
            try:
                exec(_compiled(step.code), run.names)
            except (Exception, SystemExit) as error:
                run.error, run.is_deliberate = error, self._is_deliberate(error)
                break
        if caught:
            run.warning = caught[0].category
            run.observations.wording["the warning"] = str(caught[0].message)

    def _is_deliberate(self, error: BaseException) -> bool:
        if isinstance(error, SystemExit) or self._scope.is_project_class(type(error)):
            return True
        place = raise_statement(error)
        return place is not None and self._scope.is_project_file(place.tb_frame.f_code.co_filename)

    def _observe(self, run: Run, uses_files: bool) -> None:
        seen, environment = run.observations, self._environment
        printed = environment.output.getvalue()
        seen.wording.update(
            {
                "the log": "\n".join(environment.log.lines),
                "stderr": environment.errors.getvalue(),
            }
        )
        if isinstance(run.error, SystemExit):
            code = run.error.code
            seen.wording["the exit message"] = code if isinstance(code, str) else ""
            if not isinstance(code, str):
                seen.add(f"{ERROR}.code", code)
        elif run.error is not None:
            seen.wording["the error's message"] = str(run.error)
            if self._scope.is_project_class(type(run.error)):
                seen.add_attributes(ERROR, run.error)
        elif last := run.script[-1].name:
            seen.add(last, run.names[last])
        if printed.lower().startswith("usage:"):
            seen.wording["the help"] = printed
        else:
            seen.add(OUTPUT, printed)
        earlier = [step.name for step in run.script[:-1] if step.name][::-1]
        mutable = [
            n for n in earlier if not isinstance(run.names[n], (int, str, bytes, type(None)))
        ]
        for name in mutable[:_MOST_OBJECTS] if run.error is None else ():
            seen.add(name, run.names[name], 1)
        files = sorted(environment.tmp_path.rglob("*")) if uses_files and run.error is None else []
        for path in files[:_MOST_FILES]:
            subject = f"({self._temporary_path(path)})"
            seen.add(f"{subject}.exists()", True)
            with contextlib.suppress(OSError, InexpressibleError):
                if (content := path.read_bytes()).isascii():
                    seen.add(f"{subject}.read_text()", content.decode())
        run.clocks = environment.clocks

    def passes(self, module: str, is_mutated: bool) -> bool | None:
        """Whether the one test in a module passes, by the real clock. None if interrupted."""
        try:
            with (
                self._versions.entered(is_mutated),
                self._environment.fresh(True, freezes_clock=False) as fixtures,
                warnings.catch_warnings(),
            ):
                warnings.simplefilter("ignore")
                names: dict[str, Any] = {"__name__": "example"}
                try:
                    exec(compile(module, "<example>", "exec", dont_inherit=True), names)
                    test = list(names.values())[-1]
                    wanted = test.__code__.co_varnames[: test.__code__.co_argcount]
                    test(*(fixtures[name] for name in wanted))
                except BaseException as error:
                    if isinstance(error, (Interrupted, MemoryError)):
                        raise Interrupted from None
                    outcome = False
                else:
                    outcome = True
        except Interrupted:
            return None
        return outcome
