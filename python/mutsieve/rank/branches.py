"""What it would mean that no test takes the branch that a change is in."""

import ast
import builtins
from itertools import pairwise

from ..syntax.nodes import Function, last_line, name_of
from .flow import uses_of
from .program import Codebase
from .syntax import ancestors, enclosing, parent
from .uses import HARMLESS
from .variables import is_bound

_NEVER_MEANT_TO_HAPPEN = ("NotImplementedError", "AssertionError")
_PLATFORM = ("sys.version_info", "sys.platform", "os.name", "django.VERSION")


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


def _acts(program: Codebase, statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return name_of(statement.exc) not in _NEVER_MEANT_TO_HAPPEN
    return not uses_of(program, statement) <= HARMLESS


def is_in_acting_branch(program: Codebase, node: ast.AST) -> bool:
    """Whether the node's branch raises, returns or changes something that callers rely on."""
    statement = node if isinstance(node, ast.stmt) else enclosing(node, ast.stmt)
    if statement is None or isinstance(statement, Function):
        return False
    return any(_acts(program, each) for each in _branch_of(statement))


def _is_fixed(program: Codebase, node: ast.AST, function: Function) -> bool:
    """Whether a condition reads only constants, the platform and versions."""
    if program.origin(node) in _PLATFORM:
        return True
    if isinstance(node, ast.Name):
        return (node.id.isupper() or hasattr(builtins, node.id)) and not is_bound(function, node.id)
    if isinstance(node, ast.Call | ast.Attribute):
        return False
    return all(_is_fixed(program, each, function) for each in ast.iter_child_nodes(node))


def fixed_branch(program: Codebase, node: ast.AST) -> tuple[int, int, int] | None:
    """For a node under a condition that no caller can alter, such as `if PY2`: the condition's
    line, and the first and last lines of the node's branch."""
    for inner, above in pairwise([node, *ancestors(node)]):
        if not isinstance(above, ast.If) or inner is above.test:
            continue
        functions = [up for up in ancestors(above) if isinstance(up, Function)]
        if functions and _is_fixed(program, above.test, functions[-1]):
            branch = above.body if inner in above.body else above.orelse
            return above.test.lineno, branch[0].lineno, last_line(branch[-1])
    return None
