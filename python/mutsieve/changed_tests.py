"""Says which tests differ between two versions of a suite, in themselves or in what they use.

Definitions are linked by their bare names, so it can name too many tests but runs nothing.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from .channel import Channel, Message
from .outline import parse_quietly

_IMPLICIT_PREFIXES = ("setup", "teardown", "asyncsetup", "pytest", "collect_ignore", "__")


@dataclass(frozen=True)
class _Definition:
    name: str
    owner: str
    code: str
    mentions: frozenset[str]

    @property
    def is_class(self) -> bool:
        return self.code.startswith("ClassDef")

    @property
    def is_implicit(self) -> bool:
        """Whether it acts on tests that do not name it."""
        return (
            not self.name
            or self.name.lower().startswith(_IMPLICIT_PREFIXES)
            or "autouse" in self.mentions
        )


def _mentions(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value  # As in usefixtures("name").
        for field in ("id", "attr", "arg"):
            if isinstance(name := getattr(each, field, None), str):
                yield name


def _definitions(body: list[ast.stmt], owner: str = "") -> Iterator[_Definition]:
    for node in body:
        names = [""]
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                origin = f"{getattr(node, 'module', '')}.{alias.name}"
                name = (alias.asname or alias.name).split(".")[0]
                yield _Definition(name, owner, origin, frozenset([alias.name]))
            continue
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, node.name)
            node.body = []
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [name for target in targets for name in _mentions(target)]
        for name in names:
            yield _Definition(name, owner, ast.dump(node), frozenset(_mentions(node)))


def _read(latin1: str) -> set[_Definition]:
    """The definitions in a file, whose bytes arrive as Latin-1 text."""
    try:
        return set(_definitions(parse_quietly(latin1.encode("latin-1")).body))
    except (SyntaxError, ValueError, RecursionError):
        return {_Definition("", "", latin1, frozenset())}


def _edited(file: Message) -> set[_Definition]:
    if "before" not in file:
        return set()
    before, after = _read(file["before"]), _read(file["after"])
    known = {(each.owner, each.name) for each in before}
    # A new name changes no existing test, unless it applies implicitly or hides an old one.
    added = {e for e in after - before if e.is_implicit or (e.owner, e.name) in known}
    return (before - after) | added


def edited_files(files: list[Message]) -> list[str]:
    """The files whose changes can alter a test that existed before."""
    return [
        file["path"]
        for file in files
        if (file.get("before") or basename(file["path"]) == "conftest.py") and _edited(file)
    ]


def _affected(files: list[Message]) -> set[tuple[str, _Definition]]:
    """The edited definitions, and those that use them, each with its file."""
    queue: list[tuple[str, _Definition]] = []
    users = defaultdict(list)
    for file in files:
        path = file["path"]
        queue += [(path, each) for each in _edited(file)]
        for each in _read(file["after"]):
            for name in each.mentions:
                users[name].append((path, each))
    affected = set()
    while queue:
        path, each = item = queue.pop()
        if item not in affected:
            affected.add(item)
            queue += users.pop(each.name, [])
            if each.owner and not each.name.startswith("test"):
                queue += users.pop(each.owner, [])
    return affected


def _folders(affected: set[tuple[str, _Definition]]) -> tuple[str, ...]:
    """The starts of the paths under a conftest whose hooks or autouse fixtures are affected."""
    return tuple(
        path.removesuffix("conftest.py")
        for path, each in affected
        if each.is_implicit and basename(path) == "conftest.py"
    )


def _heirs(files: list[Message], owners: set[str]) -> Iterator[str]:
    """The files with a class that inherits from one of `owners`, through any number of others."""
    classes = {
        (file["path"], each) for file in files for each in _read(file["after"]) if each.is_class
    }
    while heirs := {(path, each) for path, each in classes if each.mentions & owners}:
        yield from (path for path, _ in heirs)
        owners = {each.name for _, each in heirs}
        classes -= heirs


def reached_files(files: list[Message]) -> list[str]:
    """The files that were there before, and in which an edit may have changed a test."""
    affected = _affected(files)
    paths, folders = {path for path, _ in affected}, _folders(affected)
    if owners := {each.owner for _, each in affected if each.owner}:
        paths.update(_heirs(files, owners))
    return [
        file["path"]
        for file in files
        if file.get("before") != "" and (file["path"] in paths or file["path"].startswith(folders))
    ]


def changed_tests(files: list[Message], tests: list[str]) -> Iterator[str]:
    affected = _affected(files)
    names = {(path, each.owner, each.name) for path, each in affected}
    methods = {each.name for _, each in affected if each.owner}
    wholes = {(path, each.owner) for path, each in affected if each.is_implicit}
    folders = _folders(affected)
    for test in tests:
        path, _, place = test.partition("::")
        *classes, name = place.split("[")[0].split("::")
        if (
            any((path, owner) in wholes for owner in ["", *classes])
            or any((path, "", each) in names for each in [*classes, name])
            or (classes and name in methods)  # It may be inherited.
            or path.startswith(folders)
        ):
            yield test


def written_tests(files: list[Message], tests: list[str]) -> Iterator[str]:
    """The tests whose own function is new or edited, whatever became of their fixtures."""
    written = {
        (file["path"], each.owner, each.name)
        for file in files
        for each in _read(file["after"]) - _read(file["before"])
    }
    for test in tests:
        path, _, place = test.partition("::")
        *classes, name = place.split("[")[0].split("::")
        owner = classes[-1] if classes else ""
        # A new class may inherit its tests.
        if (path, owner, name) in written or (path, "", owner or name) in written:
            yield test


def main() -> None:
    channel = Channel()
    request = channel.request()
    files = request["files"]
    choose = written_tests if request.get("onlyWritten") else changed_tests
    changed = list(choose(files, request["tests"]))
    channel.send(
        {"changed": changed, "files": edited_files(files), "reached": reached_files(files)}
    )
