"""Runs pytest for one trial, or as a zygote that serves many."""

import os
import sys

from _mutsieve.bootstrap import guard
from _mutsieve.channel import Channel
from _mutsieve.runner.limits import Limits
from _mutsieve.runner.recorder import Recorder
from _mutsieve.runner.trial import Trial

_BLOCKED_PLUGINS = ("randomly", "random_order", "pytest-testmon", "sugar")


def main() -> None:
    channel = Channel()
    start = channel.request()
    trial = Trial.read(start["trial"]) if "trial" in start else None
    sys.path.insert(0, os.getcwd())  # As `python -m pytest` does.
    limits = Limits(guard().control.progress_path)
    limits.apply(trial.limits if trial else None)
    # The project may be one of pytest's own dependencies, so recording starts before this import.
    recorder = Recorder(guard()) if trial and trial.trace else None
    import pytest

    from _mutsieve.runner.session import Session

    session = Session(channel, limits, recorder, trial)
    sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *start["arguments"]]
    blocked = [f"-pno:{plugin}" for plugin in _BLOCKED_PLUGINS]
    code = int(pytest.main([*blocked, *start["arguments"]], plugins=[session]))
    session.finish(code)
    sys.exit(code)
