"""What a test could assert about a value, through public names alone."""

import argparse
import contextlib
import inspect
import io
import itertools
import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from types import MemberDescriptorType, SimpleNamespace
from typing import Any

from ..calls.scope import InexpressibleError, Scope
from ..calls.source import Writer

_MOST_VALUES, _MOST_ITEMS, _MOST_YIELDS, _DEEPEST = 120, 5, 12, 3
_LONGEST_EXPECTATION, _SHORT = 240, 50
_SCALARS = (type(None), bool, int, float, str, bytes)
_MESSAGE_NAMES = re.compile(r"(^|_)(message|msg|help|description|usage|reason|detail)s?$")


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


class Observations:
    """What was seen after a run: expressions, each with the source of its value."""

    def __init__(self, scope: Scope, writer: Writer) -> None:
        self.values: dict[str, str] = {}
        #: Text for people to read, which a test should not pin.
        self.wording: dict[str, str] = {}
        self._scope = scope
        self._writer = writer
        self._seen: dict[int, object] = {}

    def add(self, subject: str, value: Any, depth: int = 0) -> None:
        if len(self.values) >= _MOST_VALUES or id(value) in self._seen:
            return
        try:
            source = self._writer.write(value)
        except InexpressibleError:
            source = ""
        if source and len(source) <= _LONGEST_EXPECTATION:
            self.values[subject] = source
        if type(value) in _SCALARS or depth > _DEEPEST:
            return
        if not source:
            self._seen[id(value)] = value
            self._add_type(subject, value)
        with contextlib.suppress(Exception):  # The project's own objects may raise anything.
            self._add_parts(subject, value, depth, 0 < len(source) <= _SHORT)

    def _add_type(self, subject: str, value: Any) -> None:
        self.values[f"{subject} is not None"] = "True"
        kind = type(value)
        if self._scope.is_project_class(kind) and not kind.__name__.startswith("_"):
            with contextlib.suppress(InexpressibleError):
                self.values[f"isinstance({subject}, {self._scope.name_of(kind)})"] = "True"

    def _add_parts(self, subject: str, value: Any, depth: int, is_short: bool) -> None:
        kind = type(value)
        is_own = self._scope.is_project_class(kind) or self._scope.is_from_tests(kind)
        if isinstance(value, (dict, list, tuple)):
            self._add_items(subject, value, depth, is_short)
        elif kind in (io.StringIO, io.BytesIO):
            self.add(f"{subject}.getvalue()", value.getvalue(), depth)
        elif kind.__module__ == "numpy" and value.dtype.kind not in "iuf":
            self.add(f"{subject}.tolist()", value.tolist(), depth)
        elif kind is re.Match:
            self.add(f"{subject}.group()", value.group(), depth)
        elif isinstance(value, argparse.ArgumentParser):
            self.wording[f"the help of {subject}"] = value.format_help()
            return
        elif isinstance(value, Iterator) and depth == 0:
            items = list(itertools.islice(value, _MOST_YIELDS))
            if len(items) < _MOST_YIELDS:
                self.add(f"list({subject})", items, depth)
            # A bounded form too, as the mutant's iterator may be endless.
            self.add(f"list(itertools.islice({subject}, {_MOST_YIELDS}))", items, _DEEPEST + 1)
        elif is_own and hasattr(kind, "__len__"):
            self.add(f"len({subject})", len(value), depth)
            if hasattr(kind, "__iter__") and len(value) <= _MOST_YIELDS:
                view = dict if isinstance(value, Mapping) else list
                self.add(f"{view.__name__}({subject})", view(value), depth + 1)
        if is_own or kind in (argparse.Namespace, SimpleNamespace):
            self.add_attributes(subject, value, depth)
        if is_own and depth == 0 and inspect.isfunction(kind.__repr__):
            self.wording[f"repr({subject})"] = re.sub(r"0x\w+", "", repr(value))

    def _add_items(self, subject: str, value: Any, depth: int, is_short: bool) -> None:
        if not is_short:
            self.values[f"len({subject})"] = str(len(value))
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in itertools.islice(pairs, _MOST_ITEMS * (1 + isinstance(value, dict))):
            if type(key) in _SCALARS and not (is_short and type(item) in (*_SCALARS, dict, list)):
                self.add(f"{subject}[{key!r}]", item, depth + 1)

    def add_attributes(self, subject: str, value: Any, depth: int = 0) -> None:
        message = str(value) if isinstance(value, BaseException) else None
        for name in public_attributes(value):
            with contextlib.suppress(Exception):
                held = getattr(value, name)
                is_text = isinstance(held, str) or held is None
                is_message = message is not None and isinstance(held, str) and held == message
                if is_message or (is_text and _MESSAGE_NAMES.search(name)):
                    self.wording[f"{subject}.{name}"] = str(held)
                else:
                    self.add(f"{subject}.{name}", held, depth + 1)
