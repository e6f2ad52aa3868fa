"""What a script runs with: pytest's fixtures, a frozen clock, and limits on its time."""

import contextlib
import io
import logging
import os
import pathlib
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import pytest

from ..calls.running import CallTimer, Interrupted
from ..calls.scope import Scope

CLOCK_START = 1_700_000_000.0
_CPU_SECONDS, _IDLE_SECONDS, _LONGEST_SLEEP = 0.25, 1.5, 0.02
_CLOCKS = {"time": time.time, "monotonic": time.monotonic}


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"{record.msg} {record.args or ''}".strip())


class Environment:
    """One for each confined process. The sandbox adds to `refusals` whatever it stops."""

    def __init__(self, scope: Scope, refusals: list[str], folder: str) -> None:
        self._scope = scope
        self._refusals = refusals
        self.tmp_path = pathlib.Path(folder, "tmp_path")
        self.log = _Log()
        self.output, self.errors = io.StringIO(), io.StringIO()
        #: The clocks of `time` that the project read.
        self.clocks: set[str] = set()
        logging.root.handlers, logging.root.level = [self.log], logging.DEBUG
        self._timer = CallTimer(repeat_seconds=0.05)
        # Tests run from the project's root, so relative paths must resolve there.
        os.chdir(scope.copy)

    def _frozen(self, name: str) -> Callable[[], float]:
        def clock() -> float:
            if not self._scope.is_project_file(sys._getframe(1).f_code.co_filename):
                return _CLOCKS[name]()
            self.clocks.add(name)
            return CLOCK_START

        return clock

    def _sleep(self, seconds: float) -> None:
        if seconds > _LONGEST_SLEEP:
            self._refusals.append("a wait")
            raise Interrupted

    @contextlib.contextmanager
    def fresh(self, uses_files: bool, freezes_clock: bool) -> Iterator[dict[str, Any]]:
        """The fixtures for one script. Raises Interrupted if the sandbox refused it anything."""
        if uses_files:
            shutil.rmtree(self.tmp_path, ignore_errors=True)
            self.tmp_path.mkdir(exist_ok=True)
        self.output, self.errors = output, errors = io.StringIO(), io.StringIO()
        self.clocks, self.log.lines = set(), []
        self._refusals.clear()
        capsys = SimpleNamespace(
            readouterr=lambda: SimpleNamespace(out=output.getvalue(), err=errors.getvalue())
        )
        with pytest.MonkeyPatch.context() as patch:
            for name in _CLOCKS if freezes_clock else ():
                patch.setattr(time, name, self._frozen(name))
            patch.setattr(time, "sleep", self._sleep)
            patch.setattr(sys, "stdout", output)
            patch.setattr(sys, "stderr", errors)
            self._timer.start(_CPU_SECONDS, _IDLE_SECONDS)
            try:
                yield {"tmp_path": self.tmp_path, "monkeypatch": patch, "capsys": capsys}
            finally:
                self._timer.stop()
        if self._refusals:
            raise Interrupted
