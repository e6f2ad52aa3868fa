import time

import pytest

from mutsieve.fuzz.caller import Caller
from mutsieve.fuzz.main import ModuleFuzzer
from mutsieve.fuzz.members import LoadedModule


@pytest.fixture
def fuzz(load, monkeypatch):
    """Fuzzes one function of a new module `shop`, and gives the reply for it."""
    monkeypatch.setattr(time, "sleep", time.sleep)  # The caller replaces it.
    caller = Caller(seconds=0.5, seed=1)

    def fuzz_one(
        source,
        name="f",
        kind="function",
        calls=30,
        proposals=(),
        methods=(),
        seconds=1,
        draws=False,
    ):
        caller.seconds = seconds
        settings = {"seed": 1, "canDraw": draws, "calls": calls, "publicMethods": methods}
        fuzzer = ModuleFuzzer(LoadedModule(load(source)), caller, settings)
        return fuzzer.fuzz({"name": name, "kind": kind, "proposals": proposals})

    yield fuzz_one
    caller.reset()
