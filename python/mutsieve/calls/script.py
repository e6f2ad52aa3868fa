"""A script is a few lines of Python that use the project as a test would.

Scripts are kept as source, so whatever one shows can be written as a test.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

_VARIABLE = re.compile(r"_\d+")
#: The pytest fixtures that a script may use. Steps that share one can affect each other.
FIXTURES = ("tmp_path", "monkeypatch", "capsys")


@dataclass(frozen=True)
class Step:
    #: The variable that takes the result, such as `_3`. Empty for a statement.
    name: str
    source: str

    @property
    def code(self) -> str:
        return f"{self.name} = {self.source}" if self.name else self.source


Script = tuple[Step, ...]
AnyStep = TypeVar("AnyStep", bound=Step)


def is_variable(name: str) -> bool:
    return _VARIABLE.fullmatch(name) is not None


def parse(source: str) -> ast.stmt:
    return ast.parse(source).body[0]


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


@lru_cache(maxsize=20_000)
def mentions(source: str) -> tuple[str, ...]:
    """The names in some source, once for each use."""
    return tuple(node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))


def variables(source: str) -> list[str]:
    return [name for name in mentions(source) if is_variable(name)]


def new_variable(script: Script) -> str:
    return f"_{max((int(step.name[1:]) for step in script if step.name), default=0) + 1}"


class _Substitution(ast.NodeTransformer):
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return expression(self._sources[node.id]) if node.id in self._sources else node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        """`f"/{'a'}/{b}"` is written `f"/a/{b}"`."""
        node.value = self.visit(node.value)
        if isinstance(node.format_spec, ast.JoinedStr):
            self.generic_visit(node.format_spec)
        if isinstance(node.value, ast.Constant) and node.conversion < 0 and not node.format_spec:
            return ast.Constant(format(node.value.value))
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        parts = [self.visit(each) for each in node.values]
        if all(isinstance(each, ast.Constant) for each in parts):
            return ast.Constant("".join(each.value for each in parts))
        return ast.JoinedStr(parts)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """`f(*(1, 2))` is written `f(1, 2)`."""
        self.generic_visit(node)
        spread: list[ast.expr] = []
        for each in node.args:
            held = each.value if isinstance(each, ast.Starred) else None
            spread += held.elts if isinstance(held, ast.Tuple | ast.List) else [each]
        node.args = spread
        return node


def substituted(source: str, sources: Mapping[str, str]) -> str:
    """`source` with expressions in the place of some names."""
    if not any(name in sources for name in mentions(source)):
        return source
    return ast.unparse(_Substitution(sources).visit(ast.parse(source)))


def renumbered(steps: Iterable[Step]) -> Script:
    """The same steps, with their variables numbered from 1."""
    names: dict[str, str] = {}
    result = []
    for step in steps:
        source = substituted(step.source, names)
        if step.name:
            names[step.name] = f"_{len(names) + 1}"
        result.append(Step(names.get(step.name, ""), source))
    return tuple(result)


def is_runnable(script: Script) -> bool:
    """Whether it has a step, and sets every variable before using it."""
    known: set[str] = set()
    for step in script:
        if not known.issuperset(variables(step.source)):
            return False
        known.add(step.name)
    return bool(script)


def without(script: tuple[AnyStep, ...], index: int) -> tuple[AnyStep, ...]:
    """The script less one step, and less the steps that need its result."""
    gone = {script[index].name}
    kept = list(script[:index])
    for step in script[index + 1 :]:
        if gone.intersection(mentions(step.source)):
            gone.add(step.name)
        else:
            kept.append(step)
    return tuple(kept)


def needed_by_last(script: tuple[AnyStep, ...]) -> tuple[AnyStep, ...]:
    """The last step, after those that make the values that it uses."""
    needed, kept = set(mentions(script[-1].source)), [script[-1]]
    for step in reversed(script[:-1]):
        if step.name in needed:
            needed.update(mentions(step.source))
            kept.append(step)
    return tuple(reversed(kept))


def related_to_last(script: Script) -> list[int]:
    """The indexes of the steps that share an object, however indirectly, with the last one."""
    links = [
        {step.name, *variables(step.source), *set(mentions(step.source)).intersection(FIXTURES)}
        - {""}
        for step in script
    ]
    shared = {*links[-1], "monkeypatch"}
    size = 0
    while size != len(shared):
        size = len(shared)
        shared.update(*(link for link in links if link & shared))
    return [index for index, link in enumerate(links) if link & shared or index == len(links) - 1]


def main_call(tree: ast.AST) -> ast.Call | None:
    """The call that a step is about, inside any `asyncio.run`."""
    node = tree.value if isinstance(tree, ast.Expr) else tree
    if not isinstance(node, ast.Call):
        return None
    if ast.unparse(node.func) in ("asyncio.run", "collect"):
        return main_call(node.args[0])
    return node


def callee_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
