"""Reads the project's tests: their steps, and the literals and statements to borrow."""

import ast
import builtins
import copy
import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from ...channel import Message
from ...syntax.nodes import Function
from ...syntax.source import read_code
from ...testfile import Module, Test, margin_in
from ..code import mentions, parse, scalar, snake
from ..program import Program, Step, with_values
from .steps import steps_of

_LONGEST_LITERAL = 60
BARE_FIXTURES = {"capsys", "monkeypatch", "tmp_path"}
_SET_UP = re.compile(r"(?m)^    (async )?def (async)?[sS]etUp")
_INHERITING = """\
class {name}({base}):
    # The set-up is inherited, and the tests are not.
    vars().update(dict.fromkeys(unittest.defaultTestLoader.getTestCaseNames({base})))
"""
#: A program has no use for these: its inputs are written out, and it must pass.
_DROPPED_DECORATORS = re.compile(r"\b(parametrize|parameterized|xfail|expectedFailure)\b")
_GENERATED_INPUTS = re.compile(r"^(hypothesis\.)?given\(")


class SuiteFile:
    """A file of tests. `imports` also takes the names that programs bring in."""

    def __init__(self, relative_path: str, code: str) -> None:
        self.relative_path, self.code = relative_path, code
        self.module = Module(code)
        self.imports = {each.binds: each.statement for each in self.module.imports}
        self.defined = {name for each in self.module.definitions for name in each.binds}
        self.added: dict[str, str] = {}

    def can_import(self, name: str, statement: str) -> bool:
        """Makes a name available to this file's programs, unless it has another meaning here."""
        if name in self.defined:
            return False
        if name not in self.imports:
            self.imports[name] = self.added[name] = statement
        return self.imports[name] == statement

    @cached_property
    def constants(self) -> dict[str, str]:
        return {
            node.targets[0].id: ast.unparse(node.value)
            for node in self.module.tree.body
            if isinstance(node, ast.Assign)
            and isinstance(node.targets[0], ast.Name)
            and not mentions(ast.unparse(node.value))
        }


@dataclass
class Origin:
    """A test of the project, as `Host.describe` reports it."""

    id: str
    file: SuiteFile
    test: Test
    #: The values of its parametrized arguments, as source.
    values: dict[str, str]
    fixtures: set[str]
    is_unittest: bool
    #: The name by which a new file can import this test's helpers, if it can.
    home: str | None
    #: The parameters of its fixtures in this case of it, as source.
    case: dict[str, str] = field(default_factory=dict)

    @property
    def is_async(self) -> bool:
        return isinstance(self.test.node, ast.AsyncFunctionDef)

    @property
    def is_in_its_file(self) -> bool:
        """False for the origin of bare programs, and for a test that another file defines."""
        return bool(self.id) and any(each.node is self.test.node for each in self.file.module.tests)

    @property
    def uses_methods(self) -> bool:
        """Whether it checks with `self.assertEqual` and the like, and not with `assert`."""
        has_bare = any(isinstance(node, ast.Assert) for node in ast.walk(self.test.node))
        return self.is_unittest and ("self.assert" in self.test.text or not has_bare)

    @cached_property
    def whole(self) -> Program:
        steps = steps_of(self.test.node.body)
        assigned = {name for step in steps for name in step.binds}
        inline = {name: value for name, value in self.values.items() if name not in assigned}
        steps = [
            *(Step(f"{n} = {value}") for n, value in self.values.items() if n not in inline),
            *(with_values(step, inline) for step in steps),
        ]
        names = (each.arg for each in self.test.node.args.args)
        return Program(self.id, tuple(n for n in names if n not in self.values), tuple(steps))

    def with_fixtures(self, program: Program) -> Program:
        """The program, asking for every fixture that its steps name."""
        bound = {name for step in program.steps for name in step.binds}
        needed = (program.names & self.fixtures) - bound - self.file.imports.keys()
        extra = () if self.is_unittest else sorted(needed)
        return replace(program, parameters=tuple(dict.fromkeys([*program.parameters, *extra])))

    def function(self, name: str, parameters: tuple[str, ...], lines: list[str]) -> str:
        """A test function with this one's decorators and annotations."""
        node = self.test.node
        decorators = map(ast.unparse, node.decorator_list)
        kept = [f"@{each}" for each in decorators if not _DROPPED_DECORATORS.search(each)]
        known = {each.arg: ast.unparse(each) for each in node.args.args}
        signature = ", ".join(known.get(each, each) for each in parameters)
        result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        header = f"{'async ' * self.is_async}def {name}({signature}){result}:"
        return "\n".join([*kept, header, textwrap.indent("\n".join(lines), "    ")])

    def imports_for(self, source: str) -> list[str]:
        added = self.file.added
        return [added[name] for name in dict.fromkeys(mentions(source)) if name in added]

    def _inheriting(self, owner: str, home: str) -> tuple[str, set[str], list[str]]:
        """A subclass of this test's class: its header, the names that it uses, and its imports."""
        module = home.lstrip(".")
        decorators = [
            ast.unparse(each) for each in getattr(parse(self.test.header), "decorator_list", ())
        ]
        header = _INHERITING.format(name=owner, base=f"{module}.{owner}")
        imports = ["import unittest", f"{'from . ' * (module != home)}import {module}"]
        uses = {name for each in decorators for name in mentions(each)}
        return "\n".join([*(f"@{each}" for each in decorators), header]), uses, imports

    def module_with(self, function: str) -> str:
        """A module with `function` in this test's place, and whatever it needs of this file."""
        owner, header, imports = self.test.owner, self.test.header, list[str]()
        shared = set(self.file.module.headers[owner].uses) if owner else set()
        if owner and self.home and self.is_unittest and _SET_UP.search(header):
            header, shared, imports = self._inheriting(owner, self.home)
        (parsed,) = Module(function).tests
        text = textwrap.indent(function, margin_in(header)) if owner else function
        test = replace(self.test, text=text, header=header, uses=parsed.uses | shared)
        statements = "\n".join([*imports, *self.imports_for(function)])
        return self.file.module.alone(test, self.home, Module(statements).imports)


