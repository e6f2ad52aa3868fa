"""What a test could assert after a program has run, through public names alone."""

import argparse
import ast
import contextlib
import dataclasses
import datetime
import enum
import io
import itertools
import re
import sys
import tempfile
import uuid
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cache, cached_property
from types import MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

from ..scope import Scope
from ..values.source import Construction, InexpressibleError, Writer

_MOST_FACTS, _MOST_ITEMS, _MOST_KEYS, _DEEPEST = 900, 4, 25, 4
_LONGEST_VALUE, _LONGEST_TEXT, _RECENT_DAYS = 200, 30_000, 400
_SCALARS = (type(None), bool, int, float, str, bytes)
# Bound at import, as libraries such as freezegun later replace these classes.
_DATE, _DATETIME, _TODAY = datetime.date, datetime.datetime, datetime.date.today().toordinal()
_WRITTEN_IN_FULL = re.compile(r"\b(decimal|datetime|fractions|uuid|pathlib|collections)\.(\w+)")


@dataclass(frozen=True)
class Fact:
    subject: str
    #: Source. For `text`, the text itself.
    value: str
    #: `equal`; `text`, of which a test checks a part; `statement`, where `value` asserts; or
    #: `warning`, where it is the category that the last step warns with.
    form: str = "equal"
    #: Statements that must come before it. One that ends in a colon opens a block.
    prelude: tuple[str, ...] = ()
    #: Lower makes a better assertion.
    weight: int = 0
    #: What it shows, in words for a test's name.
    label: str = ""
    #: The kind of row that it is about.
    noun: str = ""
    #: It is text for people, which a test should not pin.
    is_wording: bool = False
    #: The assertion for a run in which this fact does not come up.
    if_absent: str = ""

    @property
    def key(self) -> str:
        return "; ".join([*self.prelude, f"{self.form} {self.subject}"])


@cache
def _declared(kind: type) -> list[str]:
    described = (property, cached_property, MemberDescriptorType)
    members = [pair for base in kind.__mro__ for pair in vars(base).items()]
    return [name for name, member in members if isinstance(member, described)]


def public_attributes(value: object) -> list[str]:
    kind: type = type(value)
    names = list(_declared(kind))
    with contextlib.suppress(AttributeError):
        names = [*object.__getattribute__(value, "__dict__"), *names]
    return [name for name in dict.fromkeys(names) if name.isidentifier() and name[0] != "_"]


def home_of(value: object, module: str, name: str) -> str:
    """The outermost package around `module` that offers `value` under its name."""
    parts = module.split(".")
    homes = (".".join(parts[:size]) for size in range(1, len(parts)))
    offered = ((home, getattr(sys.modules.get(home), "__dict__", {})) for home in homes)
    return next((home for home, names in offered if value and names.get(name) is value), module)


