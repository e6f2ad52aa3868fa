"""Statements, `await`, context managers and exception handlers that are dropped or changed."""

import ast
import re
from collections.abc import Iterator

from .code import FUNCTIONS, Code, Edit, name_of
from .places import is_declared, is_logging

_BROAD = {"Exception", "BaseException"}
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}


def _ends(code: Code, statement: ast.AST, kinds: tuple[type, ...]) -> bool:
    """Whether nothing of the nearest function or loop could run after it."""
    while code.siblings(statement)[-1] is statement:
        above = code.parent(statement)
        if isinstance(above, kinds):
            return True
        if isinstance(above, ast.ExceptHandler | ast.match_case):
            above = code.parent(above)
        elif isinstance(above, ast.Try):
            if above.orelse and statement in above.body:
                return False
        elif not isinstance(above, ast.If | ast.With | ast.AsyncWith):
            return False
        statement = above
    return False


def _rebinds(code: Code, statement: ast.AST, name: str) -> bool:
    """Whether the name surely has a value before this statement."""
    for node in (statement, *code.ancestors(statement)):
        if isinstance(node, FUNCTIONS):
            return any(isinstance(n, ast.arg) and n.arg == name for n in ast.walk(node.args))
        if isinstance(node, ast.For | ast.AsyncFor) and name_of(node.target) == name:
            return True
        block = code.siblings(node) if isinstance(node, ast.stmt) else []
        for earlier in block[: block.index(node)] if isinstance(node, ast.stmt) else []:
            match earlier:
                case ast.Global(names) | ast.Nonlocal(names) if name in names:
                    return True
                case ast.Assign([ast.Name(bound)]) | ast.AnnAssign(ast.Name(bound), _, ast.expr()):
                    if bound == name:
                        return True
    return False


def _initialises(code: Code, statement: ast.AST, target: ast.expr) -> bool:
    """`self.x = x` in a constructor: without it the code only crashes, as it does with None."""
    above = code.parent(statement)
    is_own = isinstance(target, ast.Attribute) and name_of(target.value) == "self"
    return is_own and isinstance(above, FUNCTIONS) and above.name == "__init__"


def is_deletable(code: Code, node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Call() | ast.Await()):
            return not is_logging(node)
        case ast.Raise(exc=error):
            return error is None or name_of(error) != "NotImplementedError"
        case ast.Delete(targets=targets):
            return not all(isinstance(target, ast.Name) for target in targets)
        case ast.Return():
            return not _ends(code, node, FUNCTIONS)
        case ast.Continue():
            return not _ends(code, node, (ast.For, ast.AsyncFor, ast.While))
        case ast.AugAssign() | ast.Break():
            return True
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript() as target]):
            return not _initialises(code, node, target)
        case ast.Assign(targets=[ast.Name(id=name)]):
            return not is_declared(code, node) and _rebinds(code, node, name)
    return False


def statement(code: Code, node: ast.AST) -> Iterator[Edit]:
    if is_deletable(code, node):
        yield code.replace(node, "pass")


def dropped_await(code: Code, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Await):
        start = code.span(node)[0]
        rest = code.source(node).removeprefix("await").lstrip(" ")
        yield Edit(start, code.span(node)[1] - len(rest), "")


def _is_needed(code: Code, block: ast.AST, item: ast.withitem) -> bool:
    """Whether the code reads what the manager gives it."""
    if item.optional_vars is None:
        return False
    name = name_of(item.optional_vars)
    reads = (n for n in ast.walk(code.parent(block)) if n is not item.optional_vars)
    return not name or any(name_of(node) == name for node in reads)


def manager(code: Code, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.With | ast.AsyncWith):
        return
    spans = [
        (code.span(item.context_expr)[0], code.span(item.optional_vars or item.context_expr)[1])
        for item in node.items
    ]
    for index, item in enumerate(node.items):
        if _is_needed(code, node, item):
            continue
        if len(spans) > 1:
            yield code.remove(spans, index)
        else:
            yield Edit(code.span(node)[0], code.bare.index(":", spans[0][1]), "if True")


def handler(code: Code, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.ExceptHandler):
        return
    names = {name_of(each) for each in getattr(node.type, "elts", [node.type or node])}
    if names <= _IMPORT_ERRORS:
        return
    if node.type is None:
        start = code.span(node)[0]
        yield Edit(start, start + len("except"), "except ()")
    else:
        if len(names) == 1:  # `element` drops the members of a tuple.
            yield code.replace(node.type, "()")
        if not names & _BROAD:
            yield code.replace(node.type, "Exception")
    acts = [each for each in node.body if not is_logging(each) and not isinstance(each, ast.Pass)]
    if acts and not re.search(r"\byield\b", "".join(map(code.source, acts))):
        yield Edit(code.span(acts[0])[0], code.span(acts[-1])[1], "pass")
