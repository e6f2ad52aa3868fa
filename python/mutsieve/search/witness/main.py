"""Answers each mutant with a witness, or with the reason why none was found."""

import contextlib
import os
import sys

from ...bootstrap import guard
from ...channel import Channel, Message
from ..host.elsewhere import RunnerElsewhere
from ..host.runner import Runner
from ..originals import Originals
from .search import Search


def _skipped(reason: str) -> Message:
    return {"outcome": "skipped", "description": f"Not runnable here: {reason}."}


class Witnesses:
    """This process never imports the project, so each of its hosts starts clean."""

    def __init__(self, start: Message, copy: str) -> None:
        self._originals = Originals(Runner(start, copy))
        self._originals.describe(start["tests"])

    def close(self) -> None:
        self._originals.close()

    def search(self, mutant: Message) -> Message:
        originals, runner = self._originals, self._originals.runner
        runner.prepare(mutant["module"], None)
        obstacle = originals.obstacle(mutant["tests"])
        if runner.is_broken:
            return _skipped(obstacle)
        # The tests that have just run may have made more of the function's closures.
        is_swapped = runner.prepare(mutant["module"], mutant.get("swap"))
        # Two hosts in one copy would set up the same test database.
        start, place = runner.start, runner.start.get("spare")
        own = RunnerElsewhere(start, place, mutant) if place else Runner(start, runner.copy, mutant)
        with contextlib.closing(own):
            search = Search(mutant, originals, runner if is_swapped else own)
            reply = search.search()
        obstacle = obstacle or (search.refusal and f"the sandbox refuses {search.refusal}")
        return _skipped(obstacle) if obstacle and reply.get("cause") == "unreached" else reply


def main() -> None:
    channel = Channel()
    start = channel.request()
    sys.path.insert(0, os.getcwd())
    with contextlib.closing(Witnesses(start, guard().control.copy)) as witnesses:
        channel.serve(witnesses.search, lambda error: _skipped(f"the search failed with {error!r}"))
