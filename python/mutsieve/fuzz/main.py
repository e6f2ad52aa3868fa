"""Imports one module in a working copy, then fuzzes each function that mutsieve names."""

import contextlib
import inspect
import os

from ..calls.values import ValuePools
from ..channel import Channel, Message
from .caller import Caller
from .cases import statements_of
from .examples import documented_examples, proposed_example
from .fuzzer import Failure, FunctionFuzzer, tally
from .instances import Instances
from .lines import body_lines
from .members import LoadedModule, Member, UnreachableError, find_member, load
from .mutation import Vocabulary
from .outcomes import describe
from .plans import call_for
from .regression import as_method, regression_test
from .triage import finding

_DRAWN = 60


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

    def _described(self, member: Member, failure: Failure) -> Message:
        outcome, case = failure.outcome, failure.case
        test = regression_test(member.name, case, outcome, self._loaded, self._caller.seconds)
        return {
            **finding(outcome, case, failure.verdict),
            "call": "\n".join(statements_of(case)),
            "test": as_method(test) if self._settings.get("isUnittest") else test,
            "count": failure.count,
        }

    def fuzz(self, request: Message) -> Message:
        member = find_member(self._loaded.module, request["name"], request["kind"])
        parsed = filter(None, map(proposed_example, request["proposals"]))
        proposed = [step for each in parsed if (step := call_for(member, each))]
        called_as = member.callee.rpartition(".")[2]
        shown = documented_examples(called_as, inspect.getdoc(member.function) or "")
        documented = [step for each in shown if (step := call_for(member, each))]
        seed, instances = self._settings["seed"], self._instances_for(member)
        vocabulary = Vocabulary(seed, self._settings["canDraw"])
        fuzzer = FunctionFuzzer(member, instances, self._caller, vocabulary, seed)
        fuzzer.run(proposed + documented, self._settings["calls"], self._values)
        own = self._loaded.module.__file__
        return {
            **tally(fuzzer.counts, fuzzer.obstacles),
            "modelInputs": len(proposed),
            "isCutShort": fuzzer.is_cut_short,
            "reached": sorted(line for path, line in fuzzer.reached if path == own and line),
            "findings": [self._described(member, each) for each in fuzzer.failures()],
        }


def main() -> None:
    channel = Channel()
    settings = channel.request()
    caller = Caller(settings["seconds"], settings["seed"])
    root, lines = os.getcwd(), body_lines(settings["path"])
    try:
        loaded = load(settings["module"], settings["path"])
    except BaseException as error:
        channel.send({"problem": describe(error, "exception", "", root).traceback, "lines": lines})
        os._exit(0)
    os.chdir(root)
    fuzzer = ModuleFuzzer(loaded, caller, settings)
    channel.send({"problem": None, "lines": lines})
    while request := channel.receive():
        try:
            channel.send(fuzzer.fuzz(request))
        except UnreachableError as error:
            channel.send({"skipped": str(error)})
        except Exception as error:
            # Inspecting the project's objects can raise anything, and other functions may be fine.
            channel.send({"skipped": f"mutsieve could not work out how to call it: {error!r:.200}"})
