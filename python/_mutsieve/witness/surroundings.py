"""What a script finds around it: pytest's fixtures, a still clock, and limits on its time."""

import contextlib
import io
import logging
import os
import pathlib
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import pytest

from _mutsieve.isolation.sandbox import Sandbox
from _mutsieve.witness.vocabulary import Vocabulary

CLOCK_START = 1_700_000_000.0
_PROCESSOR_SECONDS, _WALL_SECONDS, _LONGEST_SLEEP = 0.25, 3.0, 0.02
_CLOCKS = {"time": time.time, "monotonic": time.monotonic}


class Abandoned(BaseException):
    """The script took too long, or went where the search must not. It shows nothing."""


def _abandon(*_: object) -> None:
    raise Abandoned


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"{record.msg} {record.args or ''}".strip())


class Surroundings:
    """One for each confined process."""

    def __init__(self, vocabulary: Vocabulary, sandbox: Sandbox, folder: str) -> None:
        self._vocabulary = vocabulary
        self.sandbox = sandbox
        self.tmp_path = pathlib.Path(folder, "tmp_path")
        self.log = _Log()
        self.output, self.errors = io.StringIO(), io.StringIO()
        #: The functions of `time` that the project asked for.
        self.clocks: set[str] = set()
        logging.root.handlers, logging.root.level = [self.log], logging.DEBUG
        for alarm in (signal.SIGALRM, signal.SIGVTALRM):
            signal.signal(alarm, _abandon)
        # Relative paths then mean what they do in a test, and a write to one is refused.
        os.chdir(vocabulary.copy)

    def _still(self, name: str) -> Callable[[], float]:
        def clock() -> float:
            if not self._vocabulary.is_project_file(sys._getframe(1).f_code.co_filename):
                return _CLOCKS[name]()
            self.clocks.add(name)
            return CLOCK_START

        return clock

    def _sleep(self, seconds: float) -> None:
        if seconds > _LONGEST_SLEEP:
            self.sandbox.refusals.append("a wait")
            raise Abandoned

    @contextlib.contextmanager
    def fresh(self, uses_files: bool, stills_clock: bool) -> Iterator[dict[str, Any]]:
        """The fixtures for one script."""
        if uses_files:
            shutil.rmtree(self.tmp_path, ignore_errors=True)
            self.tmp_path.mkdir(exist_ok=True)
        self.output, self.errors = output, errors = io.StringIO(), io.StringIO()
        self.clocks, self.log.lines = set(), []
        self.sandbox.refusals.clear()
        capsys = SimpleNamespace(
            readouterr=lambda: SimpleNamespace(out=output.getvalue(), err=errors.getvalue())
        )
        with pytest.MonkeyPatch.context() as patch:
            for name in _CLOCKS if stills_clock else ():
                patch.setattr(time, name, self._still(name))
            patch.setattr(time, "sleep", self._sleep)
            patch.setattr(sys, "stdout", output)
            patch.setattr(sys, "stderr", errors)
            # They go on firing, for code that swallows the first.
            signal.setitimer(signal.ITIMER_VIRTUAL, _PROCESSOR_SECONDS, 0.05)
            signal.setitimer(signal.ITIMER_REAL, _WALL_SECONDS, 0.5)
            try:
                yield {"tmp_path": self.tmp_path, "monkeypatch": patch, "capsys": capsys}
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                signal.setitimer(signal.ITIMER_REAL, 0)
        if self.sandbox.refusals:
            raise Abandoned
