"""Arguments for calls that no test makes: from other calls, type hints and Hypothesis."""

import ast
import contextlib
import inspect
import random
import re
from collections.abc import Iterable
from typing import Any

from _mutsieve import strategies
from _mutsieve.witness.conventions import ANY_KEYWORD, callbacks, only_values
from _mutsieve.witness.literals import Clues
from _mutsieve.witness.script import (
    Script,
    callee_name,
    expression,
    is_variable,
    main_call,
    parse,
    variables,
)
from _mutsieve.witness.vocabulary import InexpressibleError, Vocabulary

_DRAWN, _LONGEST_SOURCE, _MOST_REMEMBERED = 20, 80, 30
_UNTYPED = ("1", "0", "2", "'a'", "'abc'", "[1, 2, 3]", "{'a': 1}", "True")
_PATH_NAME = re.compile(r"(^|_)(path|file|filename|dir|directory|folder)$")
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Precedents:
    """What the existing tests pass."""

    def __init__(self, scripts: Iterable[Script]) -> None:
        self.calls: dict[str, list[str]] = {}
        self.keywords: dict[str, list[str]] = {}
        for source in dict.fromkeys(step.source for script in scripts for step in script):
            if call := main_call(parse(source)):
                listed = ", ".join(ast.unparse(each) for each in (*call.args, *call.keywords))
                self._note(self.calls, callee_name(call), listed, f"f({listed})")
                for each in call.keywords:
                    value = ast.unparse(each.value)
                    self._note(self.keywords, each.arg or "", value, value)

    def _note(self, table: dict[str, list[str]], name: str, text: str, source: str) -> None:
        known = table.setdefault(name, [])
        if not variables(source) and text not in known and len(known) < _MOST_REMEMBERED:
            known.append(text)


