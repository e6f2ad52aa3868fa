"""Writes down the calls that tests make into the project, as steps of a script."""

import ast
import inspect
import io
import itertools
import keyword
import os
import re
import sys
from dataclasses import dataclass, field
from types import FrameType, FunctionType, GeneratorType, MethodType
from typing import Any

from ..calls.api import SYNTAX, Api, EntryPoint, awaited, is_statement, member_source
from ..calls.parameters import spread
from ..calls.samples import ECHO_CALLBACK
from ..calls.scope import InexpressibleError, Scope
from ..calls.script import Step
from ..calls.source import Writer
from ..control import is_within

_LARGEST_FILE, _SHORTEST_TOKEN, _MOST_YIELDS = 1000, 12, 41


def temporary_part(path: str, temporary: str) -> str | None:
    """What follows a test's own temporary folder in a path, or None if it lies in none."""
    folder = r"/(?:pytest-of-[^/]+/pytest-\d+/)?[^/]+/?(.*)"
    match = re.fullmatch(re.escape(temporary) + folder, path)
    return match[1] if match else None


def in_tmp_path(part: str, as_text: bool) -> str:
    source = f"tmp_path / {part!r}" if part else "tmp_path"
    return f"str({source})" if as_text else source


@dataclass
class Recorded:
    step: Step
    test: str
    #: The functions that ran, each as `path:line`.
    entered: set[str] = field(default_factory=set)
    has_raised: bool = False
    is_unsafe: bool = False


