"""Quotes a test with its imports, fixtures, set-up methods and helpers. It runs nothing."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ..channel import Channel, Message
from .nodes import Function, is_fixture, name_of
from .suite import Binding, ParsedTestFile

_SET_UP = ("setUpTestData", "setUpClass", "setUp", "asyncSetUp", "setup_class", "setup_method")


def _find(scope: Iterable[Binding], name: str) -> Binding | None:
    return next((each for each in scope if each.name == name), None)


def _marks(node: ast.stmt, name: str) -> list[ast.expr]:
    return [each for each in getattr(node, "decorator_list", []) if name_of(each) == name]


def _option(fixture: Binding, name: str) -> object:
    keywords = (
        k for mark in _marks(fixture.node, "fixture") for k in getattr(mark, "keywords", [])
    )
    return next((getattr(each.value, "value", None) for each in keywords if each.arg == name), None)


def _fixtures_in(scope: Iterable[Binding]) -> dict[str, Binding]:
    found: dict[str, Binding] = {}
    for each in scope:
        if is_fixture(each.node):
            found.setdefault(str(_option(each, "name") or each.name), each)
    return found


def _requested(node: ast.stmt) -> list[str]:
    """The fixtures that a test, a fixture or a class asks for by name."""
    given = (each for mark in _marks(node, "usefixtures") for each in ast.walk(mark))
    used = [str(each.value) for each in given if isinstance(each, ast.Constant)]
    parameters = [*node.args.args, *node.args.kwonlyargs] if isinstance(node, Function) else []
    return [each.arg for each in parameters] + used


class _Quoter:
    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._files: dict[str, ParsedTestFile] = {}

    def _file(self, path: str) -> ParsedTestFile:
        if path not in self._files:
            try:
                self._files[path] = ParsedTestFile(path, Path(path).read_bytes())
            except OSError:
                self._files[path] = ParsedTestFile(path, b"")
        return self._files[path]

    def _anywhere(self, text: str) -> Iterator[Binding]:
        """The bindings of every file that holds some text, which saves resolving imports."""
        for file in map(self._file, self._paths):
            if text.encode() in file.data:
                yield from file.top_level

    def _members(self, owner: Binding) -> list[Binding]:
        """A class's bindings, then those of its bases."""
        classes = [owner]
        for each in classes:
            for name in map(name_of, getattr(each.node, "bases", [])):
                near = [*each.file.top_level, *self._anywhere(f"class {name}")]
                base = _find((b for b in near if isinstance(b.node, ast.ClassDef)), name)
                classes += [base] if base and base not in classes else []
        return [member for each in classes for member in each.members]

    def _fixtures(
        self, path: str, chain: list[Binding], members: list[Binding]
    ) -> dict[str, Binding]:
        """A test's fixtures, first those that it names. The nearest definition of a name wins."""
        paths = [path, *(str(folder / "conftest.py") for folder in PurePosixPath(path).parents)]
        visible = _fixtures_in([*members, *(b for p in paths for b in self._file(p).top_level)])
        wanted = [name for each in reversed(chain) for name in _requested(each.node)]
        wanted += [name for name, each in visible.items() if _option(each, "autouse")]
        found: dict[str, Binding] = {}
        for name in wanted:
            if name not in found and (fixture := visible.get(name) or self._plugged_in(name)):
                found[name] = fixture
                wanted += _requested(fixture.node)
        return found

    def _plugged_in(self, name: str) -> Binding | None:
        """A fixture that is imported, or named by `pytest_plugins`, and so is in no test's file."""
        return _fixtures_in(
            each
            for each in self._anywhere(f"def {name}(")
            if not PurePosixPath(each.file.path).name.startswith(("test_", "conftest."))
        ).get(name)

    def quote(self, path: str, names: list[str], subject: str) -> Message | None:
        """`names` are the test's classes and its function. None if the file has no such test."""
        chain: list[Binding] = []
        members: list[Binding] = []
        for name in names:
            found = _find(members if chain else reversed(self._file(path).top_level), name)
            if found is None:
                return None
            chain.append(found)
            members = self._members(found) + members
        if not chain or not isinstance((test := chain[-1]).node, Function):
            return None
        used = self._fixtures(path, chain, members)
        mentioned = dict.fromkeys(filter(None, map(name_of, ast.walk(test.node))))
        imports: dict[tuple[int, int], str] = {}
        for name in [*_SET_UP, *mentioned]:
            found = _find([*members, *test.file.top_level], name)
            if found and found.alias:
                imports[found.node.lineno, found.node.col_offset] = found.quoted()["source"]
            elif found and found not in chain:
                used.setdefault(name, found)
        return {
            **test.quoted(),
            "namesFunction": subject in mentioned,
            "imports": [imports[place] for place in sorted(imports)],
            "fixtures": [{"name": name, **each.quoted()} for name, each in used.items()],
        }


def nearest_test(candidates: list[Message], subject: str, paths: list[str]) -> Message | None:
    """Prefers a test that names the subject, then one in a namesake file, then a short set-up."""
    quoter = _Quoter(paths)
    quoted: list[tuple[tuple[bool, bool, int], Message]] = []
    for each in candidates:
        if test := quoter.quote(each["file"], each["names"], subject):
            distance = (not test["namesFunction"], not each["isNamesake"], len(test["fixtures"]))
            quoted.append((distance, {"id": each["id"], **test}))
    return min(quoted, key=lambda each: each[0])[1] if quoted else None


def main() -> None:
    channel = Channel()
    request = channel.request()
    channel.send(
        {"test": nearest_test(request["candidates"], request["subject"], request["paths"])}
    )
