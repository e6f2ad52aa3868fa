"""The runs of drafts on the original code, which the searches for all mutants share."""

from collections.abc import Iterator
from dataclasses import replace

from .draft import Draft, Step
from .focus import Focus
from .inlining import inlined_fixtures
from .runner import Runner, Trace
from .suite import Origin, Suite
from .unrolling import turns

_MOST_ENDINGS, _MOST_KEPT, _ENOUGH_TESTS = 4, 4000, 8


class Originals:
    def __init__(self, runner: Runner, suite: Suite) -> None:
        self.suite, self._runner = suite, runner
        self._traces: dict[Draft, Trace] = {}
        self._reruns: dict[Draft, Trace] = {}
        self._inventories: dict[object, Trace] = {}
        #: Each draft that has exposed a mutant, the latest last, and what it was shrunk to.
        self.shortest: dict[Draft, Draft] = {}
        self._described: set[str] = set()

    def _run(self, draft: Draft, **options: object) -> Trace:
        return self._runner.run(draft, self.suite.origins[draft.test], **options)

    def run(self, draft: Draft) -> Trace:
        if draft not in self._traces:
            if len(self._traces) > _MOST_KEPT:
                self._traces, self._reruns, self._inventories = {}, {}, {}
            self._traces[draft] = self._run(draft, isTraced=True)
        return self._traces[draft]

    def rerun(self, draft: Draft) -> Trace:
        """A second run, untraced, which shows what varies by itself."""
        if draft not in self._reruns:
            self._reruns[draft] = self._run(draft)
        return self._reruns[draft]

    def passes_in_every_case(self, draft: Draft) -> bool:
        """pytest will run it with each parameter of its fixtures."""
        first = self.rerun(draft)
        others = (self._run(draft, case=each) for each in range(1, first.cases))
        return first.is_complete and all(each.is_complete for each in others)

    def seconds_of(self, draft: Draft) -> float:
        return (self._traces.get(draft) or self.rerun(draft)).seconds

    def with_inventory(self, draft: Draft, module: str, functions: list[str]) -> Trace:
        key = draft, module, tuple(functions)
        if key not in self._inventories:
            found = self._run(draft, inventory={"module": module, "functions": functions})
            self._inventories[key] = replace(self.run(draft), inventory=found.inventory)
        return self._inventories[key]

    def reaching(self, focus: Focus) -> list[Draft]:
        """Variations that run the mutant's statement and have exposed another mutant."""
        drafts = dict.fromkeys(each for each in reversed(self.shortest.values()) if each.changes)
        found = [each for each in drafts if focus.distance(self.run(each).places) == 0]
        return sorted(found, key=lambda each: len(each.changes))

    def describe(self, tests: list[str]) -> None:
        new = [test for test in tests if test not in self._described]
        self._described.update(new)
        for described in self._runner.describe(new) if new else ():
            self.suite.add(described)

    def _whole(self, origin: Origin) -> Trace:
        passing = [step for step in origin.whole.steps if step.role != "raises"]
        return self.run(replace(origin.whole, steps=(*passing, Step("pass"))))

    def warm_up(self, tests: list[str]) -> None:
        self.describe(tests)
        for origin in filter(None, map(self.suite.origins.get, tests[:1])):
            self._whole(origin)

    def obstacle(self, tests: list[str]) -> str:
        """Why none of these tests can be varied, if none can."""
        refusal = ""
        for origin in filter(None, map(self.suite.origins.get, tests)):
            if not (trace := self._whole(origin)).was_stopped:
                return ""
            refusal = refusal or trace.refusal
        if refusal:
            return f"the sandbox refuses what its tests need ({refusal})"
        return "the tests cannot be collected in the sandbox" if self._runner.is_broken else ""

    def _endings(self, origin: Origin, focus: Focus) -> Iterator[tuple[float, Draft]]:
        """The test up to each step that uses the project, with its distance from the mutant."""
        whole, trace = origin.whole, self._whole(origin)
        if trace.was_stopped:
            return
        places, kept, index = set(trace.lines.get(-1, ())), list[Step](), 0
        yield focus.distance(places), replace(whole, steps=(Step("pass"),))
        for draft in inlined_fixtures(self.suite, origin) if focus.distance(places) < 2 else ():
            yield focus.distance(self.run(draft).own_places) + 0.3, draft
        for step in whole.steps:
            draft = replace(whole, steps=(*kept, step))
            if step.role == "raises":
                yield focus.distance(self.run(draft).places), draft
                continue
            own = set(trace.lines.get(index, ()))
            index += 1
            places |= own
            if own:
                # One turn of a loop makes a better test than all of them.
                for turn in turns(step, kept) if focus.distance(own) < 2 else ():
                    single = replace(whole, steps=(*kept, *turn))
                    yield focus.distance(self.run(single).places), single
                # Steps that only follow the mutant's code come after those that run it.
                distance = min(focus.distance(own), focus.distance(places) + 0.5)
                yield distance + 0.2 * step.code.startswith("for "), draft
            # A call inside an assertion is kept only if it may have changed something.
            if step.role != "checked" or (own and _may_change(step)):
                kept.append(step)
        if kept and not trace.lines.get(index - 1) and kept[-1].binds:
            yield focus.distance(places) + 0.6, replace(whole, steps=tuple(kept))

    def seeds(self, tests: list[str], focus: Focus) -> list[Draft]:
        """The tests' own steps that come nearest to a mutant."""
        self.describe(tests)
        found: list[tuple[float, int, int, Draft]] = []
        reaching = 0
        for origin in filter(None, map(self.suite.origins.get, tests)):
            endings = sorted(
                self._endings(origin, focus),
                key=lambda pair: pair[0] + 0.7 * (pair[1].steps[-1].code == "pass"),
            )
            for turn, (distance, draft) in enumerate(endings[:_MOST_ENDINGS]):
                distance += 0.7 * (draft.steps[-1].code == "pass")
                entered = (
                    self.run(draft).entered.get(len(draft.steps) - 1, []) if distance < 1 else []
                )
                depth = entered.index(focus.name) if focus.name in entered else len(entered)
                found.append(
                    (distance, turn, depth if distance < 1 else -len(draft.parameters), draft)
                )
            reaching += bool(endings and endings[0][0] < 0.3)
            if reaching == _ENOUGH_TESTS:
                break
        found.sort(key=lambda each: (*each[:3], len(each[3].steps)))
        nearest = found[0][0] if found else 0
        unique = {
            (draft.steps, draft.parameters): draft
            for d, *_, draft in reversed(found)
            if d < nearest + 2
        }
        return [
            draft for *_, draft in found if unique.get((draft.steps, draft.parameters)) is draft
        ]


def _may_change(step: Step) -> bool:
    """A method may change its object. A plain function in an assertion seldom changes anything."""
    return "." in step.code.partition("(")[0] and ".get(" not in step.code
