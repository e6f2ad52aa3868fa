"""The search for one mutant: the tests' own calls first, then calls near them."""

import inspect
import random
import re
import time
from typing import NamedTuple

from ..calls.annotations import parse_definition
from ..calls.api import EntryPoint
from ..calls.arguments import Arguments, RecordedArguments
from ..calls.clues import Clues
from ..calls.running import Interrupted
from ..calls.samples import ECHO_CALLBACK
from ..calls.scope import Scope
from ..calls.script import Script, is_runnable
from ..calls.shrinking import Shrinker
from ..channel import Message
from .difference import Comparison, Difference, differences, holds_pickle
from .doubts import doubt_about
from .edits import ScriptEditor
from .example import Example, examples
from .handlers import first_function
from .literal_edits import with_floats_rounded
from .new_calls import NewCalls
from .replay import Replayer, Run
from .sentences import wording_sentence

_MOST_SEEDS, _MOST_KEPT, _LONGEST_SCRIPT = 80, 60, 32
_TRIES, _FEW_TRIES, _TRIES_FOR_BETTER, _SHRINKS = 800, 120, 80, 250
#: The counts above end the search, so that it is repeatable. This limit is only for slow code.
_CPU_SECONDS = 1.5
#: A search that time ends after this many tries counts as finished.
_ENOUGH_TRIES = 200
_MOST_UNPROVABLE = 12
_READS_DATE = re.compile(r"\.(now|utcnow|today)\(")


class Seed(NamedTuple):
    """A script that was recorded from a test."""

    script: Script
    test: str


def _gives_date(script: Script) -> bool:
    return any(name in step.source for step in script for name in ("now=", "today="))


