"""Writes a difference down as a test."""

import ast
import builtins
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ..calls.clues import is_prose
from ..calls.scope import InexpressibleError, Scope
from ..calls.script import FIXTURES, expression, mentions, substituted
from ..channel import Message
from .difference import Comparison, Difference, holds_pickle
from .draft import Draft
from .naming import test_name
from .replay import ERROR, OUTPUT, Run
from .sentences import double_quoted, sentence

_SHORT, _MOST_WAYS = 90, 3
_LONG_NAME = re.compile(r"\b(decimal|fractions|uuid|pathlib)\.(Decimal|Fraction|UUID|Path)(?=\()")


class Example(NamedTuple):
    name: str
    imports: list[str]
    fixtures: list[str]
    body: str
    sentence: str
    assertion: str
    #: The name of the exception that it expects, if any.
    raised: str

    @property
    def module(self) -> str:
        header = f"def {self.name}({', '.join(self.fixtures)}):"
        return "\n".join([*self.imports, header, textwrap.indent(self.body, "    ")])

    def witness(self, existing_test: Message | None) -> Message:
        example = {key: getattr(self, key) for key in ("name", "imports", "fixtures", "body")}
        found = {"outcome": "found", "description": self.sentence, "example": example}
        return {**found, "existingTest": existing_test} if existing_test else found


def _assertion(subject: str, expected: str) -> str:
    node = expression(subject)
    if expected in ("True", "False") and isinstance(node, ast.Compare):
        opposite = {ast.Eq: ast.NotEq(), ast.In: ast.NotIn()}.get(type(node.ops[0]))
        if expected == "False" and opposite is None:
            return f"assert not {subject}"
        node.ops = [opposite] if expected == "False" and opposite else node.ops
        return f"assert {ast.unparse(node)}"
    if expected == "True" and re.search(r"^isinstance\(|\.exists\(\)$", subject):
        return f"assert {subject}"
    is_class = isinstance(getattr(builtins, expected, None), type)
    sign = "is" if is_class or expected in ("True", "False", "None") else "=="
    return f"assert {substituted(f'_0 {sign} {expected}', {'_0': subject})}"


def _guard(run: Run, difference: Difference, scope: Scope) -> list[str]:
    if run.error is not None:
        keeps = " as raised" if ERROR in difference.subject else ""
        return [f"with pytest.raises({scope.name_of(type(run.error))}){keeps}:"]
    if run.warning is not None:
        return [f"with pytest.warns({scope.name_of(run.warning)}):"]
    return []


def _looked_at(run: Run, difference: Difference) -> tuple[str, str]:
    """The expression to assert on, and its value, even if the mutant simply raises."""
    if difference.kind == "value":
        return difference.subject, difference.original
    if run.error is not None or difference.kind == "warning":
        return "", ""
    last = run.script[-1].name

    def weakness(fact: tuple[str, str]) -> tuple[bool, ...]:
        subject, value = fact
        is_vague = re.search(r" is not None$|^isinstance\(", subject) is not None
        return is_prose(value), fact == (last, "None"), len(value) > _SHORT, is_vague

    facts = (
        f for f in run.observations.values.items() if f != (OUTPUT, "''") and not holds_pickle(f[1])
    )
    return min(facts, key=weakness, default=("", ""))


def _with_short_names(body: str, scope: Scope) -> str:
    def short(match: re.Match[str]) -> str:
        return scope.imported(match[1], match[2], getattr(sys.modules[match[1]], match[2]))

    return _LONG_NAME.sub(short, body)


def _import_order(statement: str) -> tuple[object, ...]:
    """The standard library's imports, the others, and then definitions as they came."""
    keyword, module = statement.split()[:2]
    if keyword not in ("import", "from"):
        return (2,)
    return module.partition(".")[0] not in sys.stdlib_module_names, keyword == "from", statement


def _example(
    comparison: Comparison, difference: Difference, scope: Scope, is_tidy: bool
) -> Example:
    run = comparison.original
    subject, expected = _looked_at(run, difference)
    draft = Draft(run, subject, is_tidy)
    guard = _guard(run, difference, scope)
    assertion = _assertion(draft.subject, expected) if subject else ""
    body = double_quoted(draft.body(guard, assertion))
    body = _with_short_names(body, scope) if is_tidy else body
    guarded = f"{guard[0]} {draft.set_up[-1].code}" if guard else ""
    return Example(
        test_name(run, difference.kind, subject, expected),
        sorted(map(double_quoted, scope.prelude([body])), key=_import_order),
        [name for name in FIXTURES if name in mentions(body)],
        body,
        _LONG_NAME.sub(r"\2", sentence(comparison, difference)),
        double_quoted(assertion or guarded),
        type(run.error).__name__ if run.error else "",
    )


def examples(comparison: Comparison, scope: Scope) -> Iterator[Example]:
    """Ways to write a comparison as a test, the most readable first. None has been run."""
    for difference in comparison.differences[:_MOST_WAYS]:
        for is_tidy in (True, False):
            try:
                example = _example(comparison, difference, scope, is_tidy)
            except (InexpressibleError, SyntaxError):
                continue
            if example.assertion:
                yield example
