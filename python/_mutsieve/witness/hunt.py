"""The search for one mutant: the tests' own calls first, then calls near them."""

import inspect
import itertools
import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from _mutsieve.channel import Message
from _mutsieve.witness.api import Entry
from _mutsieve.witness.arguments import Precedents, Supplier
from _mutsieve.witness.conventions import ECHO
from _mutsieve.witness.difference import Difference, Finding, differences, holds_pickle
from _mutsieve.witness.example import Example, examples
from _mutsieve.witness.literals import Clues
from _mutsieve.witness.moves import Moves
from _mutsieve.witness.replay import Replayer, Run
from _mutsieve.witness.script import Script, is_whole
from _mutsieve.witness.sentences import wording_sentence
from _mutsieve.witness.shrinking import simpler
from _mutsieve.witness.surroundings import Abandoned
from _mutsieve.witness.vocabulary import Vocabulary

_MOST_SEEDS, _MOST_KEPT, _LONGEST_SCRIPT = 80, 60, 32
_TRIES, _FEW_TRIES, _TRIES_FOR_BETTER, _SHRINKS = 800, 120, 80, 250
#: Counts decide where the search ends, so that it repeats. This is for slow code.
_PROCESSOR_SECONDS = 1.5
_MOST_FALSE_LEADS = 12


class Seed(NamedTuple):
    script: Script
    test: str


def _gives_date(script: Script) -> bool:
    return any(name in step.source for step in script for name in ("now=", "today="))


