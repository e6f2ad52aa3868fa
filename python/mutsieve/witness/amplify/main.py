"""Answers each mutant with what variations of the project's own tests show of it."""

import contextlib
import os
import sys

from ...bootstrap import guard
from ...calls.scope import Scope
from ...channel import Channel, Message
from ..sentences import skipped
from .draft import Draft
from .originals import Originals
from .runner import Runner, Trace
from .search import Search
from .suite import Suite


class Amplifier:
    """This process never imports the project, so each of its forks starts clean."""

    def __init__(self, start: Message, copy: str) -> None:
        self._start, self._scope = start, Scope(copy, start["sources"], {})
        self._runner = Runner(self._scope, start)
        self._originals = Originals(self._runner, Suite(copy))
        self._originals.describe(start["tests"])

    def close(self) -> None:
        self._runner.close()

    def witness(self, mutant: Message) -> Message:
        # A test may import the mutant's module only as it runs.
        self._originals.warm_up(mutant["tests"])
        if obstacle := self._originals.obstacle(mutant["tests"]):
            return skipped(obstacle)
        is_swapped = bool(mutant.get("swap")) and self._runner.prepare(mutant["swap"])
        with contextlib.closing(Runner(self._scope, self._start, mutant)) as own:
            runner = self._runner if is_swapped else own

            def run_mutant(draft: Draft, seconds: float) -> Trace:
                origin = self._originals.suite.origins[draft.test]
                # A new process has yet to set up what the tests share.
                limit = {"seconds": seconds} if is_swapped else {}
                return runner.run(draft, origin, isMutated=is_swapped, **limit)

            return Search(mutant, self._originals, run_mutant).search()


def main() -> None:
    channel = Channel()
    start = channel.request()
    sys.path.insert(0, os.getcwd())
    with contextlib.closing(Amplifier(start, guard().control.copy)) as amplifier:
        channel.serve(amplifier.witness, lambda error: skipped(f"the search failed with {error!r}"))
