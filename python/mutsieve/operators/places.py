"""Which code is worth mutating, and what kind of place a node is in."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from zlib import crc32

from ..syntax.module import ParsedModule
from ..syntax.nodes import Function, name_of, own_nodes

MOST_TABLE_ENTRIES = 6
TABLES = (ast.List, ast.Tuple, ast.Set, ast.Dict)

_LOG_METHODS = {"debug", "info", "warning", "warn", "error", "exception", "critical", "log"}
_LOGGER = re.compile(r"(^|_|get)log(ger|ging)?($|_)", re.IGNORECASE)
_LOGGING_CALLS = {"getLogger", "get_logger", "basicConfig", "dictConfig", "isEnabledFor"}
_TYPING = {"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypedDict", "TypeAliasType"}
_ENVIRONMENT = {"TYPE_CHECKING", "__name__", "version_info"}
_METADATA = re.compile(
    r"__(all|slots|match_args|version\w*|author\w*|doc|license|copyright|email|credits)__|LOGGING"
)
_DESCRIPTIVE = re.compile(
    r"help(_text)?|description|doc|title|summary|label|examples?|tags|comment|metavar|epilog"
    r"|verbose_name(_plural)?|(\w+_)?(messages?|msg)|stacklevel",
    re.IGNORECASE,
)


def is_logging(node: ast.AST) -> bool:
    """A call of a logger, or a statement that does nothing else."""
    match node:
        case ast.Expr(value=value) | ast.Await(value=value):
            return is_logging(value)
        case ast.If(body=body, orelse=orelse) | ast.For(body=body, orelse=orelse):
            return all(map(is_logging, body + orelse))
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in _LOG_METHODS:
            return bool(_LOGGER.search(name_of(owner)))
        case ast.Call():
            return name_of(node) in _LOGGING_CALLS
    return False


@lru_cache(maxsize=64)
def yield_count(function: ast.AST) -> int:
    return sum(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(function))


def asks_about_environment(test: ast.expr) -> bool:
    """Whether a condition is one that no test can change, such as `TYPE_CHECKING`."""
    return any(name_of(node) in _ENVIRONMENT for node in ast.walk(test))


def _is_left_alone(node: ast.AST) -> bool:
    match node:
        case ast.Assert() | ast.Expr(value=ast.Constant()) | ast.pattern():
            return True
        case ast.Assign(targets=[target]) | ast.AugAssign(target) | ast.AnnAssign(target):
            is_alias = isinstance(node, ast.AnnAssign) and name_of(node.annotation) == "TypeAlias"
            return is_alias or bool(_METADATA.fullmatch(name_of(target)))
        case ast.Call(func=ast.Attribute(value=ast.Name(id="__all__"))):
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return "overload" in map(name_of, node.decorator_list)
    is_typing = isinstance(node, ast.Call) and name_of(node) in _TYPING
    return is_typing or type(node).__name__ == "TypeAlias" or is_logging(node)


def _constraints(annotation: ast.AST) -> Iterator[ast.AST]:
    """The calls in `Annotated[int, Field(gt=0)]` or `conint(gt=0)`, which frameworks act on."""
    if isinstance(annotation, ast.Call):
        yield annotation
        return
    for node in ast.walk(annotation):
        if isinstance(node, ast.Subscript) and name_of(node) == "Annotated":
            yield from (e for e in getattr(node.slice, "elts", [])[1:] if isinstance(e, ast.Call))


def is_declared(code: ParsedModule, node: ast.AST) -> bool:
    """Whether a node is outside every function's body: in a module, class, decorator or default."""
    below = node
    for above in code.ancestors(node):
        if isinstance(above, ast.Lambda):
            return False
        if isinstance(above, Function) and isinstance(below, ast.stmt):
            return False
        below = above
    return True


def entries(table: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The first and last node of each entry. A dict with `**` has none."""
    if isinstance(table, ast.Dict):
        pairs = [(k, v) for k, v in zip(table.keys, table.values, strict=True) if k]
        return pairs if len(pairs) == len(table.keys) else []
    return [(each, each) for each in getattr(table, "elts", [])]


def sampled(code: ParsedModule, table: ast.AST) -> list[int]:
    """The entries that stand for a long table. Their text chooses them, so edits move few."""
    texts = [code.source(first).encode() for first, _ in entries(table)]
    chosen = sorted(range(len(texts)), key=lambda index: crc32(texts[index]))
    return sorted(chosen[:MOST_TABLE_ENTRIES])


def is_descriptive(node: ast.AST) -> bool:
    """An argument or attribute that holds words for people, such as `help`."""
    match node:
        case ast.keyword(arg=str(name)) | ast.Assign(targets=[ast.Name(id=name)]):
            return bool(_DESCRIPTIVE.fullmatch(name))
    return False


def _children(code: ParsedModule, node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.JoinedStr():
            return  # Before Python 3.12, the positions inside an f-string are not reliable.
        case ast.If(test=test) if asks_about_environment(test):
            yield from node.orelse if "version_info" not in code.source(test) else []
            return
        case ast.Call(args=[_, value]) if name_of(node) == "cast":
            yield value
            return
        case ast.Subscript() if is_declared(code, node):
            yield from _constraints(node)
            return
    if isinstance(node, TABLES) and is_declared(code, node):
        found = entries(node)
        yield from (found[index][1] for index in sampled(code, node))
        return
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if not isinstance(child, ast.AST) or field == "type_params":
                continue
            if field in ("annotation", "returns"):
                yield from _constraints(child)
            elif not (is_descriptive(child) and is_declared(code, child)):
                yield child


def mutable_nodes(code: ParsedModule) -> Iterator[ast.AST]:
    """Every node but logging, typing, assertions and metadata, parents first."""
    pending: list[ast.AST] = [code.tree]
    while pending:
        node = pending.pop()
        if not _is_left_alone(node):
            yield node
            pending += reversed(list(_children(code, node)))
