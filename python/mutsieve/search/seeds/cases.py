"""Steps that also know the type that each of their arguments was chosen to have."""

import ast
import enum
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from ..code import is_standard_value, parse, scalar
from ..program import Program, Step
from ..values.calling import DRAIN, consumed
from ..values.parameters import Parameter, spread
from ..values.shapes import ANYTHING, Shape, fits
from ..values.source import QUALIFIED, modules_in, to_source
from .members import INSTANCE, Member

SELF = Parameter(inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), object, "annotation")


class Trust(enum.IntEnum):
    """How sure it is that a value has a type that the function takes."""

    WRONG = 0
    GUESSED = 1
    LIKELY = 2
    DECLARED = 3


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    shape: Shape
    trust: Trust
    value: Any = None


@dataclass(frozen=True)
class Call(Step):
    """With no member, its one argument is the instance for the calls after it."""

    member: Member | None = field(compare=False, kw_only=True)
    #: As they were first chosen. Shrinking changes only the code, which `given` reads.
    arguments: tuple[Argument, ...] = field(compare=False, kw_only=True)

    @property
    def statement(self) -> str:
        if self.member is None or self.member.kind == "constructor":
            return f"{INSTANCE} = {self.code}"
        return (
            self.code if self.member.kind == "setter" else consumed(self.code, self.member.function)
        )

    @cached_property
    def given(self) -> list[tuple[Argument, ast.expr]]:
        """Each argument that the source passes. Raises TypeError if it does not fit the call."""
        node = cast(ast.Expr, parse(self.code)).value
        if self.member is None or self.member.kind in ("property", "setter"):
            return [(each, node) for each in self.arguments]
        call = cast(ast.Call, node)
        named = {str(each.arg): each.value for each in call.keywords}
        bound = inspect.Signature(self.member.parameters).bind(*call.args, **named).arguments
        chosen = {each.parameter.name: each for each in self.arguments}
        if not bound.keys() <= chosen.keys():
            raise TypeError("an argument has moved to another parameter")
        return [(chosen[name], _gathered(nodes)) for name, nodes in bound.items()]

    @property
    def is_well_typed(self) -> bool:
        try:
            return all(fits(node, argument.shape) for argument, node in self.given)
        except TypeError:
            return False


Case = tuple[Call, ...]


def _gathered(nodes: Any) -> ast.expr:
    """What `*args` or `**kwargs` takes, as one tuple or dict."""
    if isinstance(nodes, dict):
        return ast.Dict(list(map(ast.Constant, nodes)), list(nodes.values()))
    return ast.Tuple(list(nodes)) if isinstance(nodes, tuple) else nodes


def call_of(member: Member, arguments: tuple[Argument, ...]) -> Call:
    source = member.callee
    if member.kind == "setter":
        source += f" = {to_source(arguments[0].value)}"
    elif member.kind != "property":
        given = {each.parameter.name: each.value for each in arguments}
        source += f"({QUALIFIED.arguments(*spread(member.parameters, given))})"
    return Call(source, member=member, arguments=arguments)


def case_of(program: Program) -> Case:
    """Its calls. The last statement of a test counts as one whose types are likely to be right."""
    if not program.test:
        return cast(Case, program.steps)
    value = getattr(parse(program.steps[-1].code), "value", None)
    given = (Argument(SELF, ANYTHING, Trust.LIKELY),)
    return (Call(ast.unparse(value) if value else "None", member=None, arguments=given),)


def statements_of(case: Case) -> list[str]:
    """What a test of the case holds. The result of the last call needs no name."""
    *before, last = (step.statement for step in case)
    helpers = [DRAIN] * any("asyncio.run(drain(" in each for each in (*before, last))
    return [*helpers, *before, last.removeprefix(f"{INSTANCE} = ")]


def modules_of(case: Case) -> set[str]:
    return modules_in("\n".join(step.statement for step in case))


def trust_in(case: Case) -> Trust:
    return min((each.trust for step in case for each, _ in step.given), default=Trust.DECLARED)


def thresholds_in(case: Case) -> set[float]:
    """The numbers that the called functions compare with."""
    return {number for step in case if step.member for number in step.member.constants.numbers}


def _parts(node: ast.AST) -> Iterator[Any]:
    yield (value := scalar(node))
    if value is node and not isinstance(node, ast.Lambda) and not is_standard_value(node):
        for child in ast.iter_child_nodes(node):
            yield from _parts(child)


def parts_of(case: Case) -> list[Any]:
    """Every argument and all that is inside one: a scalar as its value, the rest as syntax."""
    return [part for step in case for _, node in step.given for part in _parts(node)]


def preparations_of(case: Case) -> list[str]:
    """The instances among the last call's arguments. If one cannot be built, that is no crash."""
    return [ast.unparse(part) for part in parts_of(case[-1:]) if isinstance(part, ast.Call)]