class Transcript:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.steps: list[Recorded] = []
        self.test = ""
        self._api = Api(scope)
        self._writer = Writer(scope.name_of, self._special)
        #: Objects are kept alive, so that no other takes their id.
        self._objects: dict[int, tuple[Any, str]] = {}
        self._recent: list[tuple[Any, str]] = []
        self._forwarded: dict[tuple[int, str], tuple[Any, str]] = {}
        self._prepared: set[str] = set()
        self._temporary = os.environ["TMPDIR"]
        self._arguments, self._environment = list(sys.argv), dict(os.environ)

    def begin_test(self, test: str) -> None:
        self.test, self._recent, self._prepared = test, [], set()
        self._arguments, self._environment = list(sys.argv), dict(os.environ)

    def _add(self, source: str, has_no_value: bool = False) -> Recorded:
        name = "" if has_no_value else f"_{len(self.steps) + 1}"
        self.steps.append(Recorded(Step(name, ast.unparse(ast.parse(source))), self.test))
        return self.steps[-1]

    def remember(self, value: Any, name: str) -> None:
        """Later calls refer to objects and to long texts, such as tokens, by their variable."""
        kind = type(value)
        if kind is MethodType and self.steps[-1].step.name == name:
            # A proxy returned another object's method, which the test is about to call.
            self._forwarded[id(value.__self__), value.__name__] = (
                value,
                self.steps.pop().step.source,
            )
        is_token = kind in (str, bytes) and len(value) >= _SHORTEST_TOKEN
        is_object = kind is FunctionType or self._has_identity(kind)
        if name and (is_token or is_object) and id(value) not in self._objects:
            self._objects[id(value)] = value, name
            self._recent.append((value, name))

    def _has_identity(self, kind: type) -> bool:
        return self.scope.is_project_class(kind) or self.scope.is_from_tests(kind)

    def _special(self, value: Any) -> str | None:
        if id(value) in self._objects:
            return self._objects[id(value)][1]
        kind = type(value)
        if kind is str or hasattr(kind, "__fspath__"):
            return self._path(os.fspath(value), kind is str)
        if kind in (io.BytesIO, io.StringIO):
            content = repr(value.getvalue()) if value.getvalue() else ""
            return self._add(f"io.{kind.__name__}({content})").step.name
        return self._held(value) if self._has_identity(kind) else None

    def _held(self, value: Any) -> str | None:
        """An object that no recorded call returned: an attribute of one, or a module's constant."""
        for holder, variable in reversed(self._recent):
            for name, held in _attributes(holder).items():
                if held is value and not name.startswith("_"):
                    return f"{variable}.{name}"
        for module in self.scope.sources.values():
            for name, held in _attributes(sys.modules.get(module)).items():
                if held is value and not name.startswith("_"):
                    return self.scope.imported(module, name, value)
        return None

    def _path(self, path: str, as_text: bool) -> str | None:
        part = temporary_part(path, self._temporary)
        is_file = path.startswith("/") and os.path.isfile(path)
        if part is None and not is_within(path, self.scope.copy):
            return None
        if part is None and not is_file:
            raise InexpressibleError
        part = os.path.basename(path) if part is None else part or "data" * is_file
        if is_file and part not in self._prepared:
            if os.path.getsize(path) > _LARGEST_FILE:
                raise InexpressibleError
            with open(path, "rb") as file:
                content = file.read()
            if folder := os.path.dirname(part):
                self._add(f"(tmp_path / {folder!r}).mkdir(parents=True, exist_ok=True)", True)
            how = f"text({content.decode()!r})" if content.isascii() else f"bytes({content!r})"
            self._add(f"(tmp_path / {part!r}).write_{how}", True)
        self._prepared.add(part)
        return in_tmp_path(part, as_text)

    def _record_environment(self) -> None:
        write = self._writer.write
        if self.test and sys.argv != self._arguments:
            self._arguments = list(sys.argv)
            self._add(f"monkeypatch.setattr(sys, 'argv', {write(self._arguments)})", True)
        for name, value in os.environ.items() - self._environment.items():
            self._environment[name] = value
            if self.test and not name.startswith("PYTEST_"):
                self._add(f"monkeypatch.setenv({name!r}, {write(value)})", True)

    def _entry(self, frame: FrameType, first: Any) -> EntryPoint | None:
        self._api.refresh()
        if self._has_identity(type(first)):
            self._api.add_class(type(first))
        for entry in self._api.entries.get(frame.f_code, []):
            if not _is_running(entry.function, frame):
                continue
            if entry.kind in ("function", "staticmethod", "classmethod"):
                return entry
            if next((k for k in type(first).__mro__ if entry.name in vars(k)), None) is entry.owner:
                return entry
        return None

    def _given(self, frame: FrameType, function: FunctionType) -> tuple[list[Any], dict[str, Any]]:
        """The call's arguments, less those that equal their defaults."""
        given: dict[str, Any] = {}
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
        has_more = any(p.kind is p.VAR_POSITIONAL and frame.f_locals[p.name] for p in parameters)
        for each in parameters:
            value = frame.f_locals[each.name]
            if type(value) is GeneratorType:  # Read its first items, and put them back.
                items = list(itertools.islice(value, _MOST_YIELDS))
                frame.f_locals[each.name], value = itertools.chain(items, value), items
            holds_place = each.kind is each.POSITIONAL_ONLY or (
                has_more and each.kind != each.KEYWORD_ONLY
            )
            if holds_place or value is not each.default:
                given[each.name] = value
        return spread(parameters, given)

    def _argument(self, value: Any) -> str:
        """A callback that cannot be written down gets a stand-in, so that the call is not lost."""
        try:
            return self._writer.write(value)
        except InexpressibleError:
            if inspect.isroutine(value):
                return ECHO_CALLBACK
            raise

    def call(self, frame: FrameType) -> tuple[Recorded, Any] | None:
        """Records a call as it begins. Returns its step, and for `__init__` the new object."""
        values = inspect.getargvalues(frame)
        leading = [values.locals[name] for name in values.args[:1]]
        first = (leading or values.locals.get(values.varargs or "") or [None])[0]
        entry = self._entry(frame, first)
        closures = (each for each, _ in reversed(self._recent) if inspect.isfunction(each))
        function = (
            entry.function if entry else next((f for f in closures if _is_running(f, frame)), None)
        )
        if function is None:
            return None
        given, named = self._given(frame, function)
        self._record_environment()
        write = self._writer.write
        has_receiver = entry is not None and entry.kind not in ("function", "staticmethod")
        arguments = [self._argument(value) for value in given[has_receiver:]]
        arguments += [f"{name}={self._argument(value)}" for name, value in named.items()]
        if entry is None:
            return self._add(awaited(f"{write(function)}({', '.join(arguments)})", function)), None
        source = self._source_of_call(entry, first, arguments)
        built = first if entry.name == "__init__" else None
        return self._add(awaited(source, function), is_statement(entry.name, entry.kind)), built

    def _source_of_call(self, entry: EntryPoint, first: Any, arguments: list[str]) -> str:
        name, listed, write = entry.name, ", ".join(arguments), self._writer.write
        if entry.kind == "function":
            held = vars(entry.owner)[name]
            return f"{self.scope.imported(entry.owner.__name__, name, held)}({listed})"
        if name == "__init__":
            return f"{write(type(first))}({listed})"
        if forwarded := self._forwarded.pop((id(first), name), None):
            return f"{forwarded[1]}({listed})"
        receiver = write(entry.owner if entry.kind == "staticmethod" else first)
        kind = entry.kind
        if name == "__exit__" and hasattr(type(first), "close"):
            name, arguments = "close", []
        elif name == "__getattr__":
            name, kind = ast.literal_eval(listed), "getter"
        has_syntax = kind != "getter" and (name in SYNTAX or name == "__call__")
        if (name.startswith("__") and not has_syntax) or keyword.iskeyword(name):
            raise InexpressibleError
        return member_source(receiver, name, kind, arguments)


def _attributes(holder: object) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(holder, "__dict__"))
    except AttributeError:
        return {}


def _is_running(function: FunctionType, frame: FrameType) -> bool:
    """Closures share their code, so they are told apart by what they hold."""
    cells = zip(frame.f_code.co_freevars, function.__closure__ or (), strict=False)
    return function.__code__ is frame.f_code and all(
        cell.cell_contents is frame.f_locals[name] for name, cell in cells if name in frame.f_locals
    )
