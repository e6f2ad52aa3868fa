"""Random arguments for a call: from recorded calls, type hints and clues in the code."""

import ast
import contextlib
import inspect
import random
import re
from collections import abc
from itertools import takewhile
from typing import Any, get_origin

from .api import public_methods
from .clues import Clues
from .constants import Constants
from .parameters import VARIADIC, Parameter, parameters_of, spread
from .samples import ECHO_CALLBACK
from .scope import InexpressibleError, Scope
from .script import (
    Script,
    callee_name,
    expression,
    is_variable,
    main_call,
    parse,
    variables,
)
from .shapes import shape_of
from .source import Snippet, Writer
from .values import ValuePools, values_for_name

_DRAWN, _LONGEST_SOURCE, _MOST_REMEMBERED = 20, 80, 30
_UNTYPED = ("1", "0", "2", "'a'", "'abc'", "[1, 2, 3]", "{'a': 1}", "True")
_PATH_NAME = re.compile(r"(^|_)(path|file|filename|dir|directory|folder)$")
_PATHS = ("str(tmp_path / 'data')", "str(tmp_path / 'folder' / 'data')")
_PATTERN_FLAGS = ["re.IGNORECASE", "re.MULTILINE", "re.DOTALL"]
#: The keyword to give a function that takes any.
_ANY_KEYWORD = "option"


class RecordedArguments:
    """What the existing tests pass: argument lists by callee, and values by keyword."""

    def __init__(self, scripts: abc.Iterable[Script]) -> None:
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


