"""Puts a mutant's code into the live function objects, so that no call frame is added."""

import __future__

import ast
import gc
import os
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any
from weakref import WeakSet

from ..channel import Message
from ..control import is_within

Key = tuple[str, int, str]  # A real path, a first line and a name.
_SUSPENDED = {GeneratorType: "gi_", CoroutineType: "cr_", AsyncGeneratorType: "ag_"}


class CannotSwapError(Exception):
    """Only a new import would give this mutant its true effect."""


class LiveFunctions:
    """The project's functions that exist in this process, however they are wrapped or held."""

    def __init__(self, copy: str) -> None:
        self.functions: dict[Key, WeakSet[FunctionType]] = {}
        self._suspended: dict[Key, WeakSet[Any]] = {}
        self._copy = copy
        self._paths: dict[str, str | None] = {}
        self.add_new()

    def add_new(self) -> None:
        """Looks at the objects that `gc.freeze` has not put aside."""
        for value in gc.get_objects():
            kind = type(value)
            if kind is not FunctionType and kind not in _SUSPENDED:
                continue
            code = (
                value.__code__
                if kind is FunctionType
                else getattr(value, _SUSPENDED[kind] + "code")
            )
            if code.co_filename not in self._paths:
                real = os.path.realpath(code.co_filename)
                self._paths[code.co_filename] = real if is_within(real, self._copy) else None
            if path := self._paths[code.co_filename]:
                table: Any = self.functions if kind is FunctionType else self._suspended
                table.setdefault((path, code.co_firstlineno, code.co_name), WeakSet()).add(value)

    def is_suspended(self, key: Key) -> bool:
        """Whether a generator or coroutine of this function is under way."""
        running = self._suspended.get(key, ())
        return any(getattr(each, _SUSPENDED[type(each)] + "frame") for each in running)


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _walk(code: CodeType) -> Iterator[CodeType]:
    for child in _inner(code):
        yield child
        yield from _walk(child)


def _defaults(tree: ast.Module) -> dict[str | int, ast.expr]:
    """The function's default values: positional ones by index, the rest by name."""
    arguments = next(node for node in ast.walk(tree) if isinstance(node, ast.arguments))
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    defaults: dict[str | int, ast.expr] = {a.arg: value for a, value in named if value}
    defaults.update(enumerate(arguments.defaults))
    return defaults


def _function_in(tree: ast.Module) -> ast.FunctionDef | ast.AsyncFunctionDef:
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
    return next(node for node in ast.walk(tree) if isinstance(node, kinds))


def _keep_class_cell(tree: ast.Module) -> None:
    """A method must close over its class even if the mutant has dropped its only `super()`."""
    method = _function_in(tree)
    unreachable = ast.parse("if False: __class__")
    method.body += ast.increment_lineno(unreachable, (method.end_lineno or 1) - 1).body


def _compile(tree: ast.Module, like: CodeType) -> list[CodeType]:
    """All the code objects of a version of the function that `like` is the code of."""
    flags = like.co_flags & __future__.annotations.compiler_flag
    return list(_walk(compile(tree, like.co_filename, "exec", flags, dont_inherit=True)))


def _contents(code: CodeType) -> object:
    """The bytecode itself is left out, since it depends on what the module imports."""
    constants = [_contents(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.co_names, code.co_varnames, constants


@lru_cache(maxsize=16)
def _places(original: str, live: CodeType) -> list[tuple[int, str]]:
    """The first line and name of each of a function's code objects. Its mutants share this."""
    codes = _compile(ast.parse(original), live)
    if _contents(live) not in map(_contents, codes):
        raise CannotSwapError("an import hook or a decorator has rewritten the function")
    return [(code.co_firstlineno, code.co_name) for code in codes]


class Swap:
    """The assignments that switch one mutant on and off."""

    def __init__(self, live: LiveFunctions, request: Message) -> None:
        self._changes: list[tuple[FunctionType, str, Any, Any]] = []
        self._live = live
        self._path: str = request["path"]
        self._request = request
        functions = list(live.functions.get((self._path, request["line"], request["name"]), ()))
        if not functions:
            return
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                self._plan(functions)
        except (SyntaxError, ValueError, TypeError, LookupError, Warning) as error:
            raise CannotSwapError(str(error)) from None

    @property
    def is_reversible(self) -> bool:
        return bool(self._changes)

    def apply(self) -> None:
        for function, attribute, _, mutated in self._changes:
            setattr(function, attribute, mutated)

    def revert(self) -> None:
        for function, attribute, original, _ in self._changes:
            setattr(function, attribute, original)

    def _source(self, version: str) -> str:
        owner, line = self._request["className"], self._request["line"]
        # The class supplies name mangling and `super()`; the padding keeps the line numbers.
        above = f"class {owner}:" + "\n" * (line - 1) if owner else "\n" * (line - 1)
        return f"{above}{self._request[version]}\n"

    def _plan(self, functions: list[FunctionType]) -> None:
        current = functions[0].__code__
        original, tree = self._source("original"), ast.parse(self._source("mutated"))
        if "__class__" in current.co_freevars:
            _keep_class_cell(tree)
        after = _compile(tree, current)
        if self._request["inSignature"]:
            self._plan_defaults(functions, _defaults(ast.parse(original)), _defaults(tree))
        places = [_places(original, function.__code__) for function in functions]
        keys = [(self._path, *place) for place in places[0]]
        outer = keys.index((self._path, current.co_firstlineno, current.co_name))
        if any(map(self._live.is_suspended, keys)):
            raise CannotSwapError("a generator of this function is already running")
        for index in range(outer, len(keys)):
            existing = list(self._live.functions.get(keys[index], ()))
            if (
                existing
                and index > outer
                and (len(keys) != len(after) or keys.count(keys[index]) > 1)
            ):
                raise CannotSwapError("closures made at import cannot be matched to their new code")
            for function in existing:
                if function.__code__.co_freevars != after[index].co_freevars:
                    raise CannotSwapError("the mutant closes over other variables")
                self._changes.append((function, "__code__", function.__code__, after[index]))

    def _plan_defaults(
        self,
        functions: list[FunctionType],
        before: dict[str | int, ast.expr],
        after: dict[str | int, ast.expr],
    ) -> None:
        for place, expression in after.items():
            if ast.dump(expression) == ast.dump(before[place]):
                continue
            value = ast.literal_eval(expression)
            for function in functions:
                if isinstance(place, int):
                    old = function.__defaults__ or ()
                    new = (*old[:place], value, *old[place + 1 :])
                    self._changes.append((function, "__defaults__", old, new))
                else:
                    named = function.__kwdefaults__ or {}
                    self._changes.append(
                        (function, "__kwdefaults__", named, {**named, place: value})
                    )