class MutantSearch:
    def __init__(
        self,
        mutant: Message,
        scope: Scope,
        replayer: Replayer,
        clues: Clues,
        recorded: RecordedArguments,
        entries: list[EntryPoint],
        attempt: int,
    ) -> None:
        self._rng = rng = random.Random(f"{mutant['fingerprint']} {attempt}")
        self._mutant = mutant
        self._scope = scope
        self._replayer = replayer
        self._change, self._alters_text = clues.change, clues.alters_text
        function = mutant["function"]
        lines = enumerate(function["original"].split("\n"), function["lines"][0])
        self._lines_reading_date = {number for number, line in lines if _READS_DATE.search(line)}
        self._arguments = Arguments(rng, scope, recorded, clues)
        self._new_calls = NewCalls(rng, scope, clues, self._arguments, entries)
        self._editor = ScriptEditor(self._new_calls)
        self._tried: set[Script] = set()
        #: Runs to go on from: those that reach the statement, the function, and neither.
        self._kept: tuple[list[Run], list[Run], list[Run]] = ([], [], [])
        #: Runs in which only a `repr` differed. A later call may show the difference properly.
        self._infected: list[Run] = []
        #: The latest run, if it ended with a function. That shows nothing until it is called.
        self._unfinished: Run | None = None
        self._behaviours: dict[object, int] = {}
        self._wording: str | None = None
        #: Differences for which no test could be written that shows them.
        self._unprovable = 0
        self._calls = 0
        self._was_cut_short = False

    def _distance(self, run: Run) -> int:
        first, last = self._mutant["statement"]
        if self._mutant["runsAtImport"] or any(first <= line <= last for line in run.lines):
            return 0
        return 1 if run.lines else 2

    def _keep(self, run: Run, distance: int, is_seed: bool) -> None:
        """Keeps a run to edit later if it behaves in a new way, and now and then if not."""
        if run.error and not run.is_deliberate and not is_seed and any(self._kept[:2]):
            return
        last = run.script[-1]
        # A decorator and its wrapper have the same type, so their code tells them apart.
        kind = run.result.__code__ if inspect.isfunction(run.result) else type(run.result)
        result = kind, run.observations.values.get(last.name, "")[:1]
        behaviour = (
            frozenset(run.lines),
            type(run.error),
            result,
            last.source.count("="),
            bool(run.clocks),
        )
        self._behaviours[behaviour] = count = self._behaviours.get(behaviour, 0) + 1
        kept = self._kept[distance]
        if count <= (4 if is_seed else 1) or self._rng.random() < 0.03:
            kept.append(run)
            if len(kept) > _MOST_KEPT:
                del kept[self._rng.randrange(len(kept))]

    def _compare(self, original: Run, is_seed: bool) -> Comparison | None:
        mutated = self._replayer.run(original.script, is_mutated=True)
        if mutated is None:
            return None
        if len(mutated.script) < len(original.script):
            shorter = self._replayer.run(mutated.script, is_mutated=False)
            return self._compare(shorter, is_seed) if shorter else None
        if original.error and not (original.is_deliberate or is_seed):
            return None
        found = differences(original, mutated, self._change)
        return Comparison(original, mutated, found) if found else None

    def _repeats(self, comparison: Comparison) -> list[Difference]:
        """The differences, less those that also show between two runs of the original."""
        again = self._replayer.run(comparison.original.script, is_mutated=False)
        if again is None or len(again.script) != len(comparison.original.script):
            return []
        unstable = {each[:2] for each in differences(comparison.original, again, self._change)}
        return [each for each in comparison.differences if each[:2] not in unstable]

    def _shows_hidden_state(self, comparison: Comparison) -> bool:
        """Whether only a `repr` differs, though the mutant changes logic and not text."""
        is_display = self._mutant["function"]["name"] in ("__repr__", "__str__")
        is_restyled = self._alters_text and all(d.is_restyled for d in comparison.differences)
        is_textual = is_display or self._mutant["seemsHarmless"] or is_restyled
        return not is_textual and all(d.subject.startswith("repr(") for d in comparison.differences)

    def _try(self, script: Script, is_seed: bool = False) -> Comparison | None:
        if script in self._tried or len(script) > _LONGEST_SCRIPT or not is_runnable(script):
            return None
        self._tried.add(script)
        if any(holds_pickle(step.source) for step in script):
            return None
        original = self._replayer.run(script, is_mutated=False)
        if original is None:
            return None
        if original.lines & self._lines_reading_date and not _gives_date(script):
            return None  # It reads today's date, so a test of it could fail on another day.
        is_seed = is_seed and original.script == script
        if inspect.isfunction(original.result) and not is_seed:
            self._unfinished = original
        self._keep(original, distance := self._distance(original), is_seed)
        if distance > 0:
            return None
        self._calls += 1
        comparison = self._compare(original, is_seed)
        if comparison is None or (comparison.is_wording and self._wording):
            return None
        if self._shows_hidden_state(comparison):
            self._infected = [*self._infected[-_MOST_KEPT:], original]
            return None
        comparison = comparison._replace(differences=self._repeats(comparison))
        if comparison.differences and comparison.is_wording:
            self._wording = wording_sentence(comparison)
            return None
        return comparison if comparison.differences else None

    def _proven(self, comparison: Comparison) -> Example | None:
        """The first test for it that passes on the original and fails on the mutant."""
        for example in examples(comparison, self._scope):
            passes = self._replayer.passes
            if passes(example.module, False) and passes(example.module, True) is False:
                return example
        return None

    def _shrunk(self, comparison: Comparison) -> list[Comparison]:
        """Ever simpler comparisons, from the given one on."""
        chain = [comparison]

        def attempt(script: Script) -> Script | None:
            original = self._replayer.run(script, is_mutated=False)
            smaller = self._compare(original, is_seed=False) if original else None
            if smaller is None or smaller.is_wording or smaller.cost > chain[-1].cost:
                return None
            chain.append(smaller)
            return smaller.original.script

        # A test's computed inputs are recorded to 17 digits, which nobody would type.
        script = comparison.original.script
        shorter = dict.fromkeys(with_floats_rounded(script, places) for places in (2, 4, 8))
        script = next(filter(None, (attempt(each) for each in shorter if each != script)), script)
        list(Shrinker(is_minimal=False).shrink(script, attempt, _SHRINKS))
        return chain

    def _example(self, comparison: Comparison) -> Example | None:
        example = next(filter(None, map(self._proven, reversed(self._shrunk(comparison)))), None)
        self._unprovable += example is None
        return example

    def _next_script(self) -> Script:
        unfinished, self._unfinished = self._unfinished, None
        if unfinished:
            return self._editor.with_result_used(unfinished)
        reaching, entering, others = self._kept
        if self._rng.random() < (0.12 if reaching else 0.2 if entering else 0.7):
            return self._new_calls.entry_call([*reaching, *entering, *others])
        near = reaching if reaching and self._rng.random() < 0.85 else entering or reaching
        near = self._infected if self._infected and self._rng.random() < 0.6 else near
        candidates = self._rng.choices(near or others, k=3)
        return self._editor.changed(min(candidates, key=lambda run: len(run.script)))

    def _has_seen_enough(self) -> bool:
        """A mutant that looks harmless gets a shorter search, once its line has been reached."""
        if self._mutant["seemsHarmless"]:
            return (
                self._calls >= (_FEW_TRIES // 6 if self._wording else _FEW_TRIES)
                or len(self._tried) > _TRIES // 2
            )
        # A change to code may first show as wording and still matter, so its search goes on.
        return self._wording is not None and self._change != "code" and self._calls >= _FEW_TRIES

    def _is_past(self, ends_at: float) -> bool:
        is_past = time.process_time() > ends_at
        self._was_cut_short |= is_past
        return is_past

    def _explore(self, tries: int, ends_at: float) -> Comparison | None:
        for _ in range(tries * 3):
            if len(self._tried) >= tries or self._has_seen_enough() or self._is_past(ends_at):
                break
            self._arguments.is_thorough = len(self._tried) > _TRIES // 4
            try:
                script = self._next_script()
            except (Exception, Interrupted):  # The edit did not suit, or an object raised.
                continue
            if comparison := self._try(script):
                return comparison
        return None

    def _improved(self, comparison: Comparison, ends_at: float) -> Comparison:
        """Looks a little further, for an input that the original accepts."""
        tries = len(self._tried) + _TRIES_FOR_BETTER
        while comparison.cost > 0 and (other := self._explore(tries, ends_at)):
            comparison = min(comparison, other, key=lambda each: each.cost)
        return comparison

    def _witness(self, example: Example, existing_test: Message | None) -> Message:
        called = first_function(parse_definition(self._mutant["function"]["original"]))
        is_direct = called is not None and f"{called.name}(" in example.body
        raised = "" if existing_test else example.raised
        doubt = doubt_about(example.assertion, raised, called if is_direct else None)
        return example.witness(existing_test) | ({"doubt": doubt} if doubt else {})

    def search(self, seeds: list[Seed]) -> Message:
        seconds = _CPU_SECONDS * self._mutant["effort"]
        ends_at = time.process_time() + seconds
        for script, test in seeds[:_MOST_SEEDS]:
            if self._is_past(ends_at) or self._unprovable > _MOST_UNPROVABLE:
                break
            is_as_tested = not any(ECHO_CALLBACK in step.source for step in script)
            comparison = self._try(script, is_seed=is_as_tested)
            if comparison and (example := self._example(comparison)):
                if not is_as_tested:
                    return self._witness(example, None)
                as_tested = self._proven(comparison) or example
                return self._witness(example, {"id": test, "shouldAssert": as_tested.assertion})
        ends_at = time.process_time() + seconds
        while self._unprovable <= _MOST_UNPROVABLE and (
            comparison := self._explore(_TRIES, ends_at)
        ):
            if example := self._example(self._improved(comparison, ends_at)):
                return self._witness(example, None)
        if self._wording and not self._unprovable:
            return {"outcome": "wording", "description": self._wording}
        return {
            "outcome": "none",
            "calls": self._calls,
            "wasUnrepeatable": self._unprovable > 0,
            "isUnfinished": self._was_cut_short and len(self._tried) < _ENOUGH_TRIES,
        }