class Names:
    """Names classes and functions as a test module does, and notes the imports that it lacks."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._namespace = namespace
        self._known = {id(value): name for name, value in namespace.items() if name.isidentifier()}
        self.imports: dict[str, str] = {}

    def imported(self, module: str, name: str) -> str:
        value = getattr(sys.modules.get(module), name, None)
        if value is None or name.startswith("_"):
            raise InexpressibleError
        if self._namespace.get(name) is value:
            return name
        if id(value) in self._known:
            return self._known[id(value)]
        if id(sys.modules[module]) in self._known:
            return f"{self._known[id(sys.modules[module])]}.{name}"
        if name in self._namespace:
            raise InexpressibleError
        self.imports[name] = f"from {module} import {name}"
        return name

    def of(self, value: Any) -> str:
        if id(value) in self._known:
            return self._known[id(value)]
        if isinstance(value, ModuleType):
            name = "np" if value.__name__ == "numpy" else value.__name__
            self.imports[name] = f"import {value.__name__}" + " as np" * (name == "np")
            return name
        outer, *inner = getattr(value, "__qualname__", "<>").split(".")
        module = str(getattr(value, "__module__", ""))
        if "<" in "".join(inner):  # A lambda, or something defined in a function.
            raise InexpressibleError
        if module == "builtins":
            return outer
        holder = getattr(sys.modules.get(module), outer, None)
        return ".".join([self.imported(home_of(holder, module, outer), outer), *inner])

    def respelled(self, source: str) -> str:
        """`Decimal(...)` for `decimal.Decimal(...)`, and the like."""
        for module in re.findall(r"\b(pytest|io|re)\.", source):
            if module not in self._namespace:
                self.imports[module] = f"import {module}"
        return _WRITTEN_IN_FULL.sub(lambda match: self.imported(match[1], match[2]), source)


def is_volatile(value: object) -> bool:
    """Whether a value comes from the clock or from chance."""
    if isinstance(value, uuid.UUID):
        return value.version in (1, 4, 7)
    if isinstance(value, _DATETIME) and value.microsecond:
        return True
    return isinstance(value, _DATE) and abs(value.toordinal() - _TODAY) < _RECENT_DAYS


class Observer:
    """Collects the facts of one run. `roots` are its variables and fixtures, by their source."""

    def __init__(
        self, scope: Scope, names: Names, roots: dict[str, Any], adapters: Sequence[ModuleType]
    ) -> None:
        self.scope, self.names, self.roots = scope, names, roots
        self.facts: dict[str, Fact] = {}
        #: What adapters can only read by awaiting.
        self.pending: list[Callable[[], Awaitable[None]]] = []
        #: The variable of the last step's value.
        self.result = ""
        #: The class of an exception that a test client caught, where it should have got an answer.
        self.crash = ""
        self.adapters = adapters
        #: By their ids, the objects whose construction has been traced.
        self.built: dict[int, Construction] = {}
        self._defaults: dict[str, Any] = {"prelude": (), "weight": 0}
        self._seen: dict[int, object] = {}
        self._expected = Writer(names.of, self._special, is_expectation=True)
        self._given = Writer(names.of, self._special_given)

    @contextlib.contextmanager
    def noting(self, prelude: Sequence[str] = (), weight: int = 0, **more: Any) -> Iterator[None]:
        """Facts added inside get these fields. A failure inside only loses facts."""
        before = self._defaults
        added = {"prelude": (*before["prelude"], *prelude), "weight": before["weight"] + weight}
        self._defaults = {**before, **added, **more}
        try:
            with contextlib.suppress(Exception):  # The project's own objects may raise anything.
                yield
        finally:
            self._defaults = before

    def note(self, subject: str, value: str, weight: int = 0, **fields: Any) -> None:
        fields = {**self._defaults, **fields, "weight": self._defaults["weight"] + weight}
        fact = Fact(subject, value, **fields)
        if len(self.facts) < _MOST_FACTS:
            self.facts.setdefault(fact.key, fact)

    def note_text(self, subject: str, text: str, weight: int = 0, **fields: Any) -> None:
        self.note(subject, text[:_LONGEST_TEXT], weight, form="text", **fields)

    def root_for(self, value: object) -> str | None:
        """The variable that holds this object, or the same row of a database."""
        if type(value).__module__ == "builtins" or not self.is_object(value):
            return None
        rows = [each.same_row for each in self.adapters if hasattr(each, "same_row")]
        for name, root in self.roots.items():
            if name != self.result and (root is value or any(same(root, value) for same in rows)):
                return name
        return None

    def _special(self, value: Any) -> str | None:
        if is_volatile(value):
            raise InexpressibleError
        for adapter in self.adapters:
            if hasattr(adapter, "write") and (source := adapter.write(self, value)):
                return str(source)
        return self.root_for(value)

    def _special_given(self, value: Any) -> str | None:
        built = self.built.get(id(value))
        return self._special(value) or (self._given.write(built) if built else None)

    def source(self, value: Any, is_expectation: bool = True) -> str | None:
        """None if the value has no short source."""
        try:
            source = (self._expected if is_expectation else self._given).write(value)
            return self.names.respelled(source) if len(source) <= _LONGEST_VALUE else None
        except InexpressibleError:
            return None

    def is_object(self, value: object) -> bool:
        """Whether its public attributes are worth a look."""
        kind = type(value)
        is_own = self.scope.is_project_class(kind) or self.scope.is_from_tests(kind)
        is_data = dataclasses.is_dataclass(kind) or issubclass(
            kind, SimpleNamespace | argparse.Namespace
        )
        is_row = any(each.is_row(value) for each in self.adapters if hasattr(each, "is_row"))
        is_record = is_data or is_row or hasattr(kind, "model_fields")
        return (is_own or is_record) and not hasattr(kind, "__members__")

    def add(self, subject: str, value: Any, depth: int = 0) -> None:
        if depth > _DEEPEST or len(self.facts) >= _MOST_FACTS:
            return
        with self.noting():
            self._add(subject, value, depth)

    def _add(self, subject: str, value: Any, depth: int) -> None:
        is_named = subject in self.roots and subject != self.result
        if depth > 0 and callable(value) and any(value is each for each in self.roots.values()):
            return  # A mock is looked at under its own name.
        if (
            isinstance(value, str)
            and tempfile.gettempdir() in value
            and len(value) < _LONGEST_VALUE
        ):
            return  # A temporary path is another in each run.
        source = None if is_named and self.is_object(value) else self.source(value)
        if source:
            self.note(subject, source, depth + len(source) // 20)
        elif isinstance(value, float):
            self.note(f"{self.names.of(sys.modules['math'])}.isnan({subject})", "True", depth)
        elif isinstance(value, str):
            self.note_text(subject, value, depth + 2)
        elif not is_named:
            self.note(f"{subject} is not None", "True", depth + 6)
            if depth < 2 and self.is_object(value):
                with self.noting():
                    self.note(
                        f"isinstance({subject}, {self.names.of(type(value))})", "True", depth + 5
                    )
        # A library's own kind of text may carry data, such as the code of an error.
        if isinstance(value, str) and not isinstance(value, enum.Enum):
            with self.noting(is_wording=False):
                self.add_attributes(subject, value, depth, public_attributes(value))
        is_plain = isinstance(value, _SCALARS) or source in self.roots
        if is_plain or (not source and id(value) in self._seen):
            return
        self._seen[id(value)] = value
        for adapter in self.adapters:
            if hasattr(adapter, "observe") and adapter.observe(self, subject, value, depth):
                return
        self._add_parts(subject, value, depth, is_short=len(source or "") in range(1, 40))

    def _add_parts(self, subject: str, value: Any, depth: int, is_short: bool) -> None:
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            self.add_attributes(subject, value, depth, value._fields)
        elif isinstance(value, Mapping | list | tuple):
            with self.noting(weight=2 * is_short):
                self.add_items(subject, value, depth)
        elif isinstance(value, io.StringIO | io.BytesIO):
            self.add(f"{subject}.getvalue()", value.getvalue(), depth)
        elif isinstance(value, re.Match):
            self.add(f"{subject}.group()", value.group(), depth)
        elif isinstance(value, Iterator) and subject == self.result:
            items = list(itertools.islice(value, _MOST_KEYS))
            if len(items) < _MOST_KEYS:
                self.add(f"list({subject})", items, depth)
            else:  # It may be endless.
                first = f"{self.names.imported('itertools', 'islice')}({subject}, {_MOST_ITEMS})"
                self.add(f"list({first})", items[:_MOST_ITEMS], depth)
        elif self.is_object(value) and isinstance(value, Sized):
            self.note(f"len({subject})", str(len(value)), depth + 3)
        if self.is_object(value):
            self.add_attributes(subject, value, depth, public_attributes(value))

    def add_items(self, subject: str, value: Any, depth: int) -> None:
        is_mapping = isinstance(value, Mapping)
        # The number of a framework's settings, say, is no behaviour of the project's.
        if not is_mapping or len(value) <= _MOST_KEYS:
            self.note(f"len({subject})", str(len(value)), depth + 2 + 3 * is_mapping)
        pairs = value.items() if is_mapping else enumerate(value)
        for key, item in itertools.islice(pairs, _MOST_KEYS if is_mapping else _MOST_ITEMS):
            if type(key) in _SCALARS:
                self.add(f"{subject}[{key!r}]", item, depth + 1)
                if is_mapping:
                    self.note(f"{key!r} in {subject}", "True", depth + 5)

    def add_attributes(self, subject: str, value: Any, depth: int, names: Sequence[str]) -> None:
        days = {}
        for name in names:
            with self.noting(weight=4 * (name in ("id", "pk") or name.endswith("_id"))):
                held = getattr(value, name)
                self.add(f"{subject}.{name}", held, depth + 1)
                if is_volatile(held) and type(held) is _DATE:
                    days[name] = held
        # Two days near today change with the clock, but the time between them does not.
        for (early, start), (late, end) in itertools.permutations(days.items(), 2):
            if start <= end:
                self.add(f"{subject}.{late} - {subject}.{early}", end - start, depth + 2)

    def attributes_of(self, value: Any) -> Sequence[str]:
        for adapter in self.adapters:
            if hasattr(adapter, "is_row") and adapter.is_row(value):
                return list(adapter.columns(value))
        return public_attributes(value)

    def project_values(self) -> Iterator[Any]:
        """The global variables of the project's modules that have been imported."""
        for name in self.scope.sources.values():
            yield from list(getattr(sys.modules.get(name), "__dict__", {}).values())

    def observe_all(self, result: str) -> None:
        self.result = result
        if result in self.roots:
            self.add(result, self.roots[result])
        with self.noting(weight=1):
            for name, value in self.roots.items():
                if name != result:
                    self.add(name, value)
        for adapter in self.adapters:
            if hasattr(adapter, "observe_state"):
                with self.noting(weight=2):
                    adapter.observe_state(self)

    def add_error(self, subject: str, error: BaseException) -> None:
        with self.noting():
            self.note(f"str({subject})", repr(str(error)), 6, is_wording=True)
        if isinstance(error, SystemExit):
            with self.noting(is_wording=isinstance(error.code, str)):
                self.add(f"{subject}.code", error.code)
        for adapter in self.adapters:
            if hasattr(adapter, "observe_error") and adapter.observe_error(self, subject, error):
                return
        for name in public_attributes(error):
            with self.noting():
                held = getattr(error, name)
                is_message = name in ("message", "msg", "detail", "description", "reason")
                with self.noting(is_wording=is_message and isinstance(held, str | None)):
                    self.add(f"{subject}.{name}", held, 1)


def is_literal(source: str) -> bool:
    try:
        ast.literal_eval(source)
    except (ValueError, SyntaxError, TypeError):
        return False
    return True
