"""Imports the project once, then searches for each mutant's witness in a confined fork."""

import contextlib
import functools
import math
import os
import sys
import textwrap
from collections.abc import Callable
from itertools import zip_longest

from ..bootstrap import guard
from ..calls.annotations import syntax_of
from ..calls.api import Api
from ..calls.arguments import RecordedArguments
from ..calls.clues import Clues
from ..calls.scope import Scope
from ..calls.script import Step
from ..calls.shapes import shape_of
from ..calls.values import drawn_values
from ..channel import Channel, Message
from ..isolation.confined import Ending, call_confined
from ..isolation.sandbox import Sandbox
from .amplify.tracer import Tracer
from .environment import Environment
from .handlers import is_handler
from .mutant_search import MutantSearch, Seed
from .replay import Replayer
from .sentences import skipped
from .versions import ProjectImport, Versions

_ATTEMPTS, _CPU_SECONDS, _NEIGHBOURS = 2, 15, 25
#: Only for a fork that blocks where no timer can stop it. A busy machine stays far below this.
_WALL_SECONDS = 300


def _interleaved(*groups: list[Seed]) -> list[Seed]:
    return [seed for row in zip_longest(*groups) for seed in row if seed]


def _varied(seeds: list[Seed]) -> list[Seed]:
    """Short ones first, and one from each test function before any has a second."""
    families: dict[str, list[Seed]] = {}
    for seed in sorted(seeds, key=lambda seed: len(seed.script)):
        families.setdefault(seed.test.partition("[")[0], []).append(seed)
    return _interleaved(*families.values())


def _warm_hypothesis(copy: str) -> None:
    """Hypothesis takes a second to build its tables of characters. Do it before any fork."""
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = os.path.join(os.path.dirname(copy), ".hypothesis")
    with contextlib.suppress(Exception):  # It may be missing.
        drawn_values(shape_of(str), 2, 0)


class Search:
    def __init__(self, request: Message, copy: str) -> None:
        recording = request["recording"]
        self._scope = Scope(copy, request["sources"], recording["statements"])
        self._seeds = [
            (Seed(tuple(Step(*step) for step in seed["script"]), seed["test"]), seed)
            for seed in recording["seeds"]
        ]
        self._recorded = RecordedArguments(seed.script for seed, _ in self._seeds)
        own = (
            text.split()[1] for text in recording["statements"].values() if text.startswith("from ")
        )
        modules = [
            *request["modules"],
            *(name for name in own if name in request["sources"].values()),
        ]
        self._original = ProjectImport(
            self._scope, list(dict.fromkeys(modules)), set(request["forbidden"])
        )
        self._api = Api(self._scope)
        self._api.refresh()

    def _seeds_for(self, mutant: Message) -> list[Seed]:
        """Those that end in the function, those that pass through it, then others in its file."""
        prefix = f"{mutant['file']}:"
        first, last = mutant["function"]["lines"]
        # A function inside it counts too, such as a decorator's wrapper.
        keys = {f"{prefix}{line}" for line in range(first, last + 1)}
        ending = [seed for seed, ran in self._seeds if keys.intersection(ran["last"])]
        passing = [seed for seed, ran in self._seeds if keys.intersection(ran["earlier"])]
        near = [seed for seed, ran in self._seeds if any(k.startswith(prefix) for k in ran["last"])]
        through = _interleaved(_varied(ending), _varied(passing))
        return [*through, *_varied(near)[: None if mutant["runsAtImport"] else _NEIGHBOURS]]

    def _confined(self, mutant: Message, work: Callable[[Replayer], Message]) -> Message | None:
        """What `work` returns in a throwaway process, or None if that process died."""
        in_fork = functools.partial(self._work, mutant, work)
        reply = call_confined(in_fork, math.ceil(_CPU_SECONDS * mutant["effort"]), _WALL_SECONDS)
        return None if isinstance(reply, Ending) else reply

    def _work(
        self, mutant: Message, work: Callable[[Replayer], Message], sandbox: Sandbox
    ) -> Message:
        if client := sandbox.unconfined_client():
            return skipped(f"the project uses {client}, which this system cannot confine")
        return work(self.replayer(mutant, sandbox.refusals, sandbox.folder))

    def replayer(self, mutant: Message, refusals: list[str], folder: str) -> Replayer:
        environment = Environment(self._scope, refusals, folder)
        versions = Versions(self._scope, self._original, mutant)
        return Replayer(self._scope, environment, versions, mutant)

    def search(self, replayer: Replayer, mutant: Message, attempt: int) -> Message:
        module = sys.modules.get(self._scope.sources[mutant["path"]])
        if module is None:
            return skipped("its module cannot be imported outside the tests")
        function = mutant["function"]
        entries = self._api.leading_to(function["name"], function["className"])
        entries = [each for each in entries if not is_handler(syntax_of(each.function))]
        first, last = (line - function["lines"][0] + 1 for line in mutant["statement"])
        lines = range(first, last + 1)
        clues = Clues(function["original"], function["mutated"], lines, vars(module))
        search = MutantSearch(
            mutant, self._scope, replayer, clues, self._recorded, entries, attempt
        )
        return search.search(self._seeds_for(mutant)[:: -1 if attempt else 1])

    def _on_original(self, module: str, replayer: Replayer) -> Message:
        tracer = Tracer(self._scope)
        with tracer.tracing():
            passes = replayer.passes(module, False)
        return {"passes": passes, "ran": sorted(tracer.lines.get(-1, ()))}

    def _repeated(self, mutant: Message, example: Message) -> list[str] | None:
        """The places that the test runs, if it tells the two apart in forks with no other state."""
        header = f"def test({', '.join(example['fixtures'])}):"
        module = "\n".join([*example["imports"], header, textwrap.indent(example["body"], "    ")])
        on_original = self._confined(mutant, functools.partial(self._on_original, module))
        on_mutant = self._confined(mutant, lambda each: {"passes": each.passes(module, True)})
        if on_original and on_original.get("passes") and on_mutant == {"passes": False}:
            return list(on_original["ran"])
        return None

    def witness(self, mutant: Message) -> Message:
        reply = None
        for attempt in range(_ATTEMPTS):
            reply = self._confined(
                mutant, functools.partial(self.search, mutant=mutant, attempt=attempt)
            )
            if reply and reply["outcome"] != "found":
                return reply
            if reply and (ran := self._repeated(mutant, reply["example"])) is not None:
                return {**reply, "ran": ran}
        if reply:
            return {"outcome": "none", "calls": 0, "wasUnrepeatable": True}
        return {
            "outcome": "skipped",
            "description": "The search was cut short: its process crashed or hung.",
        }


def main() -> None:
    channel = Channel()
    request = channel.request()
    sys.path.insert(0, os.getcwd())
    sys.path.extend(map(os.path.abspath, request["path"]))
    sys.argv = ["program"]
    copy = guard().control.copy
    search = Search(request, copy)
    _warm_hypothesis(copy)
    while mutant := channel.receive():
        channel.send(search.witness(mutant))
