"""The plugin for `python -m pytest -p _mutsieve.runner.plain`. PYTEST_DONT_REWRITE

It selects nothing and replaces no code: the verdict is the exit code.
"""

import sys

import pytest

from ..bootstrap import guard
from ..channel import Channel
from .conditions import Conditions
from .timer import Timer

_OWN_ARGUMENTS = ["-p", __name__, "-x"]


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if sys.argv[1:4] != _OWN_ARGUMENTS:
        return  # A test is running pytest again.
    del sys.argv[1:4]  # Code under test may parse the command line.
    channel = Channel()
    request = channel.request()
    timer = Timer(guard().control.progress_path)
    timer.apply(request.get("limits"))
    pluginmanager.register(Conditions(channel, timer, request["skip"]))
