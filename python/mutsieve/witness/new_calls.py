"""Makes calls that no test makes, from signatures and from the objects that a script holds."""

import argparse
import inspect
import random
from dataclasses import dataclass
from typing import Any

from ..calls.api import (
    SYNTAX,
    EntryPoint,
    Kind,
    awaited,
    is_statement,
    member_source,
    public_functions,
    public_methods,
)
from ..calls.arguments import Arguments
from ..calls.clues import Clues
from ..calls.scope import Scope
from ..calls.script import Script, Step, new_variable
from .command_lines import command_line
from .replay import Run

#: The values of a script's variables.
Names = dict[str, Any]


def _is_method(value: Any, name: str) -> bool:
    return inspect.ismethod(getattr(value, name, None))


def has_method(value: Any, entry: EntryPoint) -> bool:
    """Whether an object has the method itself, or forwards it to another object."""
    if entry.kind != "method" or entry.name == "__init__" or not _is_method(value, entry.name):
        return False
    return isinstance(getattr(value, entry.name).__self__, entry.owner)


def variables_before(run: Run, index: int) -> Names:
    return {s.name: run.names[s.name] for s in run.script[:index] if s.name in run.names}


@dataclass
class NewCalls:
    rng: random.Random
    scope: Scope
    clues: Clues
    arguments: Arguments
    #: The public functions that lead to the mutant, the nearest first.
    entries: list[EntryPoint]

    def call_on_object(self, names: Names, variable: str) -> Step:
        """Calls a method of one of the script's objects, or calls the object itself."""
        is_own = self.scope.is_project_class
        usable = [
            name
            for name, value in names.items()
            if is_own(type(value))
            or inspect.isfunction(value)
            or isinstance(value, argparse.ArgumentParser)
        ]
        receiver = self.rng.choice(usable + usable[-1:])
        value = names[receiver]
        if isinstance(value, argparse.ArgumentParser):
            words = command_line(value, self.clues.statement_texts, self.rng)
            return Step(variable, f"{receiver}.parse_args({words!r})")
        special = [
            name
            for name in (*SYNTAX, "__call__")
            if inspect.isfunction(getattr(type(value), name, None))
        ]
        if inspect.isfunction(value):
            # A decorator may attach functions to its wrapper, such as `cache_info`.
            methods = ["__call__", "__call__", *public_functions(vars(value))]
        else:
            methods = [*public_methods(value), *special]
        leading = [entry.name for entry in self.entries[:4] if has_method(value, entry)]
        if hasattr(type(value), "__getattr__"):
            methods += [name for name in self.arguments.known_names if _is_method(value, name)]
        method = self.rng.choice(leading if leading and self.rng.random() < 0.5 else methods)
        is_plain_call = inspect.isfunction(value) and method == "__call__"
        callee = value if is_plain_call else getattr(value, method)
        return self._step(receiver, method, "method", callee, names, variable)

    def _step(
        self, receiver: str, name: str, kind: Kind, callee: Any, names: Names, variable: str
    ) -> Step:
        if kind == "method" and name not in SYNTAX:
            given = [self.arguments.for_call(callee, name, names)]
            return Step(variable, awaited(member_source(receiver, name, kind, given), callee))
        # A property's function is not bound, so its first parameter is `self`.
        operands = self.arguments.parameters(callee)[kind != "method" :]
        given = [self.arguments.value(each, names) for each in operands]
        source = member_source(receiver, name, kind, given)
        return Step("" if is_statement(name, kind) else variable, source)

    def entry_call(self, runs: list[Run]) -> Script:
        """A call of a public function that leads to the mutant, on an object from `runs` if any."""
        entry = self.rng.choice(self.entries[:1] * 2 + self.entries[:6])
        name_of, arguments = self.scope.name_of, self.arguments
        if entry.kind in ("function", "classmethod", "staticmethod"):
            callee = getattr(entry.owner, entry.name)
            if entry.kind == "function":
                target = self.scope.imported(entry.owner.__name__, entry.name, callee)
            else:
                target = f"{name_of(entry.owner)}.{entry.name}"
            call = f"{target}({arguments.for_call(callee, entry.name, {})})"
            return (Step("_1", awaited(call, entry.function)),)
        holders = [
            (run, name)
            for run in runs
            for name, value in variables_before(run, len(run.script)).items()
            if isinstance(value, entry.owner) or has_method(value, entry)
        ]
        if entry.name == "__init__" or not holders:
            kind = self.rng.choice([entry.owner, entry.owner, *entry.owner.__subclasses__()])
            return (Step("_1", f"{name_of(kind)}({arguments.for_call(kind, kind.__name__, {})})"),)
        run, receiver = self.rng.choice(holders)
        script = run.completed
        names, variable = variables_before(run, len(script)), new_variable(script)
        callee = getattr(names[receiver], entry.name) if entry.kind == "method" else entry.function
        return (*script, self._step(receiver, entry.name, entry.kind, callee, names, variable))
