import os
import time

import pytest

from mutsieve.search.fuzz.caller import Caller
from mutsieve.search.fuzz.main import ModuleFuzzer
from mutsieve.search.host.runner import Runner
from mutsieve.search.originals import Originals
from mutsieve.search.seeds.members import LoadedModule


@pytest.fixture
def fuzz(load, monkeypatch):
    """Fuzzes one function of a new module `shop`, and gives the reply for it."""
    monkeypatch.setattr(time, "sleep", time.sleep)  # The runner replaces it.
    runner = Runner({"driver": None, "sources": {"shop.py": "shop"}}, os.getcwd())
    caller = Caller(Originals(runner), seconds=0.5, seed=1)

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
        settings = {
            "seed": 1,
            "canDraw": draws,
            "calls": calls,
            "publicMethods": methods,
            "path": "shop.py",
        }
        fuzzer = ModuleFuzzer(LoadedModule(load(source)), caller, settings)
        return fuzzer.fuzz({"name": name, "kind": kind, "proposals": proposals})

    yield fuzz_one
    caller.reset()