class Hunt:
    def __init__(
        self,
        mutant: Message,
        vocabulary: Vocabulary,
        replayer: Replayer,
        clues: Clues,
        precedents: Precedents,
        entries: list[Entry],
        attempt: int,
    ) -> None:
        self._chance = chance = random.Random(f"{mutant['fingerprint']} {attempt}")
        self._mutant = mutant
        self._vocabulary = vocabulary
        self._replayer = replayer
        self._change, self._alters_text = clues.change, clues.alters_text
        self._lines_reading_date = clues.lines_reading_date
        self._supplier = Supplier(chance, vocabulary, precedents, clues)
        self._moves = Moves(chance, vocabulary, clues, self._supplier, entries)
        self._tried: set[Script] = set()
        #: Runs to go on from: those that reach the statement, the function, and neither.
        self._kept: tuple[list[Run], list[Run], list[Run]] = ([], [], [])
        self._infected: list[Run] = []
        #: The latest run, if it ended with a function. That shows nothing until it is called.
        self._unfinished: Run | None = None
        self._shapes: dict[object, int] = {}
        self._wording: str | None = None
        self._false_leads = 0
        self._calls = 0

    def _distance(self, run: Run) -> int:
        first, last = self._mutant["statement"]
        if self._mutant["runsAtImport"] or any(first <= line <= last for line in run.lines):
            return 0
        return 1 if run.lines else 2

    def _keep(self, run: Run, distance: int, is_seed: bool) -> None:
        """Keeps runs that do something new, and a few of each old kind."""
        if run.error and not run.is_deliberate and not is_seed and any(self._kept[:2]):
            return
        last = run.script[-1]
        # A decorator and the wrapper that it makes are both functions.
        kind = run.result.__code__ if inspect.isfunction(run.result) else type(run.result)
        result = kind, run.facts.values.get(last.name, "")[:1]
        shape = (
            frozenset(run.lines),
            type(run.error),
            result,
            last.source.count("="),
            bool(run.clocks),
        )
        self._shapes[shape] = count = self._shapes.get(shape, 0) + 1
        kept = self._kept[distance]
        if count <= (4 if is_seed else 1) or self._chance.random() < 0.03:
            kept.append(run)
            if len(kept) > _MOST_KEPT:
                del kept[self._chance.randrange(len(kept))]

    def _compare(self, original: Run, is_seed: bool) -> Finding | None:
        mutated = self._replayer.run(original.script, is_mutated=True)
        if mutated is None:
            return None
        if len(mutated.script) < len(original.script):
            shorter = self._replayer.run(mutated.script, is_mutated=False)
            return self._compare(shorter, is_seed) if shorter else None
        if original.error and not (original.is_deliberate or is_seed):
            return None
        found = differences(original, mutated, self._change)
        return Finding(original, mutated, found) if found else None

    def _repeats(self, finding: Finding) -> list[Difference]:
        """Leaves out what differs between two runs of the original too."""
        again = self._replayer.run(finding.original.script, is_mutated=False)
        if again is None or len(again.script) != len(finding.original.script):
            return []
        unsteady = {each[:2] for each in differences(finding.original, again, self._change)}
        return [each for each in finding.differences if each[:2] not in unsteady]

    def _shows_hidden_state(self, finding: Finding) -> bool:
        """A `repr` that changes with the code, not with its text, hints at a real difference."""
        is_display = self._mutant["function"]["name"] in ("__repr__", "__str__")
        is_restyled = self._alters_text and all(d.is_restyled for d in finding.differences)
        is_textual = is_display or self._mutant["seemsHarmless"] or is_restyled
        return not is_textual and all(d.subject.startswith("repr(") for d in finding.differences)

    def _try(self, script: Script, is_seed: bool = False) -> Finding | None:
        if script in self._tried or len(script) > _LONGEST_SCRIPT or not is_whole(script):
            return None
        self._tried.add(script)
        if any(holds_pickle(step.source) for step in script):
            return None
        original = self._replayer.run(script, is_mutated=False)
        if original is None:
            return None
        if original.lines & self._lines_reading_date and not _gives_date(script):
            return None  # A test of it would pass today, and fail some other day.
        is_seed = is_seed and original.script == script
        if inspect.isfunction(original.result) and not is_seed:
            self._unfinished = original
        self._keep(original, distance := self._distance(original), is_seed)
        if distance > 0:
            return None
        self._calls += 1
        finding = self._compare(original, is_seed)
        if finding is None or (finding.is_wording and self._wording):
            return None
        if self._shows_hidden_state(finding):
            self._infected = [*self._infected[-_MOST_KEPT:], original]
            return None
        finding = finding._replace(differences=self._repeats(finding))
        if finding.differences and finding.is_wording:
            self._wording = wording_sentence(finding)
            return None
        return finding if finding.differences else None

    def _proven(self, finding: Finding) -> Example | None:
        """The first way of writing it down that passes, and that fails on the mutant."""
        for example in examples(finding, self._vocabulary):
            passes = self._replayer.passes
            if passes(example.module, False) and passes(example.module, True) is False:
                return example
        return None

    def _shrunk(self, finding: Finding) -> list[Finding]:
        """Ever simpler findings, from the given one on."""
        chain, whole = [finding], finding.original.script
        tried = {whole}
        beginnings = (whole[:size] for size in range(1, len(whole)))
        options: Iterator[Script] = itertools.chain(beginnings, simpler(whole))
        while len(tried) < _SHRINKS and (script := next(options, None)):
            if script in tried:
                continue
            tried.add(script)
            original = self._replayer.run(script, is_mutated=False)
            smaller = self._compare(original, is_seed=False) if original else None
            if smaller and not smaller.is_wording and smaller.cost <= chain[-1].cost:
                chain.append(smaller)
                options = simpler(smaller.original.script)
        return chain

    def _example(self, finding: Finding) -> Example | None:
        example = next(filter(None, map(self._proven, reversed(self._shrunk(finding)))), None)
        self._false_leads += example is None
        return example

    def _next_script(self) -> Script:
        unfinished, self._unfinished = self._unfinished, None
        if unfinished:
            return self._moves.with_result_used(unfinished)
        reaching, entering, others = self._kept
        if self._chance.random() < (0.12 if reaching else 0.2 if entering else 0.7):
            return self._moves.calls.invented([*reaching, *entering, *others])
        near = reaching if reaching and self._chance.random() < 0.85 else entering or reaching
        near = self._infected if self._infected and self._chance.random() < 0.6 else near
        rivals = self._chance.choices(near or others, k=3)
        return self._moves.changed(min(rivals, key=lambda run: len(run.script)))

    def _has_seen_enough(self) -> bool:
        """A mutant that looks harmless gets a shorter search, once its line has been reached."""
        if self._mutant["seemsHarmless"]:
            return (
                self._calls >= (_FEW_TRIES // 6 if self._wording else _FEW_TRIES)
                or len(self._tried) > _TRIES // 2
            )
        # A changed option or key shows in a help text or a message, and matters all the same.
        return self._wording is not None and self._change != "code" and self._calls >= _FEW_TRIES

    def _wander(self, tries: int, ends_at: float) -> Finding | None:
        for _ in range(tries * 3):
            if (
                len(self._tried) >= tries
                or time.process_time() > ends_at
                or self._has_seen_enough()
            ):
                break
            self._supplier.may_draw = len(self._tried) > _TRIES // 4
            try:
                script = self._next_script()
            except (Exception, Abandoned):  # The move did not fit, or an object refused a look.
                continue
            if finding := self._try(script):
                return finding
        return None

    def _improved(self, finding: Finding, ends_at: float) -> Finding:
        """Looks a little further, for an input that the original accepts."""
        tries = len(self._tried) + _TRIES_FOR_BETTER
        while finding.cost > 0 and (other := self._wander(tries, ends_at)):
            finding = min(finding, other, key=lambda each: each.cost)
        return finding

    def search(self, seeds: list[Seed]) -> Message:
        ends_at = time.process_time() + _PROCESSOR_SECONDS
        for script, test in seeds[:_MOST_SEEDS]:
            if time.process_time() > ends_at or self._false_leads > _MOST_FALSE_LEADS:
                break
            is_as_tested = not any(ECHO in step.source for step in script)
            finding = self._try(script, is_seed=is_as_tested)
            if finding and (example := self._example(finding)):
                if not is_as_tested:
                    return example.witness(None)
                as_tested = self._proven(finding) or example
                return example.witness({"id": test, "shouldAssert": as_tested.assertion})
        ends_at = time.process_time() + _PROCESSOR_SECONDS
        while self._false_leads <= _MOST_FALSE_LEADS and (finding := self._wander(_TRIES, ends_at)):
            if example := self._example(self._improved(finding, ends_at)):
                return example.witness(None)
        if self._wording and not self._false_leads:
            return {"outcome": "wording", "description": self._wording}
        return {"outcome": "none", "calls": self._calls, "hadLeads": self._false_leads > 0}
