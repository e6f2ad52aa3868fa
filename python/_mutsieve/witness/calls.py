"""Makes calls that no test makes, from signatures and from the objects that a script holds."""

import argparse
import ast
import inspect
import random
from typing import Any

from _mutsieve.witness.api import STATEMENTS, SYNTAX, Entry, awaited
from _mutsieve.witness.arguments import Supplier, public_functions, public_methods
from _mutsieve.witness.command_lines import command_line
from _mutsieve.witness.literals import Clues
from _mutsieve.witness.replay import Run
from _mutsieve.witness.script import (
    Script,
    Step,
    new_variable,
    parse,
)
from _mutsieve.witness.vocabulary import Vocabulary


def _is_method(value: Any, name: str) -> bool:
    return inspect.ismethod(getattr(value, name, None))


def has_method(value: Any, entry: Entry) -> bool:
    """Its own, or one that it hands on from another object."""
    if entry.kind != "method" or entry.name == "__init__" or not _is_method(value, entry.name):
        return False
    return isinstance(getattr(value, entry.name).__self__, entry.owner)


def variables_before(run: Run, index: int) -> dict[str, Any]:
    return {name: run.names[name] for name, _ in run.script[:index] if name in run.names}


class Calls:
    """`entries` are the public functions that lead to the mutant, the nearest first."""

    def __init__(
        self,
        chance: random.Random,
        vocabulary: Vocabulary,
        clues: Clues,
        supplier: Supplier,
        entries: list[Entry],
    ) -> None:
        self._chance = chance
        self._pick = chance.choice
        self._vocabulary = vocabulary
        self._clues = clues
        self._supplier = supplier
        self._entries = entries

    def use(self, names: dict[str, Any], variable: str) -> Step:
        """A call on, or of, one of the script's objects."""
        is_own = self._vocabulary.is_project_class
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
            words = command_line(value, self._clues.statement_texts, self._chance)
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
        aimed = [entry.name for entry in self._entries[:4] if has_method(value, entry)]
        if hasattr(type(value), "__getattr__"):
            methods += [name for name in self._supplier.known_names if _is_method(value, name)]
        method = self._pick(aimed if aimed and self._chance.random() < 0.5 else methods)
        return self._method_call(receiver, value, method, names, variable)

    def _method_call(
        self, receiver: str, value: Any, method: str, names: dict[str, Any], variable: str
    ) -> Step:
        is_plain_call = inspect.isfunction(value) and method == "__call__"
        callee = value if is_plain_call else getattr(value, method)
        if method in SYNTAX:
            operands = [self._supplier.value(slot, names) for slot in self._supplier.slots(callee)]
            source = ast.unparse(parse(SYNTAX[method].format(receiver, *operands)))
            return Step("" if method in STATEMENTS else variable, source)
        spoken = receiver if method == "__call__" else f"{receiver}.{method}"
        return Step(
            variable,
            awaited(f"{spoken}({self._supplier.arguments(callee, method, names)})", callee),
        )

    def invented(self, runs: list[Run]) -> Script:
        """A call of a public function that leads to the mutant, on an object from `runs` if any."""
        entry = self._pick(self._entries[:1] * 2 + self._entries[:6])
        name_of, supplier = self._vocabulary.name_of, self._supplier
        if entry.kind in ("function", "classmethod", "staticmethod"):
            callee = getattr(entry.owner, entry.name)
            if entry.kind == "function":
                spoken = self._vocabulary.imported(entry.owner.__name__, entry.name, callee)
            else:
                spoken = f"{name_of(entry.owner)}.{entry.name}"
            call = f"{spoken}({supplier.arguments(callee, entry.name, {})})"
            return (Step("_1", awaited(call, entry.function)),)
        holders = [
            (run, name)
            for run in runs
            for name, value in variables_before(run, len(run.script)).items()
            if isinstance(value, entry.owner) or has_method(value, entry)
        ]
        if entry.name == "__init__" or not holders:
            kind = self._pick([entry.owner, entry.owner, *entry.owner.__subclasses__()])
            return (Step("_1", f"{name_of(kind)}({supplier.arguments(kind, kind.__name__, {})})"),)
        run, receiver = self._pick(holders)
        script = run.script[:-1] if run.error else run.script
        names, variable = variables_before(run, len(script)), new_variable(script)
        if entry.kind == "getter":
            return (*script, Step(variable, f"{receiver}.{entry.name}"))
        if entry.kind == "setter":
            value = supplier.value(supplier.slots(entry.function)[1], names)
            return (*script, Step("", f"{receiver}.{entry.name} = {value}"))
        return (*script, self._method_call(receiver, names[receiver], entry.name, names, variable))
