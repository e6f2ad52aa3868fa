"""A draft is one of the project's tests without its assertions, perhaps with other inputs."""

import ast
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ...calls.script import mentions, parse, substituted
from .naming import action_in

#: Builtins that only look at a result. `list` is not one, as it runs a generator.
_LOOKS = {"len", "isinstance", "type", "abs", "round", "bool", "any", "all", "hasattr", "float"}
_EXPECTS_ERROR = re.compile(r"(^|\.)(raises|assertRaises\w*|assert_raises\w*)$")
_EXPECTS_OTHER = re.compile(r"(^|\.)(warns|deprecated_call|assert[A-Z_]\w*|subTest)$")
_ASSERTION = re.compile(r"(^|\.)(assert_?[A-Za-z]\w*|assert_|fail)$")
_MOCK_ASSERTION = re.compile(r"\.assert_(called|awaited|not|any|has)")


@dataclass(frozen=True)
class Step:
    """One statement."""

    code: str
    #: The headers of the `with` blocks around it, the outermost first.
    contexts: tuple[str, ...] = ()
    #: `checked` if it was inside an assertion, and `raises` if the test expected it to raise.
    role: str = field(default="", compare=False)
    #: Those of its draft's changes that added or altered it.
    changes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def _sources(self) -> list[str]:
        return [self.code, *(f"{header} pass" for header in self.contexts)]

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
        return isinstance(parse(self.code), ast.Expr)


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
class Draft:
    #: The id of the test that it comes from, whose class, markers and module it keeps.
    test: str
    parameters: tuple[str, ...]
    #: The last one is the action whose outcome is looked at.
    steps: tuple[Step, ...]
    #: How it differs from that test, in words for its name.
    changes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def names(self) -> set[str]:
        return {name for step in self.steps for name in step.names} | set(self.parameters)

    @property
    def result(self) -> str:
        """The variable that holds the last step's value."""
        node = parse(self.steps[-1].code)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            return node.targets[0].id
        return free_name("result", self.names) if isinstance(node, ast.Expr) else ""

    def edited(self, steps: Iterable[Step], change: str, fixtures: Iterable[str] = ()) -> "Draft":
        parameters = tuple(dict.fromkeys([*self.parameters, *fixtures]))
        old = set(map(id, self.steps))
        marked = (s if id(s) in old else replace(s, changes=(*s.changes, change)) for s in steps)
        return Draft(self.test, parameters, tuple(marked), (*self.changes, change))

    def without(self, indexes: Container[int]) -> "Draft":
        """Without some steps, and without the words that told of them."""
        kept = tuple(step for index, step in enumerate(self.steps) if index not in indexes)
        dropped = [step for index, step in enumerate(self.steps) if index in indexes]
        gone = {change for step in dropped for change in step.changes}
        gone |= {f"after_{action_in(step.code)}" for step in dropped}
        changes = tuple("" if each in gone else each for each in self.changes)
        return replace(self, steps=kept, changes=changes)

    def with_code(self, index: int, code: str, change: str) -> "Draft":
        steps = list(self.steps)
        steps[index] = replace(steps[index], code=code)
        return self.edited(steps, change)

    def before_last(self, codes: Iterable[str], change: str) -> "Draft":
        *earlier, last = self.steps
        return self.edited([*earlier, *(Step(code, last.contexts) for code in codes), last], change)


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
        lines += ["    " * len(opened) + line if line else "" for line in step.code.split("\n")]
    return lines


def _action_in(node: ast.expr) -> ast.expr | None:
    """The call that an assertion looks at: `get(1)` in `len(get(1).json()["a"])`."""
    match node:
        case ast.Await():
            return node
        case ast.Attribute(value=inner) | ast.Subscript(value=inner):
            return _action_in(inner)
        case ast.Call(func=ast.Name(id=name), args=[inner, *_]) if name in _LOOKS:
            return _action_in(inner)
        case ast.Call(func=ast.Attribute(value=ast.Call() as inner, attr="json" | "get_json")):
            return inner
        case ast.Call():
            return node
    return None


def _checked(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an asserted expression that may run the project's code."""
    match node:
        case ast.BoolOp(values=parts):
            for part in parts:
                yield from _checked(part)
        case ast.UnaryOp(op=ast.Not(), operand=part):
            yield from _checked(part)
        case ast.Compare(left=left, comparators=others):
            for part in (left, *others):
                yield from _checked(part)
        case ast.Call(func=ast.Attribute(attr="allclose" | "isclose" | "array_equal"), args=parts):
            for part in parts[:2]:
                yield from _checked(part)
        case ast.Call() | ast.Await() | ast.Attribute() | ast.Subscript() | ast.BinOp():
            yield _action_in(node) or node


def _callee(node: ast.AST) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _from_assertion(node: ast.stmt) -> list[tuple[ast.expr, str]] | None:
    """What an assertion runs, each with its role. None for any other statement."""
    if isinstance(node, ast.Assert):
        return [(each, "checked") for each in _checked(node.test)]
    if not isinstance(node, ast.Expr) or not isinstance(call := node.value, ast.Call):
        return None
    if _EXPECTS_ERROR.search(_callee(call)):
        is_plain = len(call.args) > 1 and not isinstance(call.args[1], ast.Constant)
        return [(ast.Call(call.args[1], call.args[2:], call.keywords), "raises")] * is_plain
    if _MOCK_ASSERTION.search(_callee(call)):
        return []
    if _ASSERTION.search(_callee(call)):
        return [(each, "checked") for part in call.args[:2] for each in _checked(part)]
    return None


def _makes_call(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Call | ast.Await) for each in ast.walk(node))


class _WithoutAssertions(ast.NodeTransformer):
    """For the body of a loop or a condition, which stays one step."""

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return node
        parts = _from_assertion(node) if isinstance(node, ast.stmt) else None
        if parts is None:
            return self.generic_visit(node)
        calls = (each for each, role in parts if role == "checked" and _makes_call(each))
        return list(map(ast.Expr, calls)) or [ast.Pass()]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not isinstance(each, ast.Pass)] or body[:1]
        return node


def steps_of(body: list[ast.stmt], contexts: tuple[str, ...] = ()) -> list[Step]:
    """The statements of a test, with each assertion reduced to the calls that it makes."""
    steps: list[Step] = []
    for node in body:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if (parts := _from_assertion(node)) is not None:
            steps += [Step(ast.unparse(each), contexts, role) for each, role in parts]
        elif isinstance(node, ast.With | ast.AsyncWith):
            steps += _steps_in_block(node, contexts)
        else:
            plain = _WithoutAssertions().visit(parse(ast.unparse(node)))
            assert isinstance(plain, ast.AST)
            steps.append(Step(ast.unparse(plain), contexts))
    return steps


def _steps_in_block(node: ast.With | ast.AsyncWith, contexts: tuple[str, ...]) -> list[Step]:
    callees = [_callee(item.context_expr) for item in node.items]
    kept = [
        ast.unparse(item)
        for item, callee in zip(node.items, callees, strict=True)
        if not (_EXPECTS_ERROR.search(callee) or _EXPECTS_OTHER.search(callee))
    ]
    header = f"{'async ' * isinstance(node, ast.AsyncWith)}with {', '.join(kept)}:"
    steps = steps_of(node.body, (*contexts, header) if kept else contexts)
    if steps and any(map(_EXPECTS_ERROR.search, callees)):
        steps[-1] = replace(steps[-1], role="raises")
    return steps
