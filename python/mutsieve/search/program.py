"""A program is a few statements that use the project as a test would, with no assertion."""

import ast
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from .code import mentions, parse, substituted
from .write.words import action_in

#: How a test reads the exception of the last step, and what that printed.
ERROR, OUTPUT = "raised.value", "capsys.readouterr().out"


@dataclass(frozen=True)
class Step:
    """One statement."""

    code: str
    #: The headers of the `with` blocks around it, the outermost first.
    contexts: tuple[str, ...] = ()
    #: `checked` if it was inside an assertion, and `raises` if the test expected it to raise.
    role: str = field(default="", compare=False)
    #: Those of its program's changes that added or altered it.
    changes: tuple[str, ...] = field(default=(), compare=False)
    #: The statement of a test that it comes from, and for an assertion the part that it is.
    nodes: tuple[ast.stmt | ast.expr, ...] = field(default=(), compare=False)

    @property
    def statement(self) -> str:
        """What is run. Edits and shrinking change `code`."""
        return self.code

    @property
    def value_source(self) -> str:
        """The expression that it runs, without the target of an assignment."""
        node = parse(self.code)
        return ast.unparse(getattr(node, "value", None) or node)

    @property
    def _sources(self) -> list[str]:
        return [self.statement, *(f"{header} pass" for header in self.contexts)]

    @property
    def names(self) -> set[str]:
        return {name for source in self._sources for name in mentions(source)}

    @property
    def reads(self) -> set[str]:
        nodes = (node for source in self._sources for node in ast.walk(ast.parse(source)))
        return {
            each.id
            for node in nodes
            if isinstance(each := getattr(node, "target", node), ast.Name)
            and (each is not node or isinstance(each.ctx, ast.Load))
        }

    @property
    def binds(self) -> set[str]:
        return {name for source in self._sources for name in _bound(source)}

    @property
    def is_loop(self) -> bool:
        return isinstance(parse(self.code), ast.For | ast.AsyncFor | ast.While)

    @property
    def is_expression(self) -> bool:
        return isinstance(parse(self.statement), ast.Expr)


@lru_cache(maxsize=20_000)
def _bound(source: str) -> frozenset[str]:
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return frozenset(names)


@dataclass(frozen=True)
class Program:
    #: The id of the test that it comes from, whose class, markers and module it keeps.
    #: Empty for a bare program, which needs none of them.
    test: str
    parameters: tuple[str, ...]
    #: The last one is the action whose outcome is looked at.
    steps: tuple[Step, ...]
    #: How it differs from that test, in words for its name.
    changes: tuple[str, ...] = field(default=(), compare=False)
    #: How many edits led to it. A new last step starts `changes` afresh, and not this count.
    depth: int = field(default=0, compare=False)

    @property
    def names(self) -> set[str]:
        return {name for step in self.steps for name in step.names} | set(self.parameters)

    @property
    def result(self) -> str:
        """The variable that holds the last step's value."""
        node = parse(self.steps[-1].statement)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            return node.targets[0].id
        return free_name("result", self.names) if isinstance(node, ast.Expr) else ""

    def edited(self, steps: Iterable[Step], change: str, fixtures: Iterable[str] = ()) -> "Program":
        parameters = tuple(dict.fromkeys([*self.parameters, *fixtures]))
        old = set(map(id, self.steps))
        marked = (s if id(s) in old else replace(s, changes=(*s.changes, change)) for s in steps)
        return Program(self.test, parameters, tuple(marked), (*self.changes, change))

    def without(self, indexes: Container[int]) -> "Program":
        """Without some steps, and without the words that told of them."""
        kept = tuple(step for index, step in enumerate(self.steps) if index not in indexes)
        dropped = [step for index, step in enumerate(self.steps) if index in indexes]
        gone = {change for step in dropped for change in step.changes}
        gone |= {f"after_{action_in(step.code)}" for step in dropped}
        changes = tuple("" if each in gone else each for each in self.changes)
        return replace(self, steps=kept, changes=changes)

    def with_code(self, index: int, code: str, change: str) -> "Program":
        steps = list(self.steps)
        steps[index] = replace(steps[index], code=code)
        return self.edited(steps, change)

    def before_last(self, codes: Iterable[str], change: str) -> "Program":
        *earlier, last = self.steps
        return self.edited([*earlier, *(Step(code, last.contexts) for code in codes), last], change)


def bare(steps: Iterable[Step]) -> Program:
    return Program("", (), tuple(steps))


def with_values(step: Step, values: dict[str, str]) -> Step:
    def filled(header: str) -> str:
        return substituted(f"{header} pass", values).rpartition("\n")[0]

    if not values.keys() & step.names:
        return step
    contexts = tuple(map(filled, step.contexts))
    return replace(step, code=substituted(step.code, values), contexts=contexts)


def free_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    options = (name, f"other_{name}", *(f"{name}_{number}" for number in range(3, 99)))
    return next(each for each in options if each not in used)


def lines_of(steps: Iterable[Step]) -> list[str]:
    """The steps as source, with neighbours in one `with` block where they share it."""
    lines: list[str] = []
    opened: tuple[str, ...] = ()
    for step in steps:
        for depth, header in enumerate(step.contexts):
            if opened[: depth + 1] != step.contexts[: depth + 1]:
                lines.append("    " * depth + header)
        opened = step.contexts
        lines += [
            "    " * len(opened) + line if line else "" for line in step.statement.split("\n")
        ]
    return lines
