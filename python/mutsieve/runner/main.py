"""Starts one run of the suite in this process."""

import gc
import os
import sys
from importlib import import_module

from ..bootstrap import guard
from ..channel import Channel
from ..isolation.programs import hold_process
from .observer import ObservedRun
from .stream import Stream
from .timer import Timer
from .trial import Trial
from .warm import has_loaded_the_project, warm_up


def main() -> None:
    control = guard().control
    sys.path.insert(0, os.getcwd())  # As `python -m` does.
    warm_up(control)
    hold_process(guard())
    channel = Channel()
    request = channel.request()
    kind = Stream if "goal" in request else ObservedRun if request.get("observe") else Trial
    # The project may be a dependency of pytest, so the listener starts before that import.
    listener = kind(request, channel, Timer(control.progress_path))
    driver = import_module(f"..drivers.{request['driver']}", __package__)
    is_project_loaded = has_loaded_the_project(control)
    if not is_project_loaded:
        gc.freeze()  # Collecting the test runner's own objects takes a quarter of a short run.
    code = driver.run(listener, is_project_loaded)
    listener.current.ended(code)
    sys.exit(code)