class Arguments:
    """Chooses arguments as source. A script's earlier results are among the choices."""

    def __init__(
        self, rng: random.Random, scope: Scope, recorded: RecordedArguments, clues: Clues
    ) -> None:
        self._rng = rng
        self._writer = Writer(scope.name_of)
        self._pools = ValuePools(_DRAWN, seed=0)
        self._recorded = recorded
        self._clues = clues
        self._parameters: dict[object, list[Parameter]] = {}
        self._typed: dict[tuple[str, bool], list[list[str]]] = {}
        self.known_names = [name for name in recorded.calls if name and name[0] != "_"]
        #: Whether to use the function's constants and Hypothesis too, which cost more.
        self.is_thorough = False

    def parameters(self, callee: Any) -> list[Parameter]:
        function = getattr(callee, "__func__", callee)
        function = inspect.unwrap(function) if inspect.isfunction(function) else function
        key = getattr(function, "__code__", None), getattr(function, "__qualname__", type(callee))
        if key not in self._parameters:
            self._parameters[key] = []
            with contextlib.suppress(ValueError, TypeError):
                self._parameters[key] = parameters_of(callee)
        return self._parameters[key]

    def _sources(self, values: list[Any]) -> list[str]:
        """Only those that would read well in a test."""
        sources = []
        for value in values:
            with contextlib.suppress(InexpressibleError):
                sources.append(self._writer.write(value))
        return [each for each in sources if len(each) <= _LONGEST_SOURCE and "nan" not in each]

    def _of_type(self, hint: Any) -> list[list[str]]:
        key = repr(hint), self.is_thorough
        if key not in self._typed:
            constants = self._clues.constants if self.is_thorough else Constants()
            pools: list[list[Any]] = []
            with contextlib.suppress(Exception):  # The hint may be strange, or Hypothesis missing.
                pools = self._pools.pools(shape_of(hint), constants, may_draw=False)
                pools = self._pools.pools(shape_of(hint), constants, self.is_thorough)
            typed = [self._sources(pool) for pool in pools]
            # The ordinary value is a group of its own, so that it is chosen most often.
            self._typed[key] = [typed[1][:1], *typed] if typed else []
        return self._typed[key]

    def value(self, parameter: Parameter, names: dict[str, Any]) -> str:
        """Source for one argument. `names` holds the script's variables so far."""
        pick, name, hint = self._rng.choice, parameter.name, parameter.hint
        if _PATH_NAME.search(name) and hint is not bool:
            return pick(_PATHS)
        sources = [self._recorded.keywords.get(name, [])]
        is_flags = name == "flags" and self._clues.uses_patterns
        if usual := _PATTERN_FLAGS if is_flags else self._sources(values_for_name(name)):
            return pick(usual + sources[0])
        sources += [[ECHO_CALLBACK]] * 2 if (get_origin(hint) or hint) is abc.Callable else []
        sources += self._of_type(hint) if hint is not Any else []
        sources.append(
            [
                each
                for each, held in names.items()
                if is_variable(each) and _can_reuse(held, parameter)
            ]
        )
        if not any(sources[:-1]):
            if isinstance(hint, type) and hint not in (Any, object):
                # A number or a text would be nonsense where a class is asked for.
                is_callable = any("__call__" in vars(base) for base in hint.__mro__)
                sources.append(["lambda item: True"] * is_callable)
            else:
                clues = self._clues.numbers + self._clues.texts
                # A flag has a default. Elsewhere `True` would only be an odd way to write 1.
                untyped = [*_UNTYPED[:-1], "1"] if parameter.is_required else list(_UNTYPED)
                sources += [untyped, list(map(repr, clues))]
        sources.append(["None"] * (name in self._clues.nullable))
        sources.append([*_UNTYPED, "1.5", "b'a'", "(1, 2)"] * (name in self._clues.type_checked))
        return pick(pick([each for each in sources if each]))

    def for_call(self, callee: Any, name: str, names: dict[str, Any]) -> str:
        """The source of every required argument, and now and then of an optional one."""
        known = self._recorded.calls.get(name)
        if known and self._rng.random() < 0.6:
            return self._rng.choice(known)
        parameters, given = self.parameters(callee), dict[str, Any]()
        for each in parameters:
            is_wanted = self._rng.random() < (0.5 if each.name in self._clues.names else 0.15)
            if each.kind is each.VAR_KEYWORD:
                if is_wanted and self._clues.spreads_keywords:
                    given[each.name] = {_ANY_KEYWORD: self._rng.choice((1, 2))}
            elif is_wanted or each.is_required:
                value = Snippet(self.value(each, names))
                given[each.name] = (value,) if each.kind is each.VAR_POSITIONAL else value
        return self._writer.arguments(*spread(parameters, given))

    def add_keyword(self, call: ast.Call, callee: Any, names: dict[str, Any]) -> None:
        """Gives one more of the callee's optional arguments, or another value for any."""
        options = self.parameters(callee)
        if any(each.kind is each.VAR_KEYWORD for each in options):
            options = [*options, *self._passed_on(callee)]
            options += [_keyword(_ANY_KEYWORD, int)] * self._clues.spreads_keywords
        named = [each for each in options if each.kind not in VARIADIC]
        likely = [each for each in named if each.name in self._clues.names]
        chosen = self._rng.choice(named + likely * 2)
        value = expression(self.value(chosen, names))
        leading = takewhile(lambda each: each.kind not in VARIADIC, options[: len(call.args)])
        index = next((at for at, each in enumerate(leading) if each is chosen), None)
        if index is None:
            call.keywords = [each for each in call.keywords if each.arg != chosen.name]
            call.keywords.append(ast.keyword(chosen.name, value))
        else:
            call.args[index] = value

    def _passed_on(self, callee: Any) -> list[Parameter]:
        """What `**kwargs` may take: options of the object's methods, or those in tests."""
        receiver = getattr(callee, "__self__", None)
        methods = [getattr(receiver, name) for name in public_methods(receiver)]
        optional = [
            p for each in methods for p in self.parameters(each) if p.default is not p.empty
        ]
        calls = " ".join(self._recorded.calls.get(getattr(callee, "__name__", ""), []))
        return optional or [_keyword(k, Any) for k in self._recorded.keywords if f"{k}=" in calls]


def _keyword(name: str, hint: Any) -> Parameter:
    return Parameter(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY), hint, "none")


def _can_reuse(value: Any, parameter: Parameter) -> bool:
    if isinstance(value, (str, bytes)) and parameter.default is not parameter.empty:
        return False  # An earlier string may be a call's main input, but is seldom an option.
    if value is None or parameter.hint is Any:
        return isinstance(value, (str, bytes)) or (value is not None and parameter.name == "other")
    wanted = f"{parameter.hint!r} {parameter.annotation}"
    return any(re.search(rf"\b{kind.__name__}\b", wanted) for kind in type(value).__mro__[:-1])
