"""Takes a test module apart into imports, supporting definitions and tests, with their comments."""

import ast
from dataclasses import dataclass, field

from _mutsieve.outline import Function, first_line, parse_quietly


@dataclass(frozen=True)
class Import:
    """`import name`, or `from module import name`."""

    module: str | None
    name: str
    alias: str | None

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
    def clause(self) -> str:
        return f"{self.name} as {self.alias}" if self.alias else self.name


@dataclass(frozen=True)
class Definition:
    text: str
    binds: frozenset[str]
    uses: frozenset[str]
    #: It takes effect without being named: an autouse fixture, a bare statement, a set-up hook.
    is_ambient: bool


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


_HOOKS = {"pytestmark", "setUpModule", "tearDownModule"} | {
    f"{moment}_{scope}" for moment in ("setup", "teardown") for scope in ("module", "function")
}


def mentioned(*nodes: ast.AST) -> set[str]:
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


def _tests_in(body: list[ast.stmt]) -> list[Function]:
    return [
        node
        for node in body
        if isinstance(node, Function)
        and node.name.startswith("test")
        and not any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
    ]


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in mentioned(node.test)


class Pieces:
    """Raises `SyntaxError` for source that is not Python."""

    def __init__(self, source: str) -> None:
        self.tree = parse_quietly(source)
        self.imports: list[Import] = []
        self.definitions: list[Definition] = []
        self.tests: list[Test] = []
        self._lines = source.split("\n")
        functions = _tests_in(self.tree.body)
        for node in self.tree.body:
            if isinstance(node, ast.Import):
                self.imports += [Import(None, each.name, each.asname) for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                self.imports += [Import(module, each.name, each.asname) for each in node.names]
            elif isinstance(node, Function) and node in functions:
                self.tests.append(Test(node.name, self._text(node), node, uses=mentioned(node)))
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
        is_autouse = isinstance(node, Function) and any(
            "autouse" in ast.unparse(decorator) for decorator in node.decorator_list
        )
        is_plain = isinstance(node, Function | ast.ClassDef | ast.Assign | ast.AnnAssign)
        is_ambient = is_autouse or not is_plain or not binds or bool(binds & _HOOKS)
        self.definitions.append(
            Definition(self._text(node), frozenset(binds), frozenset(mentioned(node)), is_ambient)
        )

    def _add_class(self, node: ast.ClassDef, methods: list[Function]) -> None:
        others = [member for member in node.body if member not in methods]
        opening = "\n".join(self._lines[self._start(node) : self._start(node.body[0])]).rstrip()
        header = "\n".join([opening, *(self._text(member) + "\n" for member in others)])
        shared = mentioned(*node.decorator_list, *node.bases, *node.keywords, *others)
        for method in methods:
            text, uses = self._text(method), shared | mentioned(method)
            self.tests.append(
                Test(method.name, text, method, node.name, header, bool(node.bases), uses)
            )

    def needed_by(self, test: Test) -> tuple[list[Import], list[Definition]]:
        names, count = set(test.uses), -1
        needed: list[Definition] = []
        while count != len(needed):
            count = len(needed)
            needed = [each for each in self.definitions if each.is_ambient or each.binds & names]
            names.update(*(each.uses for each in needed))
        imports = [
            each
            for each in self.imports
            if each.binds in names or each.name == "*" or each.module == "__future__"
        ]
        return imports, needed
