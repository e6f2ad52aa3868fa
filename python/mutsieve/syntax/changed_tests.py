"""Says which tests differ between two versions of a suite, in themselves or in what they use.

Bindings are linked by their bare names, so it can name too many tests but runs nothing.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from ..channel import Channel, Message
from .suite import Binding, ParsedTestFile

_IMPLICIT_PREFIXES = ("setup", "teardown", "asyncsetup", "pytest", "collect_ignore", "__")


def _is_implicit(binding: Binding) -> bool:
    """Whether a binding acts on tests that do not name it."""
    name = binding.name.lower()
    return not name or name.startswith(_IMPLICIT_PREFIXES) or "autouse" in binding.mentions


def _edited(before: ParsedTestFile, after: ParsedTestFile) -> list[Binding]:
    known = {(each.owner, each.name) for each in before.bindings}
    # A new name changes no existing test, unless it applies implicitly or hides an old one.
    added = [e for e in after.beyond(before) if _is_implicit(e) or (e.owner, e.name) in known]
    return before.beyond(after) + added


def _parts(test: str) -> tuple[str, list[str], str]:
    """A test's file, classes and function."""
    path, _, place = test.partition("::")
    *classes, name = place.split("[")[0].split("::")
    return path, classes, name


class SuiteChange:
    """Each file has its bytes as Latin-1 text: `after`, and `before` if it changed."""

    def __init__(self, files: list[Message]) -> None:
        self._before, self._after = (
            {
                f["path"]: ParsedTestFile(f["path"], f[side].encode("latin-1"))
                for f in files
                if side in f
            }
            for side in ("before", "after")
        )
        self._new = {path for path, file in self._before.items() if not file.data}
        self._edited = {path: _edited(old, self._after[path]) for path, old in self._before.items()}
        self._bindings = [each for file in self._after.values() for each in file.bindings]
        self._affected = self._with_users([e for edited in self._edited.values() for e in edited])
        # A conftest's hooks and autouse fixtures reach every test below its folder.
        self._folders = tuple(
            each.file.path.removesuffix("conftest.py")
            for each in self._affected
            if _is_implicit(each) and basename(each.file.path) == "conftest.py"
        )

    def _with_users(self, queue: list[Binding]) -> set[Binding]:
        users = defaultdict(list)
        for each in self._bindings:
            for name in each.mentions:
                users[name].append(each)
        for each in queue:
            queue += users.pop(each.name, [])
            if each.owner and not each.name.startswith("test"):
                queue += users.pop(each.owner, [])
        return set(queue)

    def edited_files(self) -> list[str]:
        """The files whose changes can alter a test that existed before."""
        return [
            path
            for path, edited in self._edited.items()
            if edited and (path not in self._new or basename(path) == "conftest.py")
        ]

    def reached_files(self) -> list[str]:
        """The files that were there before, and in which an edit may have changed a test."""
        paths = {each.file.path for each in self._affected}
        owners = {each.owner for each in self._affected if each.owner}
        classes = {each for each in self._bindings if isinstance(each.node, ast.ClassDef)}
        while heirs := {each for each in classes if each.mentions & owners}:
            paths.update(each.file.path for each in heirs)
            owners = {each.name for each in heirs}
            classes -= heirs
        old = [path for path in self._after if path not in self._new]
        return [path for path in old if path in paths or path.startswith(self._folders)]

    def changed_tests(self, tests: list[str]) -> Iterator[str]:
        names = {(each.file.path, each.owner, each.name) for each in self._affected}
        methods = {each.name for each in self._affected if each.owner}
        wholes = {(each.file.path, each.owner) for each in self._affected if _is_implicit(each)}
        for test in tests:
            path, classes, name = _parts(test)
            if (
                any((path, owner) in wholes for owner in ["", *classes])
                or any((path, "", each) in names for each in [*classes, name])
                or (classes and name in methods)  # The method may be inherited.
                or path.startswith(self._folders)
            ):
                yield test

    def written_tests(self, tests: list[str]) -> Iterator[str]:
        """The tests whose own function is new or edited, whatever became of their fixtures."""
        written = {
            (path, each.owner, each.name)
            for path, before in self._before.items()
            for each in self._after[path].beyond(before)
        }
        for test in tests:
            path, classes, name = _parts(test)
            owner = classes[-1] if classes else ""
            # A new class may inherit its tests.
            if (path, owner, name) in written or (path, "", owner or name) in written:
                yield test


def main() -> None:
    channel = Channel()
    request = channel.request()
    change = SuiteChange(request["files"])
    choose = change.written_tests if request.get("onlyWritten") else change.changed_tests
    changed = list(choose(request["tests"]))
    channel.send(
        {"changed": changed, "files": change.edited_files(), "reached": change.reached_files()}
    )
