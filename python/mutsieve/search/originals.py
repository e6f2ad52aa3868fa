"""The runs of programs on the original code, which the searches for all mutants share."""

from dataclasses import replace

from ..channel import Message
from .focus import Focus
from .host.elsewhere import RunnerElsewhere
from .host.runner import Runner, Trace
from .host.surroundings import disturbances
from .program import Program, Step
from .seeds.suite import Origin, Suite

_MOST_KEPT = 4000


def _passing(origin: Origin) -> Program:
    steps = [step for step in origin.whole.steps if step.role != "raises"]
    return replace(origin.whole, steps=(*steps, Step("pass")))


class Originals:
    def __init__(self, runner: Runner) -> None:
        self.suite, self.runner = Suite(runner.copy), runner
        self._traces: dict[Program, Trace] = {}
        self._reruns: dict[Program, Trace] = {}
        self._inventories: dict[object, Trace] = {}
        #: Each program that has exposed a mutant, the latest last, and what it was shrunk to.
        self.shortest: dict[Program, Program] = {}
        self._described: set[str] = set()
        #: The runner in other surroundings, the milder ones that are left, and who can run there.
        self._other: Runner | None = None
        self._milder: list[Message] | None = None
        self._runs_elsewhere: dict[str, bool] = {}

    def close(self) -> None:
        for runner in filter(None, (self.runner, self._other)):
            runner.close()

    def _move_on(self) -> bool:
        """Starts a host in the next surroundings. False if there are none."""
        start = self.runner.start
        if self._milder is None:
            seen = self.runner.survey()["variables"]
            self._milder = disturbances(seen, self.runner.copy, start["fixedVariables"])
        # The last keeps the secrets, which is only for a project that cannot start without them.
        if len(self._milder) <= (0 if self._other and self._other.is_broken else 1):
            return False
        if self._other:
            self._other.close()
        self._other = RunnerElsewhere(
            {**start, "disturbance": self._milder.pop(0)}, start["elsewhere"]
        )
        return True

    def elsewhere(self, origin: Origin) -> Runner:
        """A runner with other variables, clock and hashes, as far as a test can run with them."""
        if not self.runner.start.get("elsewhere"):
            return self.runner
        while origin.id not in self._runs_elsewhere:
            whole = _passing(origin)
            # A test that does not get to its end here says nothing about other surroundings.
            is_fit = self._other is not None and (
                not self.run(whole).is_complete or self._other.run(whole, origin).is_complete
            )
            if is_fit or not self._move_on():
                self._runs_elsewhere[origin.id] = is_fit
        # If no second host starts, no value is known to hold, and every run there fails.
        other = self._other
        return (
            other if other and (self._runs_elsewhere[origin.id] or other.is_broken) else self.runner
        )

    def _run(self, program: Program, **options: object) -> Trace:
        return self.runner.run(program, self.suite.origins[program.test], **options)

    def run(self, program: Program) -> Trace:
        if program not in self._traces:
            if len(self._traces) > _MOST_KEPT:
                self._traces, self._reruns, self._inventories = {}, {}, {}
            self._traces[program] = self._run(program, trace="lines")
        return self._traces[program]

    @property
    def keeps_secrets(self) -> bool:
        """Whether the project has failed to start with other values for them."""
        return self._milder == []

    def rerun(self, program: Program) -> Trace:
        """A run elsewhere, which shows the values that come from chance or from the machine."""
        if program not in self._reruns:
            origin = self.suite.origins[program.test]
            self._reruns[program] = self.elsewhere(origin).run(program, origin)
        return self._reruns[program]

    def with_inventory(self, program: Program, focus: Focus) -> Trace:
        key = program, focus.module, focus.owner, focus.name
        if key not in self._inventories:
            wanted = {
                "module": focus.module,
                "functions": focus.functions,
                "callers": [*focus.callers],
            }
            found = self._run(program, inventory=wanted, trace="calls")
            self._inventories[key] = replace(self.run(program), inventory=found.inventory)
        return self._inventories[key]

    def reaching(self, focus: Focus) -> list[Program]:
        """Variations that run the mutant's statement and have exposed another mutant."""
        programs = dict.fromkeys(each for each in reversed(self.shortest.values()) if each.changes)
        found = [each for each in programs if focus.distance(self.run(each).places) == 0]
        return sorted(found, key=lambda each: len(each.changes))

    def describe(self, tests: list[str]) -> None:
        new = [test for test in tests if test not in self._described]
        self._described.update(new)
        for described in self.runner.describe(new) if new else ():
            self.suite.add(described)

    def whole(self, origin: Origin) -> Trace:
        return self.run(_passing(origin))

    def obstacle(self, tests: list[str]) -> str:
        """Why none of these tests can be varied, if none can."""
        self.describe(tests)
        refusal = ""
        for origin in filter(None, map(self.suite.origins.get, tests or [""])):
            if not (trace := self.whole(origin)).was_stopped:
                return ""
            refusal = refusal or trace.refusal
        if refusal:
            return f"the sandbox refuses what its tests need ({refusal})"
        return "the tests cannot be collected in the sandbox" if self.runner.is_broken else ""
