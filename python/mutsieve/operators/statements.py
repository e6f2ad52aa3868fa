"""Statements, `await`, context managers and exception handlers that are dropped or changed."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import Function, name_of, own_nodes
from .places import is_declared, is_logging, yield_count
from .removal import remove

_BROAD = {"Exception", "BaseException"}
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}


def _ends(code: ParsedModule, statement: ast.AST, kinds: tuple[type, ...]) -> bool:
    """Whether nothing of the nearest function or loop could run after it."""
    while code.siblings(statement)[-1] is statement:
        above = code.parent(statement)
        if isinstance(above, kinds):
            return True
        if isinstance(above, ast.ExceptHandler | ast.match_case):
            above = code.parent(above)
        elif isinstance(above, ast.Try):
            if above.orelse and statement is above.body[-1]:
                return False
        elif not isinstance(above, ast.If | ast.With | ast.AsyncWith):
            return False
        statement = above
    return False


@lru_cache(maxsize=64)
def _first_bindings(code: ParsedModule, first: ast.stmt) -> dict[str, int]:
    """For the block that begins with this statement, the place where each name gets a value."""
    places: dict[str, int] = {}
    for index, each in reversed(list(enumerate(code.siblings(first)))):
        match each:
            case ast.Global(names) | ast.Nonlocal(names):
                places.update(dict.fromkeys(names, index))
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name), _, ast.expr()):
                places[name] = index
    return places


def _rebinds(code: ParsedModule, statement: ast.AST, name: str) -> bool:
    """Whether the name surely has a value before this statement."""
    for node in chain([statement], code.ancestors(statement)):
        if isinstance(node, Function):
            return any(isinstance(n, ast.arg) and n.arg == name for n in ast.walk(node.args))
        if isinstance(node, ast.For | ast.AsyncFor) and name_of(node.target) == name:
            return True
        place = code.index(node) if isinstance(node, ast.stmt) else 0
        if place and _first_bindings(code, code.siblings(node)[0]).get(name, place) < place:
            return True
    return False


def _initialises(code: ParsedModule, statement: ast.AST, target: ast.expr) -> bool:
    """`self.x = x` in a constructor: without it the code only crashes, as it does with None."""
    above = code.parent(statement)
    is_own = isinstance(target, ast.Attribute) and name_of(target.value) == "self"
    return is_own and isinstance(above, Function) and above.name == "__init__"


def _is_placeholder(code: ParsedModule, statement: ast.AST, error: ast.expr) -> bool:
    """Whether its function is there to be replaced: it takes nothing, and only raises."""
    above = code.parent(statement)
    is_all = isinstance(above, Function) and len(above.body) == 1
    is_stub = is_all and isinstance(code.parent(above), ast.Module) and not above.args.args
    return is_stub or name_of(error) == "NotImplementedError"


def is_deletable(code: ParsedModule, node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Yield(value=ast.expr()) | ast.YieldFrom()):
            # Without its only `yield` it is no generator, and every caller crashes.
            return yield_count(code.scope(node)) > 1
        case ast.Expr(value=ast.Call() | ast.Await()):
            return not is_logging(node)
        case ast.Raise(exc=error):
            return error is None or not _is_placeholder(code, node, error)
        case ast.Delete(targets=targets):
            return not all(isinstance(target, ast.Name) for target in targets)
        case ast.Return():
            return not _ends(code, node, (ast.FunctionDef, ast.AsyncFunctionDef))
        case ast.Continue():
            return not _ends(code, node, (ast.For, ast.AsyncFor, ast.While))
        case ast.AugAssign() | ast.Break():
            return True
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript() as target]):
            return not _initialises(code, node, target)
        case ast.Assign(targets=[ast.Name(id=name)]):
            return not is_declared(code, node) and _rebinds(code, node, name)
    return False


def statement(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if is_deletable(code, node):
        yield code.replace(node, "pass")


def dropped_await(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Await):
        start = code.span(node)[0]
        rest = code.source(node).removeprefix("await").lstrip(" ")
        yield Edit(start, code.span(node)[1] - len(rest), "")


@lru_cache(maxsize=64)
def _names_read(scope: ast.AST) -> set[str]:
    reads = (n for n in ast.walk(scope) if isinstance(getattr(n, "ctx", None), ast.Load))
    return set(map(name_of, reads))


def _is_needed(code: ParsedModule, block: ast.AST, item: ast.withitem) -> bool:
    """Whether the code reads what the manager gives it."""
    if not isinstance(item.optional_vars, ast.Name):
        return item.optional_vars is not None
    return item.optional_vars.id in _names_read(code.scope(block))


def manager(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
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
            yield remove(code, spans, index)
        else:
            yield Edit(code.span(node)[0], code.bare.index(":", spans[0][1]), "if True")


def _cleanup_on_success(code: ParsedModule, block: ast.Try) -> Iterator[Edit]:
    """Makes `finally` run only if no error leaves the block."""
    last = (block.orelse or block.handlers or block.body)[-1]
    inside = (n for part in (*block.body, *block.handlers, *block.orelse) for n in own_nodes(part))
    # A jump would skip the cleanup too, which `statement` already tries.
    jumps = any(isinstance(node, ast.Return | ast.Break | ast.Continue) for node in inside)
    if not jumps and not all(map(is_logging, block.finalbody)):
        keyword = code.bare.index("finally", code.span(last)[1])
        start = code.starts[code.line_of(keyword) - 1]
        indent = code.text[start:keyword]
        yield Edit(start, keyword + len("finally"), f"{indent}finally: pass\n{indent}if True")


def handler(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Try) and node.finalbody:
        yield from _cleanup_on_success(code, node)
    if not isinstance(node, ast.ExceptHandler):
        return
    names = {name_of(each) for each in getattr(node.type, "elts", [node.type or node])}
    if names <= _IMPORT_ERRORS:
        return
    if node.type is None:
        start = code.span(node)[0]
        yield Edit(start, start + len("except"), "except ()")
    else:
        # `element` drops the members of a tuple, and `statement` the `raise` of another error.
        if len(names) == 1 and not getattr(node.body[-1], "exc", None):
            yield code.replace(node.type, "()")
        if not names & _BROAD:
            yield code.replace(node.type, "Exception")
    acts = [each for each in node.body if not is_logging(each) and not isinstance(each, ast.Pass)]
    match acts:
        case [ast.If(body=[only], orelse=[])] if is_deletable(code, only):
            return
    if acts and not re.search(r"\byield\b", "".join(map(code.source, acts))):
        yield Edit(code.span(acts[0])[0], code.span(acts[-1])[1], "pass")
