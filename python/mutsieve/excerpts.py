"""Quotes a test with its imports, fixtures, set-up methods and helpers. It runs nothing."""

import ast
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from .channel import Channel, Message
from .outline import UNREADABLE, Function, first_line, parse_quietly
from .source import read_code

_SET_UP = ("setUpTestData", "setUpClass", "setUp", "asyncSetUp", "setup_class", "setup_method")


@dataclass(frozen=True)
class _Definition:
    """A statement of a module or a class."""

    path: str
    node: ast.stmt

    def quoted(self) -> Message:
        start = first_line(self.node)
        lines = _code(self.path).split("\n")[start - 1 : self.node.end_lineno]
        return {"file": self.path, "line": start, "source": textwrap.dedent("\n".join(lines))}


@cache
def _code(path: str) -> str:
    try:
        return read_code(path)
    except UNREADABLE:
        return ""


@cache
def _module(path: str) -> list[_Definition]:
    try:
        return [_Definition(path, node) for node in parse_quietly(_code(path)).body]
    except UNREADABLE:
        return []


def _bound_names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [(alias.asname or alias.name).partition(".")[0] for alias in node.names]
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, Function | ast.ClassDef) else []


def _find(scope: list[_Definition], name: str) -> _Definition | None:
    return next((each for each in scope if name in _bound_names(each.node)), None)


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2]


def _marks(node: ast.stmt, name: str) -> list[ast.expr]:
    return [each for each in getattr(node, "decorator_list", []) if _last_name(each) == name]


def _fixture_options(node: ast.stmt) -> dict[str | None, object] | None:
    """None if it is no fixture."""
    marks = _marks(node, "fixture")
    keywords = [keyword for mark in marks for keyword in getattr(mark, "keywords", [])]
    return {each.arg: getattr(each.value, "value", None) for each in keywords} if marks else None


def _strings(node: ast.AST) -> list[str]:
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


def _requested(node: ast.stmt) -> list[str]:
    """The fixtures that a test, a fixture or a class asks for by name."""
    used = [name for mark in _marks(node, "usefixtures") for name in _strings(mark)]
    if not isinstance(node, Function):
        return used
    return [each.arg for each in [*node.args.args, *node.args.kwonlyargs]] + used


class _Suite:
    def __init__(self, paths: list[str]) -> None:
        self._paths = paths

    def _anywhere(self, text: str) -> Iterator[_Definition]:
        """The definitions of every file that holds some text. It spares resolving imports."""
        for path in self._paths:
            if text in _code(path):
                yield from _module(path)

    def _members(self, owner: _Definition) -> list[_Definition]:
        """A class's statements, then those of its bases."""
        classes = [owner]
        for each in classes:
            for name in map(_last_name, getattr(each.node, "bases", [])):
                near = [*_module(each.path), *self._anywhere(f"class {name}")]
                base = _find([d for d in near if isinstance(d.node, ast.ClassDef)], name)
                classes += [base] if base and base not in classes else []
        return [_Definition(c.path, node) for c in classes for node in getattr(c.node, "body", [])]

    def locate(self, path: str, names: list[str]) -> tuple[list[_Definition], list[_Definition]]:
        """The test after its classes, and the statements of those classes, the innermost first."""
        chain: list[_Definition] = []
        members: list[_Definition] = []
        for name in names:
            found = _find(members if chain else _module(path)[::-1], name)
            if found is None:
                return [], []
            chain.append(found)
            if isinstance(found.node, ast.ClassDef):
                members = self._members(found) + members
        return (chain, members) if chain and isinstance(chain[-1].node, Function) else ([], [])

    def fixtures(
        self, path: str, chain: list[_Definition], members: list[_Definition]
    ) -> dict[str, _Definition]:
        """Those that the test names come first. The nearest definition of a name wins."""
        conftests = [str(folder / "conftest.py") for folder in PurePosixPath(path).parents]
        visible = _fixtures_in([*members, *(d for p in [path, *conftests] for d in _module(p))])
        automatic = [
            n for n, d in visible.items() if (_fixture_options(d.node) or {}).get("autouse")
        ]
        wanted = [name for each in reversed(chain) for name in _requested(each.node)] + automatic
        found: dict[str, _Definition] = {}
        for name in wanted:
            if name in found:
                continue
            if fixture := visible.get(name) or self._plugged_in(name):
                found[name] = fixture
                wanted += _requested(fixture.node)
        return found

    def _plugged_in(self, name: str) -> _Definition | None:
        """A fixture that is imported, or named by `pytest_plugins`, and so is in no test's file."""
        shared = (
            each
            for each in self._anywhere(f"def {name}(")
            if not PurePosixPath(each.path).name.startswith(("test_", "conftest."))
        )
        return _fixtures_in([*shared]).get(name)


def _fixtures_in(scope: list[_Definition]) -> dict[str, _Definition]:
    found: dict[str, _Definition] = {}
    for each in scope:
        if (options := _fixture_options(each.node)) is not None:
            found.setdefault(str(options.get("name") or _bound_names(each.node)[0]), each)
    return found


def _mentions(node: ast.AST) -> list[str]:
    names = (getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node))
    return [name for name in dict.fromkeys(names) if name]


def _describe(
    suite: _Suite, path: str, chain: list[_Definition], members: list[_Definition]
) -> Message:
    test = chain[-1]
    used = suite.fixtures(path, chain, members)
    imports: dict[_Definition, None] = {}
    for name in [*_SET_UP, *_mentions(test.node)]:
        found = _find([*members, *_module(test.path)], name)
        if found and isinstance(found.node, ast.Import | ast.ImportFrom):
            imports[found] = None
        elif found and found not in chain:
            used.setdefault(name, found)
    return {
        **test.quoted(),
        "imports": [
            each.quoted()["source"] for each in sorted(imports, key=lambda d: d.node.lineno)
        ],
        "fixtures": [{"name": name, **each.quoted()} for name, each in used.items()],
    }


def nearest_test(candidates: list[Message], subject: str, paths: list[str]) -> Message | None:
    """Prefers a test that names the subject, then one in a namesake file, then a short set-up."""
    suite = _Suite(paths)
    quoted: list[tuple[tuple[bool, bool, int], Message]] = []
    for candidate in candidates:
        chain, members = suite.locate(candidate["file"], candidate["names"])
        if not chain:
            continue
        test = _describe(suite, candidate["file"], chain, members)
        is_direct = subject in _mentions(chain[-1].node)
        distance = (not is_direct, not candidate["isNamesake"], len(test["fixtures"]))
        quoted.append((distance, {"id": candidate["id"], "namesFunction": is_direct, **test}))
    return min(quoted, key=lambda each: each[0])[1] if quoted else None


def main() -> None:
    channel = Channel()
    request = channel.request()
    channel.send(
        {"test": nearest_test(request["candidates"], request["subject"], request["paths"])}
    )
