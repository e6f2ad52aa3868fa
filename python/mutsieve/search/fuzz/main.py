"""Fuzzes each function that mutsieve names: with plain calls, or inside the project's tests."""

import contextlib
import inspect
import os
import sys
from functools import partial

from ...channel import Channel, Message
from ..edits.literals import Vocabulary
from ..focus import Focus
from ..host.runner import Runner
from ..oracles.crashes import finding
from ..oracles.outcomes import describe
from ..originals import Originals
from ..program import lines_of
from ..seeds.cases import case_of, statements_of
from ..seeds.examples import documented_examples, proposed_example
from ..seeds.instances import Instances
from ..seeds.members import LoadedModule, Member, UnreachableError, find_member, load
from ..seeds.plans import call_for
from ..values.pools import ValuePools
from ..write.regression import as_method, regression_in_place_of, regression_test
from .caller import Caller
from .fuzzer import Crash
from .in_tests import FuzzerInTests, nearest_tests
from .lines import body_lines
from .plain import PlainFuzzer

_DRAWN = 60
#: A run of a test costs far more than a plain call, so it counts as this many.
_CALLS_IN_A_RUN = 4


def _finding(failure: Crash, call: list[str], test: str) -> Message:
    described = finding(failure.outcome, case_of(failure.program), failure.verdict)
    return {**described, "call": "\n".join(call), "test": test, "count": failure.count}


def fuzz_in_tests(caller: Caller, start: Message, request: Message) -> Message:
    place = {"statement": request["aim"], "changed": request["aim"], "function": request}
    texts = dict.fromkeys(("text", "originalText"), start["text"])
    focus = Focus({"file": start["path"], "module": start["module"], **texts, **place})
    caller.originals.runner.prepare(start["module"], None)
    tests = nearest_tests(caller.originals, focus)
    if obstacle := caller.originals.obstacle(tests):
        return {"skipped": obstacle}
    fuzzer = FuzzerInTests(caller, focus, start["seed"])
    fuzzer.run(tests, -(-start["calls"] // _CALLS_IN_A_RUN))
    if not fuzzer.reached:
        return {"skipped": "no variation of a test leads to it"}
    findings = []
    for each in fuzzer.failures():
        origin = caller.originals.suite.origins[each.program.test]
        call = [f"# With the set-up of {origin.test.name}", *lines_of(each.program.steps)]
        test = regression_in_place_of(origin, focus.name, each.program, each.outcome)
        findings.append(_finding(each, call, test))
    return {**fuzzer.tally(start["path"]), "modelInputs": 0, "findings": findings}


class ModuleFuzzer:
    def __init__(self, loaded: LoadedModule, caller: Caller, settings: Message) -> None:
        self._loaded = loaded
        self._caller = caller
        self._settings = settings
        self._values = ValuePools(_DRAWN if settings["canDraw"] else 0, settings["seed"])
        self._instances: dict[type, Instances] = {}

    def _instances_for(self, member: Member) -> Instances | None:
        cls = member.owner
        if cls is None or not member.needs_instance:
            return None
        if cls not in self._instances:
            methods = []
            for name in self._settings["publicMethods"]:
                if name.rpartition(".")[0] == member.name.rpartition(".")[0]:
                    with contextlib.suppress(UnreachableError):
                        methods.append(find_member(self._loaded.module, name, "method"))
            bound = [method for method in methods if method.needs_instance]
            self._instances[cls] = Instances(cls, bound, self._caller)
        return self._instances[cls]

    def _described(self, member: Member, failure: Crash) -> Message:
        case = case_of(failure.program)
        test = regression_test(
            member.name, case, failure.outcome, self._loaded, self._caller.seconds
        )
        test = as_method(test) if self._settings.get("isUnittest") else test
        return _finding(failure, statements_of(case), test)

    def fuzz(self, request: Message) -> Message:
        member = find_member(self._loaded.module, request["name"], request["kind"])
        parsed = filter(None, map(proposed_example, request["proposals"]))
        proposed = [step for each in parsed if (step := call_for(member, each))]
        called_as = member.callee.rpartition(".")[2]
        shown = documented_examples(called_as, inspect.getdoc(member.function) or "")
        documented = [step for each in shown if (step := call_for(member, each))]
        seed, instances = self._settings["seed"], self._instances_for(member)
        vocabulary = Vocabulary(seed, self._settings["canDraw"])
        fuzzer = PlainFuzzer(member, instances, self._caller, vocabulary, seed)
        fuzzer.run(proposed + documented, self._settings["calls"], self._values)
        findings = [self._described(member, each) for each in fuzzer.failures()]
        return {
            **fuzzer.tally(self._settings["path"]),
            "modelInputs": len(proposed),
            "findings": findings,
        }


def _skipped(error: Exception) -> Message:
    # Inspecting the project's objects can raise anything, and other functions may be fine.
    other = f"mutsieve could not work out how to call it: {error!r:.200}"
    return {"skipped": str(error) if isinstance(error, UnreachableError) else other}


def main() -> None:
    channel = Channel()
    start, root = channel.request(), os.getcwd()
    caller = Caller(Originals(Runner(start, root)), start["seconds"], start["seed"])
    if start["driver"]:
        sys.path.insert(0, root)
        channel.serve(partial(fuzz_in_tests, caller, start), _skipped)
        return
    lines = body_lines(start["path"])
    try:
        loaded = load(start["module"], start["path"])
    except BaseException as error:
        channel.send({"problem": describe(error, "", root).traceback, "lines": lines})
        os._exit(0)
    os.chdir(root)
    channel.send({"problem": None, "lines": lines})
    channel.serve(ModuleFuzzer(loaded, caller, start).fuzz, _skipped)
