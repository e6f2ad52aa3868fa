"""Says which of a diff's lines change a file's code, and what kind of code that is."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher

from ..channel import Channel, Message
from .module import LogicalLine, ParsedModule
from .nodes import UNREADABLE, Function, Import, Lines, bound_name, imported_from, last_line

# Lines that have no mutant of their own, and mean something only with the code around them.
_BARE_KEYWORDS = {("else", ":"), ("try", ":"), ("finally", ":"), ("pass",), ("...",)}


def _overlaps(one: Lines, other: Lines) -> bool:
    """Whether two ranges meet. An empty range such as (5, 4) meets one that surrounds it."""
    return one[0] <= other[1] and other[0] <= one[1]


def _lines_of(node: ast.stmt) -> Lines:
    return node.lineno, last_line(node)


def _origins(node: Import) -> dict[str, str]:
    """What each name that an import binds comes from."""
    return {bound_name(alias): f"{imported_from(node)}:{alias.name}" for alias in node.names}


class _Version:
    """A file before or after the change."""

    def __init__(self, data: bytes) -> None:
        module = ParsedModule(data)
        nodes = list(ast.walk(module.tree))
        self.functions = [_lines_of(n) for n in module.definitions if isinstance(n, Function)]
        self.definitions = {node.lineno: node for node in module.definitions}
        self.defined = {node.name for node in module.definitions}
        self.names = {node.id for node in nodes if isinstance(node, ast.Name)}
        imports = [node for node in nodes if isinstance(node, Import)]
        self.imports = {node.lineno: _origins(node) for node in imports}
        self.imported = {item for node in imports for item in _origins(node).items()}
        self.statements = [each for each in module.logical_lines if not each.is_docstring]
        comments = module.comments.items()
        self.pragmas = {n: c for n, c in comments if "pragma:" in c and "no mutate" in c}

    def statements_in(self, lines: Lines) -> list[LogicalLine]:
        return [each for each in self.statements if _overlaps(each.lines, lines)]

    def pragmas_in(self, lines: Lines) -> dict[int, str]:
        return {line: text for line, text in self.pragmas.items() if lines[0] <= line <= lines[1]}

    def function_at(self, line: int) -> Lines | None:
        """The outermost function that holds a line."""
        return next((each for each in self.functions if each[0] <= line <= each[1]), None)

    def is_plain_import(self, statement: LogicalLine, other: "_Version") -> bool:
        """Whether an import adds only names that new code uses. That code counts as the change."""
        origins = self.imports.get(statement.lines[0])
        return (
            origins is not None
            and statement.words[0] in ("import", "from")
            and ";" not in statement.words
            and all(
                (name, origin) in other.imported or name in self.names - other.names
                for name, origin in origins.items()
            )
        )


def _change(kind: str, lines: Lines, checked_by: Lines | None) -> Message:
    """`checked_by` holds the lines whose mutants test the change, or None if no mutant can."""
    return {"kind": kind, "line": lines[0], "endLine": lines[1], "checkedBy": checked_by}


def _edit(statement: LogicalLine, lines: Lines, old: _Version, new: _Version) -> Message:
    start = statement.lines[0]
    definition, function = new.definitions.get(start), new.function_at(start)
    kind = "decorator" if statement.words[0] == "@" else "noMutant" if function else "moduleLevel"
    if new.pragmas_in(statement.lines):
        kind = "pragma"
    if definition and definition.name not in old.defined:
        return _change(kind, lines, _lines_of(definition))
    if function and statement.words in _BARE_KEYWORDS:
        return _change(kind, lines, function)
    return _change(kind, lines, lines)


def _neighbours(new: _Version, line: int) -> list[LogicalLine]:
    """The statements just above and below the gap above `line`."""
    above = [each for each in new.statements if each.lines[1] < line]
    below = [each for each in new.statements if each.lines[1] >= line]
    return above[-1:] + below[:1]


def _hunk_changes(
    old: _Version, new: _Version, before: Lines, after: Lines, scope: list[Lines]
) -> Iterator[Message]:
    """A hunk's changes. The lines around each deletion are added to `scope`."""
    removed = [each for each in old.statements_in(before) if not old.is_plain_import(each, new)]
    added = [each for each in new.statements_in(after) if not new.is_plain_import(each, old)]
    matcher = SequenceMatcher(None, removed, added)
    for action, first, _, start, end in matcher.get_opcodes():
        if action == "delete":
            gap = added[start].lines[0] if start < len(added) else after[1] + 1
            around = _neighbours(new, gap)
            if around and _is_in_body(old, removed[first]):
                function = new.function_at(around[0].lines[0])
                around = [each for each in around if new.function_at(each.lines[0]) == function]
                scope += [each.lines for each in around]
            line = around[-1].lines[0] if around else 1
            yield _change("deletion", (line, line), None)
        elif action != "equal":
            for each in added[start:end]:
                lines = max(each.lines[0], after[0]), min(each.lines[1], after[1])
                if lines[0] > lines[1]:  # Part of the statement was deleted.
                    lines = each.lines
                    scope.append(lines)
                yield _edit(each, lines, old, new)
    known = old.pragmas_in(before).values()
    for line, text in new.pragmas_in(after).items():
        if text not in known:
            yield _change("pragma", (line, line), None)


def _is_in_body(version: _Version, statement: LogicalLine) -> bool:
    function = version.function_at(statement.lines[0])
    return function is not None and function[0] != statement.lines[0]


def _version_or_none(data: bytes) -> _Version | None:
    try:
        return _Version(data)
    except UNREADABLE:
        return None


def compare(before: bytes, after: bytes, hunks: list[tuple[Lines, Lines]]) -> Message:
    """The changes to the code, and the unchanged lines whose mutants a deletion brings in scope."""
    old, new = _version_or_none(before) or _Version(b""), _version_or_none(after)
    if new is None:
        line = hunks[0][1][0]
        return {"changes": [_change("noMutant", (line, line), None)], "scope": []}
    scope: list[Lines] = []
    changes = [change for hunk in hunks for change in _hunk_changes(old, new, *hunk, scope)]
    return {"changes": changes, "scope": scope}


def main() -> None:
    channel = Channel()
    while request := channel.receive():
        before, after = (request[side].encode("latin-1") for side in ("before", "after"))
        hunks = [(hunk["before"], hunk["after"]) for hunk in request["hunks"]]
        channel.send(compare(before, after, hunks))