class Supplier:
    def __init__(
        self, chance: random.Random, vocabulary: Vocabulary, precedents: Precedents, clues: Clues
    ) -> None:
        self._chance = chance
        self._vocabulary = vocabulary
        self._precedents = precedents
        self._clues = clues
        self._slots: dict[object, list[strategies.Slot]] = {}
        self._samples: dict[tuple[str, bool], list[str]] = {}
        self.known_names = [name for name in precedents.calls if name and name[0] != "_"]
        #: Set once the cheaper sources have had their turn.
        self.may_draw = False

    def slots(self, callee: Any) -> list[strategies.Slot]:
        function = getattr(callee, "__func__", callee)
        function = inspect.unwrap(function) if inspect.isfunction(function) else function
        key = getattr(function, "__code__", None), getattr(function, "__qualname__", type(callee))
        if key not in self._slots:
            self._slots[key] = []
            with contextlib.suppress(ValueError, TypeError):
                self._slots[key] = strategies.slots_of(callee)
        return self._slots[key]

    def _source(self, value: Any) -> str | None:
        """With the project's classes imported by name, as the rest of a script has them."""
        modules: set[str] = set()
        try:
            source = strategies.to_source(value, modules)
            for module in sorted(modules, key=len, reverse=True):
                for name in set(re.findall(rf"(?<![\w.'\"]){re.escape(module)}\.(\w+)", source)):
                    held = getattr(__import__(module, fromlist=["_"]), name)
                    source = re.sub(
                        rf"\b{re.escape(module)}\.{name}\b", self._vocabulary.name_of(held), source
                    )
        except (strategies.UnrenderableError, InexpressibleError, AttributeError):
            return None
        return source if len(source) <= _LONGEST_SOURCE and "nan" not in source else None

    def _of_type(self, hint: Any, is_drawn: bool) -> list[str]:
        key = repr(hint), is_drawn
        if key not in self._samples:
            self._samples[key] = []
            with contextlib.suppress(Exception):  # Hypothesis may be missing, or the hint strange.
                values = (
                    strategies.drawn_examples(hint, _DRAWN, 0)
                    if is_drawn
                    else strategies.boundary_values(hint)
                )
                self._samples[key] = [source for each in values if (source := self._source(each))]
        return self._samples[key]

    def value(self, slot: strategies.Slot, names: dict[str, Any]) -> str:
        """Source for one argument. `names` holds the script's variables so far."""
        pick, name = self._chance.choice, slot.parameter.name
        if _PATH_NAME.search(name) and slot.hint is not bool:
            return pick(("str(tmp_path / 'data')", "str(tmp_path / 'folder' / 'data')"))
        sources = [self._precedents.keywords.get(name, [])]
        if usual := only_values(slot, self._clues.uses_patterns):
            return pick(usual + sources[0])
        sources += [callbacks(slot)] * 2
        if slot.hint is not Any:
            typed = self._of_type(slot.hint, False)
            sources += [typed[:1], typed[:4], typed]
            sources += [self._of_type(slot.hint, True)] if self.may_draw else []
        sources.append(
            [each for each, held in names.items() if is_variable(each) and _fits(held, slot)]
        )
        if not any(sources[:-1]):
            if isinstance(slot.hint, type) and slot.hint not in (Any, object):
                # A number or a text would be nonsense where a class is asked for.
                is_callable = any("__call__" in vars(base) for base in slot.hint.__mro__)
                sources.append(["lambda item: True"] * is_callable)
            else:
                clues = self._clues.numbers + self._clues.texts
                sources += [list(_UNTYPED), list(map(repr, clues))]
        sources.append(["None"] * (name in self._clues.nullable))
        sources.append([*_UNTYPED, "1.5", "b'a'", "(1, 2)"] * (name in self._clues.type_checked))
        return pick(pick([each for each in sources if each]))

    def arguments(self, callee: Any, name: str, names: dict[str, Any]) -> str:
        """All that a call needs, and now and then one that it does not."""
        known = self._precedents.calls.get(name)
        if known and self._chance.random() < 0.6:
            return self._chance.choice(known)
        parts: list[str] = []
        for slot in self.slots(callee):
            each = slot.parameter
            is_needed = each.default is each.empty and each.kind not in _VARIADIC
            is_positional = each.kind is each.VAR_POSITIONAL or (
                is_needed and each.kind is not each.KEYWORD_ONLY
            )
            is_wanted = self._chance.random() < (0.5 if each.name in self._clues.names else 0.15)
            if is_positional and (is_needed or (is_wanted and "=" not in "".join(parts))):
                parts.append(self.value(slot, names))
            elif is_needed or (is_wanted and each.kind not in (*_VARIADIC, each.POSITIONAL_ONLY)):
                parts.append(f"{each.name}={self.value(slot, names)}")
            elif is_wanted and each.kind is each.VAR_KEYWORD and self._clues.spreads_keywords:
                parts.append(f"{ANY_KEYWORD}={self._chance.choice((1, 2))}")
        return ", ".join(parts)

    def add_keyword(self, call: ast.Call, callee: Any, names: dict[str, Any]) -> None:
        """Gives one more of the callee's optional arguments, or another value for any."""
        slots = self.slots(callee)
        if any(slot.parameter.kind is slot.parameter.VAR_KEYWORD for slot in slots):
            slots = [*slots, *self._passed_on(callee)]
            slots += [_keyword(ANY_KEYWORD, int)] * self._clues.spreads_keywords
        named = [slot for slot in slots if slot.parameter.kind not in _VARIADIC]
        likely = [slot for slot in named if slot.parameter.name in self._clues.names]
        slot = self._chance.choice(named + likely * 2)
        value, index = expression(self.value(slot, names)), slots.index(slot)
        kinds = [each.parameter.kind for each in slots[: index + 1]]
        if index < len(call.args) and not any(kind in _VARIADIC for kind in kinds):
            call.args[index] = value
        else:
            call.keywords = [each for each in call.keywords if each.arg != slot.parameter.name]
            call.keywords.append(ast.keyword(slot.parameter.name, value))

    def _passed_on(self, callee: Any) -> list[strategies.Slot]:
        """What `**kwargs` may be for: options of the receiver's methods, or of the tests."""
        receiver = getattr(callee, "__self__", None)
        methods = [getattr(receiver, name) for name in public_methods(receiver)]
        slots = [slot for method in methods for slot in self.slots(method)]
        slots = [slot for slot in slots if slot.parameter.default is not slot.parameter.empty]
        return slots or [
            _keyword(name, Any)
            for name in self._precedents.keywords
            if f"{name}="
            in " ".join(self._precedents.calls.get(getattr(callee, "__name__", ""), []))
        ]


def _keyword(name: str, hint: Any) -> strategies.Slot:
    return strategies.Slot(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY), hint, "none")


def _fits(value: Any, slot: strategies.Slot) -> bool:
    if isinstance(value, (str, bytes)) and slot.parameter.default is not slot.parameter.empty:
        return False  # An earlier result may be a call's subject, but hardly one of its options.
    if value is None or slot.hint is Any:
        return isinstance(value, (str, bytes)) or (
            value is not None and slot.parameter.name == "other"
        )
    wanted = f"{slot.hint!r} {slot.parameter.annotation}"
    return any(re.search(rf"\b{kind.__name__}\b", wanted) for kind in type(value).__mro__[:-1])


def public_functions(members: dict[str, Any]) -> list[str]:
    return [name for name, each in members.items() if name[0] != "_" and inspect.isfunction(each)]


def public_methods(value: object) -> list[str]:
    return public_functions(
        {name: each for kind in type(value).__mro__[::-1] for name, each in vars(kind).items()}
    )
