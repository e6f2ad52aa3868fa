import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import mutsieve

START = """
import sys
from mutsieve import bootstrap
from mutsieve.control import Control
from mutsieve.isolation.guard import Guard
from mutsieve.runner.main import main

bootstrap._guard = Guard(Control(sys.argv[1]))
bootstrap._guard.start()
main()
"""
SHOP = "def add(a, b):\n    return a + b\n"


class Runner:
    """Speaks to a real run of pytest as `judge/worker.ts` does."""

    def __init__(self, control):
        self.control = control
        self.process = None
        self.write(shop=SHOP)

    def write(self, **files):
        for name, text in files.items():
            Path(self.control.copy, f"{name}.py").write_text(dedent(text).lstrip("\n"))

    def start(self, **request):
        replies, theirs = os.pipe()
        variables = {"PYTHONPATH": str(Path(mutsieve.__file__).parents[1])}
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"import os; os.dup2({theirs}, 3)\n{START}", self.control.home],
            cwd=self.control.copy,
            env={**os.environ, **variables, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs],
        )
        os.close(theirs)
        self._replies = open(replies)  # noqa: SIM115
        arguments = ["-p", "no:cacheprovider", "--assert=plain"]
        return self.ask(**{"driver": "pytest", "arguments": arguments, "skip": [], **request})

    def ask(self, **request):
        """The replies by their type, up to the one after which the runner waits or has ended."""
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        found = {}
        for reply in map(json.loads, self._replies):
            found.setdefault(kind := reply.pop("type"), []).append(reply)
            if kind in ("stopped", "ended", "ready"):
                return found
        return {**found, "exit": self.process.wait()}

    def fork(self, mutant=None, **request):
        """With a `mutant`, that is what `add` returns."""
        if mutant:
            place = {"path": f"{self.control.copy}/shop.py", "name": "add", "className": None}
            texts = {"original": SHOP, "mutated": SHOP.replace("a + b", mutant)}
            request["swaps"] = [{**place, **texts, "line": 1, "inSignature": False}]
        return self.ask(type="fork", **request)

    def close(self):
        if self.process:
            self.process.stdin.close()
            self.process.wait()
            self._replies.close()


@pytest.fixture
def runner(control):
    started = Runner(control)
    yield started
    started.close()
