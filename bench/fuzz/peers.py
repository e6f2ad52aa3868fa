"""Runs another fuzzer on one function for some CPU time, and prints each new way that it fails.

Usage: peers.py known|ghostwriter|atheris SEED SECONDS CRASH, in the folder that holds the package.
CRASH is an entry of crashes.json. A failure is an exception and the package's innermost line.
"""

import contextlib
import functools
import importlib
import json
import os
import signal
import sys
import traceback
import warnings

tool = sys.argv[1]
seed, seconds, crash = map(json.loads, sys.argv[2:])
warnings.simplefilter("ignore")
is_text = isinstance(crash["input"], str)
seen = set()


def start_clock():
    """Imports and instrumenting are free, as they would take most of so short a run."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def load():
    # black, which the ghostwriter uses, may have imported a newer release of the package.
    package = crash["module"].partition(".")[0]
    for name in [each for each in sys.modules if each.partition(".")[0] == package]:
        del sys.modules[name]
    sys.path.insert(0, os.getcwd())
    module = importlib.import_module(crash["module"])
    return functools.reduce(getattr, crash["function"].split("."), module)


@contextlib.contextmanager
def noting_failures():
    """No exception ends the search, so a peer needs no list of the ones that are meant."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [each for each in frames if each.filename.startswith(os.getcwd())]
        if not own:
            raise  # The package was never reached, so the fault is in this file.
        place = f"{os.path.relpath(own[-1].filename)}:{own[-1].lineno}"
        if (failure := f"{type(error).__name__} {place}") not in seen:
            seen.add(failure)
            print(failure, flush=True)


def known():
    function = load()
    with noting_failures():
        function(crash["input"])


def ghostwriter():
    import hypothesis
    from hypothesis.extra import ghostwriter

    function = load()

    # Most of these functions lack the annotations that the ghostwriter needs.
    def target(value: str if is_text else float):
        function(value)

    target.__qualname__ = "target"
    names = {"target": target}
    exec(ghostwriter.fuzz(target), names)
    [test] = [value for name, value in names.items() if name.startswith("test_")]
    test.hypothesis.inner_test = noting_failures()(test.hypothesis.inner_test)
    checks = list(hypothesis.HealthCheck)
    endless = hypothesis.settings(
        max_examples=10**9, deadline=None, database=None, suppress_health_check=checks
    )
    start_clock()
    hypothesis.seed(seed)(endless(test))()


def atheris():
    import atheris

    with atheris.instrument_imports(include=[crash["module"].split(".")[0]]):
        function = load()
    atheris.enabled_hooks.add("RegEx")
    atheris.enabled_hooks.add("str")

    def call(data):
        provider = atheris.FuzzedDataProvider(data)
        with noting_failures():
            function(data.decode(errors="ignore") if is_text else provider.ConsumeFloat())

    atheris.Setup([sys.argv[0], f"-seed={seed}", "-max_len=200"], call)
    start_clock()
    atheris.Fuzz()


globals()[tool]()
