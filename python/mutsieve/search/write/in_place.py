"""Writes a difference as changes to the file of the test that it comes from."""

import ast
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import takewhile
from textwrap import indent
from typing import cast

from ...channel import Message
from ...syntax.nodes import Function, parse_quietly
from ..code import mentions
from ..oracles.differs import Check, Difference
from ..program import Program, Step, free_name
from ..seeds.steps import is_assertion
from ..seeds.suite import Origin
from .sentences import double_quoted
from .tests import assertion_lines

#: Two offsets in a file's code, and the text to put between them.
Change = tuple[int, int, str]


def digest_of(code: str) -> str:
    return sha256(code.encode(errors="replace")).hexdigest()[:16]


def changed(code: str, changes: Iterable[Change]) -> str:
    """Insertions at one place keep their order."""
    for start, end, text in sorted(dict.fromkeys(changes), key=lambda each: each[:2])[::-1]:
        code = code[:start] + text + code[end:]
    return code


class InPlace:
    """The ways to add to one test. None has been run."""

    def __init__(self, origin: Origin) -> None:
        self._origin, self._code = origin, origin.file.code
        self._lines = self._code.split("\n")

    def _offset(self, line: int | None, column: int | None = None) -> int:
        """With no column, that of the line's end."""
        *above, own = self._lines[:line]
        return sum(len(each) + 1 for each in above) + len(own.encode()[:column].decode())

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(
            node.end_lineno, node.end_col_offset
        )

    def _margin(self, node: ast.stmt) -> str:
        line = self._lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def _after(self, node: ast.stmt, lines: list[str], gap: int = 0) -> Change:
        end, margin = self._offset(node.end_lineno), self._margin(node)
        text = "\n".join(lines)
        text = text if prefers_single_quotes(self._code) else double_quoted(text)
        text = (
            re.sub(r"(?m)^(    )+", lambda found: "\t" * (len(found[0]) // 4), text)
            if "\t" in margin
            else text
        )
        return end, end, "\n" * (gap + 1) + indent(text, margin)

    def _places_after(self, statement: ast.stmt) -> list[ast.stmt]:
        """After the assertions that follow it, or else before them, as they may change things."""
        blocks = (getattr(node, "body", None) for node in ast.walk(self._origin.test.node))
        block = next(each for each in blocks if isinstance(each, list) and statement in each)
        following = [*takewhile(is_assertion, block[block.index(statement) + 1 :])]
        return [*following[-1:], statement]

    def _subjects(
        self, program: Program, needed: Container[str], noun: str
    ) -> Iterator[tuple[dict[str, str], list[Change]]]:
        """Ways to read the last step's value or exception, each with the changes that it needs."""
        last, taken = program.steps[-1], self._origin.whole.names
        statement, part = (*last.nodes, None)[:2]
        name, start = free_name(noun, taken), self._span(last.nodes[0])[0]
        if "raised" in needed:
            for item in getattr(statement, "items", ())[-1:]:
                end = self._span(item.context_expr)[1]
                kept = item.optional_vars
                yield (
                    ({"raised": ast.unparse(kept)}, [])
                    if kept
                    else ({}, [(end, end, " as raised")])
                )
        elif not last.is_expression or program.result not in needed:
            yield {}, []
        elif part is None:
            yield {program.result: name}, [(start, start, f"{name} = ")]
        else:
            yield {program.result: last.code}, []
            # A second call may give another value, so the first gets a variable.
            margin = self._margin(cast(ast.stmt, statement))
            call = self._code[slice(*self._span(part))]
            yield (
                {program.result: name},
                [(start, start, f"{name} = {call}\n{margin}"), (*self._span(part), name)],
            )

    def assertions(self, found: Difference, check: Check) -> Iterator[tuple[str, list[Change]]]:
        """The lines that add a check to the test's own steps, and the changes that do so."""
        origin, program = self._origin, found.program
        last, noun = program.steps[-1], "response" if found.original.status(program) else "result"
        if last.code == "pass":  # The fixtures alone show the difference.
            program = replace(program, steps=(Step("pass", nodes=(origin.test.node.body[-1],)),))
        nodes = program.steps[-1].nodes
        if program.changes or origin.values or not nodes or check.fact.form == "warning":
            return
        if not all(hasattr(node, "lineno") for node in nodes):
            return
        needed = mentions("\n".join(assertion_lines(check, origin, {})))
        for names, changes in self._subjects(program, needed, noun):
            lines = assertion_lines(check, origin, names)
            for place in self._places_after(cast(ast.stmt, nodes[0])):
                yield double_quoted("\n".join(lines)), [*changes, self._after(place, lines)]

    def new_test(self, function: str) -> list[Change]:
        """Right after the test, where it has the same class and the same helpers."""
        node = self._origin.test.node
        return [self._after(node, [function], gap=1 if node.col_offset else 2)]

    def function(self, changes: list[Change], name: str) -> str:
        """The source of the changed or the added test, as it will be in the file."""
        first = self._origin.test.node.lineno
        nodes = ast.walk(parse_quietly(changed(self._code, changes)))
        named = (
            n for n in nodes if isinstance(n, Function) and n.name == name and n.lineno >= first
        )
        return ast.unparse(min(named, key=lambda node: node.lineno))

    def edit(self, changes: list[Change], name: str) -> Message:
        """`model/witness.ts` describes the fields."""
        origin = self._origin
        return {
            "file": origin.file.relative_path,
            "digest": digest_of(self._code),
            "test": name,
            "changes": changes,
            "imports": origin.imports_for(self.function(changes, name)),
        }


def prefers_single_quotes(code: str) -> bool:
    return code.count("'") > code.count('"') - 3 * code.count('"""')
