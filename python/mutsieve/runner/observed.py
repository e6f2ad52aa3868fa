"""Runs pytest in this process with no mutant, and reports each test."""

import atexit
import os
import sys

from ..bootstrap import guard
from ..channel import Channel
from ..tracing.recorder import Recorder
from .launch import enter_project, run_pytest
from .timer import Timer
from .warm import warm_up


def main() -> None:
    enter_project()
    warm_up(guard().control)
    channel = Channel()
    request = channel.request()
    timer = Timer(guard().control.progress_path)
    timer.apply(request.get("limits"))

    observer = None

    def finish(pid: int) -> None:
        if observer and pid == os.getpid():  # A test's own fork may run on to the end.
            observer.finish()

    atexit.register(finish, os.getpid())  # Registered first, it runs after the project's handlers.
    # The project may be one of pytest's own dependencies, so recording starts before that import.
    recorder = Recorder(guard().control) if request.get("trace") else None
    from .baseline import Baseline
    from .conditions import Conditions
    from .observer import Observer
    from .selection import Selection
    from .untraced_work import UntracedWork
    from .update import Update

    baseline = Baseline(guard(), recorder) if recorder else None
    observer = Observer(channel, baseline)
    plugins = [Conditions(channel, timer, request["skip"]), Selection(request), observer, baseline]
    # pytest's own work runs the project's code if that is one of its dependencies.
    if recorder and sys.gettrace() and not recorder.tracer.opened:
        plugins.append(UntracedWork())
    if baseline and "update" in request:
        plugins.append(Update(channel, baseline, request["update"]))
    sys.exit(run_pytest(request["arguments"], [each for each in plugins if each]))