@dataclass(frozen=True)
class Literal:
    source: str
    #: The keyword, the key or the attribute that it is given to.
    slot: str
    #: Words in that, and in the name of the function that gets it.
    words: frozenset[str]


def words_in(name: str) -> set[str]:
    return {word.removesuffix("s") for word in snake(name).split("_") if len(word) > 2}


def slots_in(tree: ast.AST) -> Iterator[tuple[ast.expr, str, str]]:
    """Each value that is passed or assigned, with its slot's name and the function that gets it."""

    def walk(node: ast.AST, slot: str, callee: str) -> Iterator[tuple[ast.expr, str, str]]:
        if isinstance(node, ast.expr):
            yield node, slot, callee
        match node:
            case ast.Call(func=function, args=arguments, keywords=keywords):
                name = ast.unparse(function)
                if isinstance(function, ast.Attribute):
                    yield from walk(function.value, "", "")
                for argument in arguments:
                    yield from walk(argument, slot if name.endswith("Decimal") else "", name)
                for keyword in keywords:
                    yield from walk(keyword.value, keyword.arg or "", name)
            case ast.Dict(keys=keys, values=values):
                for key, value in zip(keys, values, strict=True):
                    yield from walk(value, str(getattr(key, "value", "")), "")
            case ast.Assign(targets=[target, *_], value=value):
                yield from walk(value, getattr(target, "attr", getattr(target, "id", "")), "")
            case ast.JoinedStr() | ast.Subscript() | ast.Attribute() | ast.UnaryOp():
                return
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from walk(child, slot, callee)

    return walk(tree, "", "")


def _definition(module: Module, test: Message) -> Test | None:
    """A test's source. One that its class inherits is given as that class's own."""
    named = {each.owner: each for each in module.tests if each.name == test["name"]}
    if test["owner"] in named:
        return named[test["owner"]]
    inherited = next((named[base] for base in test["bases"] if base in named), None)
    header = module.headers.get(test["owner"])
    if inherited is None or header is None:
        return None
    return replace(inherited, owner=test["owner"], header=header.text)


