"""Makes calls that no test makes, from signatures and from the objects that a script holds."""

import argparse
import ast
import inspect
import random
from typing import Any

from _mutsieve.calls.api import (
    STATEMENTS,
    SYNTAX,
    EntryPoint,
    awaited,
    public_functions,
    public_methods,
)
from _mutsieve.calls.arguments import Arguments
from _mutsieve.calls.clues import Clues
from _mutsieve.calls.scope import Scope
from _mutsieve.calls.script import (
    Script,
    Step,
    new_variable,
    parse,
)
from _mutsieve.witness.command_lines import command_line
from _mutsieve.witness.replay import Run


def _is_method(value: Any, name: str) -> bool:
    return inspect.ismethod(getattr(value, name, None))


def has_method(value: Any, entry: EntryPoint) -> bool:
    """Whether an object has the method itself, or forwards it to another object."""
    if entry.kind != "method" or entry.name == "__init__" or not _is_method(value, entry.name):
        return False
    return isinstance(getattr(value, entry.name).__self__, entry.owner)


def variables_before(run: Run, index: int) -> dict[str, Any]:
    return {s.name: run.names[s.name] for s in run.script[:index] if s.name in run.names}


class NewCalls:
    """`entries` are the public functions that lead to the mutant, the nearest first."""

    def __init__(
        self,
        rng: random.Random,
        scope: Scope,
        clues: Clues,
        arguments: Arguments,
        entries: list[EntryPoint],
    ) -> None:
        self._rng = rng
        self._pick = rng.choice
        self._scope = scope
        self._clues = clues
        self._arguments = arguments
        self._entries = entries

    def call_on_object(self, names: dict[str, Any], variable: str) -> Step:
        """A call on, or of, one of the script's objects."""
        is_own = self._scope.is_project_class
        usable = [
            name
            for name, value in names.items()
            if is_own(type(value))
            or inspect.isfunction(value)
            or isinstance(value, argparse.ArgumentParser)
        ]
        receiver = self._pick(usable + usable[-1:])
        value = names[receiver]
        if isinstance(value, argparse.ArgumentParser):
            words = command_line(value, self._clues.statement_texts, self._rng)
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
        leading = [entry.name for entry in self._entries[:4] if has_method(value, entry)]
        if hasattr(type(value), "__getattr__"):
            methods += [name for name in self._arguments.known_names if _is_method(value, name)]
        method = self._pick(leading if leading and self._rng.random() < 0.5 else methods)
        return self._method_call(receiver, value, method, names, variable)

    def _method_call(
        self, receiver: str, value: Any, method: str, names: dict[str, Any], variable: str
    ) -> Step:
        is_plain_call = inspect.isfunction(value) and method == "__call__"
        callee = value if is_plain_call else getattr(value, method)
        if method in SYNTAX:
            operands = [
                self._arguments.value(parameter, names)
                for parameter in self._arguments.parameters(callee)
            ]
            source = ast.unparse(parse(SYNTAX[method].format(receiver, *operands)))
            return Step("" if method in STATEMENTS else variable, source)
        target = receiver if method == "__call__" else f"{receiver}.{method}"
        return Step(
            variable,
            awaited(f"{target}({self._arguments.for_call(callee, method, names)})", callee),
        )

    def entry_call(self, runs: list[Run]) -> Script:
        """A call of a public function that leads to the mutant, on an object from `runs` if any."""
        entry = self._pick(self._entries[:1] * 2 + self._entries[:6])
        name_of, arguments = self._scope.name_of, self._arguments
        if entry.kind in ("function", "classmethod", "staticmethod"):
            callee = getattr(entry.owner, entry.name)
            if entry.kind == "function":
                target = self._scope.imported(entry.owner.__name__, entry.name, callee)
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
            kind = self._pick([entry.owner, entry.owner, *entry.owner.__subclasses__()])
            return (Step("_1", f"{name_of(kind)}({arguments.for_call(kind, kind.__name__, {})})"),)
        run, receiver = self._pick(holders)
        script = run.script[:-1] if run.error else run.script
        names, variable = variables_before(run, len(script)), new_variable(script)
        if entry.kind == "getter":
            return (*script, Step(variable, f"{receiver}.{entry.name}"))
        if entry.kind == "setter":
            value = arguments.value(arguments.parameters(entry.function)[1], names)
            return (*script, Step("", f"{receiver}.{entry.name} = {value}"))
        return (*script, self._method_call(receiver, names[receiver], entry.name, names, variable))
