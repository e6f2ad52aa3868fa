"""A host in another working copy and in a new process, which is what another hash seed needs."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ...channel import Channel, Message
from ...isolation.confined import Ending
from .runner import Runner

_LAUNCHER = Path(__file__).resolve().parents[3] / "launch.py"
_REPLY_DESCRIPTOR = 3


class _Process:
    """Relays requests to a runner of its own."""

    def __init__(self, place: Message, start: Message) -> None:
        self._process = subprocess.Popen(
            [place["python"], _LAUNCHER, "search.host.elsewhere"],
            cwd=place["cwd"],
            env=place["env"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._send(start)

    def _send(self, message: Message) -> None:
        with contextlib.suppress(OSError):
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def ask(self, request: Message, _wall_seconds: float) -> Message | Ending:
        self._send(request)
        line = self._process.stdout.readline() if self._process.stdout else ""
        return json.loads(line or "{}") or self.close()

    def close(self) -> Ending:
        self._process.communicate()
        return Ending(1, [])


class RunnerElsewhere(Runner):
    """`place` has the interpreter, the folder and the variables of that copy."""

    def __init__(self, start: Message, place: Message, mutant: Message | None = None) -> None:
        super().__init__(start, place["cwd"], mutant)
        self._place = place

    def _start_host(self) -> Any:
        return _Process(self._place, {"start": self.start, "mutant": self._mutant})


def main() -> None:
    os.dup2(1, _REPLY_DESCRIPTOR)
    os.dup2(2, 1)
    channel = Channel()
    given = channel.request()
    sys.path.insert(0, os.getcwd())
    with contextlib.closing(Runner(given["start"], os.getcwd(), given["mutant"])) as runner:
        while request := channel.receive():
            channel.send({} if isinstance(reply := runner.ask(request), Ending) else reply)
