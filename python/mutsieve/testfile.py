"""Lays out test files: takes modules apart, merges them into one, and has ruff format it."""

import ast
import re
import subprocess
import sys
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from .channel import Channel, Message
from .syntax.nodes import Function, first_line, is_fixture, parse_quietly
from .syntax.source import code_of
from .testcase import as_test_case

_HOOKS = {"pytestmark", "setUpModule", "tearDownModule"} | {
    f"{moment}_{scope}" for moment in ("setup", "teardown") for scope in ("module", "function")
}
_METHOD_HOOK = re.compile(r"(?i)(async)?(set_?up|tear_?down)|__|pytest_|_(pre|post|fixture)_|run$")
#: A test that uses these can tell a mutant by its text, whatever the code does.
_INSPECTING_PACKAGES = {"mutsieve", "_mutsieve", "mutmut", "dis", "linecache"}
_INSPECTING_NAMES = {"getsource", "getsourcelines", "__code__"}


def tidied(code: str) -> str:
    """A model's code with plain line ends and no indentation of the whole."""
    code = code_of(code)
    return textwrap.dedent(code) if code.lstrip("\n").startswith((" ", "\t")) else code


def syntax_problem(source: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "<proposal>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"It has a syntax error on line {error.lineno}: {error.msg}."
    except (ValueError, RecursionError, MemoryError) as error:
        return f"Python cannot read it: {error}."
    return None


@dataclass(frozen=True)
class Import:
    """`import name`, or `from module import name`."""

    module: str | None
    name: str
    alias: str | None = None
    #: ruff takes an imported fixture for unused, unless a comment says otherwise.
    is_fixture: bool = False

    @property
    def binds(self) -> str:
        return self.alias or self.name.partition(".")[0]

    @property
    def meaning(self) -> str:
        """Equal for two imports that bind their name to the same thing."""
        if self.module is not None:
            return f"import {self.module}.{self.name}"
        return f"import {self.name if self.alias else self.binds}"

    @property
    def package(self) -> str:
        return (self.module or self.name).partition(".")[0]

    @property
    def statement(self) -> str:
        clause = f"import {self.name} as {self.alias}" if self.alias else f"import {self.name}"
        return clause if self.module is None else f"from {self.module} {clause}"

    def repeats(self, other: "Import") -> bool:
        """Whether both take one name, from a package and from one of its modules."""
        if not (self.module and other.module) or self.name == "*":
            return False
        shorter, longer = sorted([f"{self.module}.", f"{other.module}."], key=len)
        return (self.name, self.alias) == (other.name, other.alias) and longer.startswith(shorter)


@dataclass(frozen=True)
class Definition:
    text: str
    binds: frozenset[str]
    uses: frozenset[str]
    #: It takes effect without being named: an autouse fixture, a bare statement, a set-up hook.
    is_implicit: bool
    #: Another test file can import it: a helper or a constant, but no fixture.
    is_importable: bool = False


@dataclass
class Test:
    name: str
    text: str
    node: Function
    #: For a method: its class's name, and that class without its tests.
    owner: str | None = None
    header: str = ""
    has_bases: bool = False
    uses: set[str] = field(default_factory=set)


def _mentioned(*nodes: ast.AST) -> set[str]:
    """Parameters and strings count, because they can name a fixture."""
    names: set[str] = set()
    for child in (child for node in nodes for child in ast.walk(node)):
        if isinstance(child, ast.Name):
            names.add(child.id)
        elif isinstance(child, ast.arg):
            names.add(child.arg)
        elif isinstance(child, ast.Constant) and isinstance(child.value, str):
            names.add(child.value)
    return names


def _bound(node: ast.AST) -> set[str]:
    if isinstance(node, Function | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    return {name for child in ast.iter_child_nodes(node) for name in _bound(child)}


def _fixture_names(tree: ast.Module) -> set[str]:
    """The names of parameters, and the strings in `usefixtures(...)`."""
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("usefixtures"):
            names |= _mentioned(*node.args)
    return names


def _tests_in(body: list[ast.stmt]) -> list[Function]:
    return [
        node
        for node in body
        if isinstance(node, Function) and node.name.startswith("test") and not is_fixture(node)
    ]


def _is_optional_import(node: ast.stmt) -> bool:
    """A `try` that only imports names, or defines stand-ins for them."""
    if not isinstance(node, ast.Try) or "*" in _bound(node):
        return False
    handled = [each for handler in node.handlers for each in handler.body]
    kinds = ast.Import | ast.ImportFrom | Function | ast.ClassDef
    return all(isinstance(e, kinds) for e in (*node.body, *handled, *node.orelse, *node.finalbody))


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in _mentioned(node.test)


def margin_in(header: str) -> str:
    """How a class without its tests indents its members, which a new method must match."""
    match [] if syntax_problem(header) else parse_quietly(header).body:
        case [ast.ClassDef(body=[first, *_])]:
            return header.split("\n")[first.lineno - 1][: first.col_offset]
    return "    "


def _as_base(header: Definition) -> Definition:
    """A class without its tests may have no statement left."""
    text = header.text.rstrip()
    return replace(header, text=f"{text}\n    pass" if syntax_problem(text) else text)


class Module:
    """A test module's imports, supporting definitions and tests, each with its comments.

    Raises `SyntaxError` for source that is not Python.
    """

    def __init__(self, source: str) -> None:
        self.tree = parse_quietly(source)
        self.imports: list[Import] = []
        self.definitions: list[Definition] = []
        self.tests: list[Test] = []
        #: Each class of tests, without its tests.
        self.headers: dict[str, Definition] = {}
        self._lines = source.split("\n")
        functions = _tests_in(self.tree.body)
        for node in self.tree.body:
            if isinstance(node, ast.Import):
                self.imports += [Import(None, each.name, each.asname) for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                self.imports += [Import(module, each.name, each.asname) for each in node.names]
            elif isinstance(node, Function) and node in functions:
                self.tests.append(Test(node.name, self._text(node), node, uses=_mentioned(node)))
            elif isinstance(node, ast.ClassDef) and (methods := _tests_in(node.body)):
                self._add_class(node, methods)
            elif not _is_main_guard(node) and not (
                isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            ):
                self._add_definition(node)

    def _start(self, node: ast.stmt) -> int:
        """The index of a statement's first line, or of the comments right above it."""
        start = first_line(node) - 1
        while start > 0 and self._lines[start - 1].startswith(" " * node.col_offset + "#"):
            start -= 1
        return start

    def _text(self, node: ast.stmt) -> str:
        return "\n".join(self._lines[self._start(node) : node.end_lineno])

    def _add_definition(self, node: ast.stmt) -> None:
        binds = _bound(node)
        decorators = [ast.unparse(each) for each in getattr(node, "decorator_list", ())]
        is_autouse = any("autouse" in each for each in decorators)
        is_plain = isinstance(node, Function | ast.ClassDef | ast.Assign | ast.AnnAssign)
        is_plain = is_plain or _is_optional_import(node)
        is_implicit = is_autouse or not is_plain or not binds or bool(binds & _HOOKS)
        # A class with no tests of its own may inherit some, which an import would run again.
        has_tests = not self.headers.keys().isdisjoint(_mentioned(*getattr(node, "bases", ())))
        is_importable = not (is_implicit or has_tests or is_fixture(node))
        text, uses = self._text(node), frozenset(_mentioned(node))
        self.definitions.append(
            Definition(text, frozenset(binds), uses, is_implicit, is_importable)
        )
        if has_tests and isinstance(node, ast.ClassDef):
            self.headers[node.name] = replace(self.definitions[-1], text=text + "\n")

    def _add_class(self, node: ast.ClassDef, methods: list[Function]) -> None:
        others = [member for member in node.body if member not in methods]
        opening = "\n".join(self._lines[self._start(node) : self._start(node.body[0])]).rstrip()
        header = "\n".join([opening, *(self._text(member) + "\n" for member in others)])
        shared = _mentioned(*node.decorator_list, *node.bases, *node.keywords, *others)
        self.headers[node.name] = Definition(
            header, frozenset([node.name]), frozenset(shared), False
        )
        for method in methods:
            text, uses = self._text(method), shared | _mentioned(method)
            self.tests.append(
                Test(method.name, text, method, node.name, header, bool(node.bases), uses)
            )

    def alone(self, test: Test, home: str | None = None, more: Iterable[Import] = ()) -> str:
        """A module with this test, and only the imports and definitions that it needs.

        With `home`, the name by which this module can be imported, helpers are not copied.
        """
        plain = [each for each in self.definitions if self.headers.keys().isdisjoint(each.binds)]
        bases = [_as_base(each) for name, each in self.headers.items() if name != test.owner]
        names, size = set(test.uses), -1
        needed: list[Definition] = []
        while size != len(needed):
            size = len(needed)
            needed = [each for each in (*plain, *bases) if each.is_implicit or each.binds & names]
            copied = [each for each in needed if not (home and each.is_importable)]
            names.update(*(each.uses for each in copied))
        imports = [
            each
            for each in self.imports
            if each.binds in names or each.name == "*" or each.module == "__future__"
        ]
        helpers = {name for each in needed if each not in copied for name in each.binds & names}
        imports += [Import(home, name) for name in helpers]
        return render([*imports, *more], _blocks(copied, [test]))

    def meanings(self) -> dict[str, str]:
        """What each name other than a test's stands for. Equal meanings can share their name."""
        return {
            **{each.binds: each.meaning for each in self.imports if each.name != "*"},
            **{name: each.text for each in self.definitions for name in sorted(each.binds)},
            **{test.owner: test.header for test in self.tests if test.owner},
        }

    def renamed(self, old: str, new: str) -> "Module":
        source = render([], _blocks(self.definitions, self.tests)).encode()
        for offset in sorted(set(_occurrences(source, old)), reverse=True):
            source = source[:offset] + new.encode() + source[offset + len(old.encode()) :]
        module = Module(source.decode())
        module.imports = [
            replace(each, name=each.name if each.alias else old, alias=new)
            if each.binds == old
            else each
            for each in self.imports
        ]
        return module


def _occurrences(source: bytes, name: str) -> Iterator[int]:
    """The offsets at which `name` is a variable, a parameter or a module-level definition."""
    starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    tree, word = parse_quietly(source), name.encode()
    for node in ast.walk(tree):
        if (isinstance(node, ast.Name) and node.id == name) or (
            isinstance(node, ast.arg) and node.arg == name
        ):
            offset = starts[node.lineno - 1] + node.col_offset
            if source.startswith(word, offset):  # Before 3.12, offsets in f-strings can be wrong.
                yield offset
    for node in tree.body:
        if isinstance(node, Function | ast.ClassDef) and node.name == name:
            keyword = re.compile(rb"(def|class)[\s\\]+").search(source, starts[node.lineno - 1])
            yield from [keyword.end()] if keyword else []


def _blocks(definitions: Iterable[Definition], tests: Iterable[Test]) -> list[str]:
    """Each definition once, then the tests, with the methods of one class together."""
    blocks: dict[str, str] = {}
    for test in tests:
        key = test.owner or test.name
        before = blocks[key] + "\n" if key in blocks else test.header
        blocks[key] = f"{before}\n{test.text}" if before else test.text
    return [*dict.fromkeys(each.text for each in definitions), *blocks.values()]


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def _without_idle_helpers(block: str, in_module: Counter[str]) -> str:
    """A class of tests without the helper methods that the rest of its module never leads to."""
    node = parse_quietly(block).body[-1]
    if not isinstance(node, ast.ClassDef) or not (tests := _tests_in(node.body)):
        return block
    # Another base class may call a public method that this one defines.
    is_closed = {ast.unparse(base) for base in node.bases} <= {"object", "unittest.TestCase"}
    lines = block.split("\n")
    idle = {
        each: _words("\n".join(lines[each.lineno - 1 : each.end_lineno]))
        for each in node.body
        if isinstance(each, Function) and each not in tests and not each.decorator_list
        if not _METHOD_HOOK.match(each.name) and (is_closed or each.name[0] == "_")
    }
    named = in_module - sum(idle.values(), Counter())
    while reached := [each for each in idle if named[each.name]]:
        for each in reached:
            named += idle.pop(each)
    # A string between methods is a remark on a test that is no longer there.
    remarks = [
        e for e in node.body[1:] if isinstance(e, ast.Expr) and isinstance(e.value, ast.Constant)
    ]
    for member in reversed(node.body):
        if member in idle or member in remarks:
            del lines[member.lineno - 1 : member.end_lineno]
    return "\n".join(lines)


def render(
    imports: Iterable[Import], blocks: list[str], set_up: str = "", docstring: str = ""
) -> str:
    """A module's text. `set_up` runs after the standard library's imports and before the others."""
    body = "\n\n\n".join(blocks)
    future, standard, others = list[str](), list[str](), list[str]()
    for each in sorted(set(imports), key=lambda each: (each.module or "", each.statement)):
        is_standard = each.package in sys.stdlib_module_names
        group = future if each.module == "__future__" else standard if is_standard else others
        group.append(each.statement + ("  # noqa: F401" if each.is_fixture else ""))
    opening = [f'"""{docstring}"""'] if docstring else []
    groups = ("\n".join(group) for group in (opening, future, standard, [set_up], others))
    return "\n\n\n".join(filter(None, ["\n\n".join(filter(None, groups)), body])) + "\n"


def free_test_name(name: str, taken: Iterable[str]) -> str:
    """`name`, with a number after it if it is taken."""
    separator, used = "" if name.startswith("Test") else "_", set(taken)
    numbered = (f"{name}{separator}{number}" for number in count(2))
    return next(each for each in numbered if each not in used) if name in used else name


def _problem(source: str, package: str) -> str | None:
    """Why a module cannot go into a test file for `package`."""
    if problem := syntax_problem(source):
        return problem
    module = Module(source)
    if not module.tests:
        return "It defines no test."
    rebuilt = render(module.imports, _blocks(module.definitions, module.tests))
    if syntax_problem(rebuilt) or len(Module(rebuilt).tests) != len(module.tests):
        return "It shares a line with another statement."
    for node in ast.walk(module.tree):
        imported = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        imported += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        packages = {name.partition(".")[0] for name in imported} - {package}
        name = getattr(node, "attr", None) or getattr(node, "id", None)
        if name in _INSPECTING_NAMES or packages & _INSPECTING_PACKAGES:
            return "It inspects the code instead of its behaviour."
    return None


class MergedFile:
    """Modules joined into one, with a new name for whatever would collide."""

    def __init__(self, prefix: str = "test") -> None:
        """`prefix` is how the project's pytest wants the name of a test function to begin."""
        self._prefix = prefix
        self._merged = Module("")

    def add(self, source: str) -> list[str]:
        """Returns the names that the module's tests now have: `test_x` or `TestY::test_x`."""
        merged, module = self._merged, Module(source)
        module.imports = [
            next(filter(each.repeats, merged.imports), each) for each in module.imports
        ]
        taken = merged.meanings() | {test.name: "" for test in merged.tests if not test.owner}
        while clashes := [n for n, own in module.meanings().items() if taken.get(n, own) != own]:
            module = module.renamed(
                clashes[0], free_test_name(clashes[0], [*taken, *module.meanings()])
            )
        merged.imports += module.imports
        merged.definitions += module.definitions
        return [self._add_test(test) for test in module.tests]

    def _add_test(self, test: Test) -> str:
        name = test.name
        # unittest finds the methods of a TestCase, whatever pytest's settings say.
        if not (test.has_bases or name.startswith(self._prefix)):
            name = self._prefix + name.removeprefix("test")
        taken = [each.name for each in self._merged.tests if each.owner == test.owner]
        name = free_test_name(name, taken if test.owner else [*taken, *self._merged.meanings()])
        text = re.sub(
            rf"(?m)^(\s*(async\s+)?def\s+){test.name}\b", rf"\g<1>{name}", test.text, count=1
        )
        self._merged.tests.append(replace(test, name=name, text=text))
        return f"{test.owner}::{name}" if test.owner else name

    def text(self, path_set_up: str = "", docstring: str = "") -> str:
        """`path_set_up` makes the project importable, and may use `sys` and `Path`."""
        merged = self._merged
        needed = [Import(None, "sys"), Import("pathlib", "Path")] if path_set_up else []
        blocks = _blocks(merged.definitions, merged.tests)
        words = _words("\n".join(blocks))
        blocks = [_without_idle_helpers(block, words) for block in blocks]
        fixtures = _fixture_names(parse_quietly("\n".join(blocks)))
        imports = [replace(each, is_fixture=each.binds in fixtures) for each in merged.imports]
        return render([*imports, *needed], blocks, path_set_up, docstring)


def run_ruff(ruff: list[str], path: str, root: str, source: str, *arguments: str) -> str:
    """ruff's output for a file at `path`, even where the project's settings exclude that."""
    common = ["--no-cache", "--no-force-exclude", "--quiet", f"--stdin-filename={path}"]
    command = [*ruff, *arguments, *common]
    return subprocess.run(
        command, input=source, cwd=root, encoding="utf-8", capture_output=True, check=True
    ).stdout


def formatted(text: str, path: str, root: str, ruff: list[str]) -> tuple[str, str | None]:
    """`text` as ruff would leave it at `path` in a project, and a notice if that went wrong."""

    run = partial(run_ruff, ruff, path, root)

    def with_settings(*flags: str) -> str:
        return run(run(text, "check", "--select=I,F401", "--fix-only", *flags), "format", *flags)

    try:
        return with_settings(), None
    except (OSError, subprocess.CalledProcessError) as error:
        cause = " ".join(str(getattr(error, "stderr", error)).split())[-300:]
    try:
        notice = f"ruff refused the project's settings, so the new tests have its defaults: {cause}"
        return with_settings("--isolated"), notice
    except (OSError, subprocess.CalledProcessError):
        return text, f"ruff failed, so the new tests are not formatted: {cause}"


def lay_out(file: Message, request: Message) -> Message:
    """One file of a request. `new-tests/test-files.ts` describes the fields."""
    merged = MergedFile(request["prefix"])
    parts: list[Message] = []
    for source in map(tidied, file["sources"]):
        problem = _problem(source, file["module"].partition(".")[0])
        if not problem and "unittest" in request:
            source, problem = as_test_case(source, file["module"], request["unittest"])
        parts.append(
            {"names": [], "problem": problem} if problem else {"names": merged.add(source)}
        )
    text, notice = merged.text(file.get("pathSetUp", ""), file.get("docstring", "")), None
    if "ruff" in request:
        text, notice = formatted(text, file["path"], request["root"], request["ruff"])
    return {"text": text, "parts": parts, "notice": notice}


def main() -> None:
    channel = Channel()
    request = channel.request()
    channel.send({"files": [lay_out(file, request) for file in request["files"]]})
