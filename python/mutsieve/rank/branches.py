"""Whether it would matter that no test takes the branch that a change is in."""

import ast

from .flow import uses_of
from .program import Program
from .syntax import Function, enclosing, last_name, parent
from .uses import HARMLESS

_NEVER_MEANT_TO_HAPPEN = ("NotImplementedError", "AssertionError")


def _branch_of(statement: ast.stmt) -> list[ast.stmt]:
    """The statements that run together with this one. Empty if it runs in every call."""
    above = parent(statement)
    if isinstance(above, Function):
        # What follows a conditional return is that condition's other branch.
        earlier = above.body[: above.body.index(statement)]
        exits = [
            i for i, each in enumerate(earlier) for n in ast.walk(each) if type(n) is ast.Return
        ]
        return above.body[exits[-1] + 1 :] if exits else []
    blocks = (getattr(above, field, []) for field in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if statement in block)


def _acts(program: Program, statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return last_name(statement.exc) not in _NEVER_MEANT_TO_HAPPEN
    return not uses_of(program, statement) <= HARMLESS


def is_in_acting_branch(program: Program, node: ast.AST) -> bool:
    """Whether the node's branch raises, returns or changes something that callers rely on."""
    statement = node if isinstance(node, ast.stmt) else enclosing(node, ast.stmt)
    if statement is None or isinstance(statement, Function):
        return False
    return any(_acts(program, each) for each in _branch_of(statement))