class Suite:
    def __init__(self, root: str) -> None:
        self._root = root
        self._files: dict[str, SuiteFile] = {}
        empty = SuiteFile("", "def test(): pass")
        #: By their ids. Bare programs have an empty test in an empty file.
        self.origins = {
            "": Origin("", empty, empty.module.tests[0], {}, BARE_FIXTURES, False, None)
        }
        self.literals: dict[Literal, None] = {}
        #: The statements of tests and fixtures that call something, each with its file.
        self.statements: dict[Step, SuiteFile] = {}
        #: Each of Django's settings that a test overrides, with its value.
        self.overrides: dict[tuple[str, str], None] = {}

    def file(self, path: str) -> SuiteFile:
        if path not in self._files:
            self._files[path] = file = SuiteFile(os.path.relpath(path, self._root), read_code(path))
            self._take_from(file)
            self.conftests(file)
        return self._files[path]

    def conftests(self, file: SuiteFile) -> list[SuiteFile]:
        """Those that apply to a file, the nearest first."""
        folders = PurePath(file.relative_path).parents
        paths = (os.path.join(self._root, folder / "conftest.py") for folder in folders)
        return [self.file(path) for path in paths if os.path.exists(path)]

    def _take_from(self, file: SuiteFile) -> None:
        steps = [Step(f"{name.lower()} = {value}") for name, value in file.constants.items()]
        for node in ast.walk(file.module.tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("settings"):
                given = ((each.arg or "", ast.unparse(each.value)) for each in node.keywords)
                self.overrides |= {
                    (k, v): None for k, v in given if k.isupper() and not mentions(v)
                }
            elif isinstance(node, Function):
                own = steps_of([_returning_nothing(each) for each in node.body])
                steps += own
                simple = (step for step in own if "\n" not in step.code)
                self.statements.update(
                    {step: file for step in simple if step not in self.statements}
                )
        for step in steps:
            for node, slot, callee in slots_in(ast.parse(step.code)):
                source = ast.unparse(node)
                is_plain = scalar(node) not in (node, None) or source.startswith("Decimal('")
                if is_plain and len(source) <= _LONGEST_LITERAL and callee != "Decimal":
                    words = words_in(slot) | words_in(callee.rpartition(".")[2])
                    self.literals[Literal(source, slot, frozenset(words))] = None

    def _from_another_file(self, file: SuiteFile, test: Message) -> Test | None:
        """An inherited test as its class's own, if that class's file can have the names it uses."""
        path, module, base = test["definedIn"]
        source, owner, own = self.file(path), test["owner"], file.module
        found = next(
            (t for t in source.module.tests if (t.owner, t.name) == (base, test["name"])), None
        )
        for each in (each for each in own.definitions if owner in each.binds):
            own.headers.setdefault(owner, replace(each, text=each.text + "\n"))
        if found is None or owner not in own.headers:
            return None
        for name in mentions(ast.unparse(found.node)):
            statement = (
                f"from {module} import {name}"
                if name in source.defined
                else source.imports.get(name)
            )
            if statement and not file.can_import(name, statement):
                return None
        return replace(found, owner=owner, header=own.headers[owner].text)

    def add(self, test: Message) -> None:
        """Leaves out a test whose source cannot be found or reused."""
        try:
            file = self.file(test["path"])
            found = _definition(file.module, test)
            if found is None and test["definedIn"]:
                found = self._from_another_file(file, test)
        except (OSError, SyntaxError, ValueError):
            return
        decorators = map(ast.unparse, found.node.decorator_list if found else ())
        if found is None or any(map(_GENERATED_INPUTS.match, decorators)):
            return
        for name, statement in test["imports"].items():
            file.can_import(name, statement)
        fields = test["values"], set(test["fixtures"]), test["isUnittest"], test["home"]
        self.origins[test["id"]] = Origin(test["id"], file, found, *fields, test["case"])

    def borrowed(
        self, step: Step, source: SuiteFile, origin: Origin, known: set[str], fixtures: set[str]
    ) -> tuple[Step, list[str]] | None:
        """A statement of `source` with the fixtures that it needs, if it can run in `origin`."""
        if "await " in step.code and not origin.is_async:
            return None
        if source is not origin.file:
            step = with_values(step, source.constants)
        needed = []
        for name in sorted(step.names - step.binds - known - set(vars(builtins))):
            statement = source.imports.get(name, "")
            if name in fixtures:
                needed.append(name)
            elif source is origin.file and (statement or name in source.defined):
                continue
            elif not statement or not origin.file.can_import(name, statement):
                return None
        return step, needed


def _returning_nothing(node: ast.stmt) -> ast.stmt:
    """What a fixture returns is worth borrowing as a plain call."""
    value = node.value if isinstance(node, ast.Return | ast.Expr) else None
    value = value.value if isinstance(value, ast.Yield) else value
    return ast.Expr(copy.copy(value)) if value else node
