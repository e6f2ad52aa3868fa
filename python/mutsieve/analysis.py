"""Describes a module from its syntax alone: imports, classes, functions and their control flow."""

import ast
from collections.abc import Iterator

from .channel import Channel, Message
from .outline import UNREADABLE, Function, first_line, parse_quietly, why_unreadable
from .source import read_code

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_LONGEST_SNIPPET = 120
_KIND_BY_DECORATOR = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
    "setter": "setter",
    "deleter": "deleter",
}


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """What is in `scope`, in source order, without the insides of the scopes that it holds."""
    pending = list(ast.iter_child_nodes(scope))[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _SCOPES):
            pending += list(ast.iter_child_nodes(node))[::-1]


def _source(node: ast.AST | None) -> str | None:
    return None if node is None else ast.unparse(node)


def _point(kind: str, line: int, *parts: ast.AST | str | None) -> Message:
    code = " ".join(part if isinstance(part, str) else ast.unparse(part) for part in parts if part)
    if len(code) > _LONGEST_SNIPPET:
        code = code[: _LONGEST_SNIPPET - 1] + "…"
    return {"kind": kind, "line": line, "code": code}


def _flow_points(node: ast.AST) -> Iterator[tuple[str, Message]]:
    match node:
        case ast.If(test=test):
            yield "branches", _point("if", node.lineno, test)
        case ast.IfExp(test=test):
            yield "branches", _point("conditional", node.lineno, test)
        case ast.match_case(pattern=pattern, guard=guard):
            yield "branches", _point("case", pattern.lineno, pattern, guard and "if", guard)
        case ast.For(target=target, iter=items) | ast.AsyncFor(target=target, iter=items):
            yield "loops", _point("for", node.lineno, target, "in", items)
        case ast.While(test=test):
            yield "loops", _point("while", node.lineno, test)
        case ast.comprehension(target=target, iter=items, ifs=filters):
            yield "loops", _point("comprehension", target.lineno, target, "in", items)
            yield from (("branches", _point("filter", test.lineno, test)) for test in filters)
        case ast.Raise(exc=error):
            yield "exceptionPaths", _point("raise", node.lineno, error)
        case ast.ExceptHandler(type=caught):
            yield "exceptionPaths", _point("except", node.lineno, caught)
        case ast.Assert(test=test):
            yield "exceptionPaths", _point("assert", node.lineno, test)
        case ast.Return(value=value):
            yield "returns", _point("return", node.lineno, value)
        case ast.Yield(value=value) | ast.YieldFrom(value=value):
            yield "returns", _point("yield", node.lineno, value)


def _parameters(arguments: ast.arguments) -> list[Message]:
    positional = [*arguments.posonlyargs, *arguments.args]
    names = [*positional[len(positional) - len(arguments.defaults) :], *arguments.kwonlyargs]
    defaults = dict(zip(names, [*arguments.defaults, *arguments.kw_defaults], strict=True))
    kinds = {
        "positional_only": arguments.posonlyargs,
        "positional_or_keyword": arguments.args,
        "var_positional": [arguments.vararg] if arguments.vararg else [],
        "keyword_only": arguments.kwonlyargs,
        "var_keyword": [arguments.kwarg] if arguments.kwarg else [],
    }
    return [
        {
            "name": each.arg,
            "kind": kind,
            "annotation": _source(each.annotation),
            "default": _source(defaults.get(each)),
        }
        for kind, group in kinds.items()
        for each in group
    ]


def _signature(node: Function) -> str:
    keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{keyword} {node.name}({ast.unparse(node.args)}){result}"


def _is_public(qualified_name: str) -> bool:
    parts = qualified_name.split(".")
    return not any(part.startswith("_") and not part.endswith("__") for part in parts)


def _definition(node: Function | ast.ClassDef, owner: str | None) -> Message:
    qualified_name = f"{owner}.{node.name}" if owner else node.name
    return {
        "name": node.name,
        "qualifiedName": qualified_name,
        "isPublic": _is_public(qualified_name),
        "decorators": [ast.unparse(each) for each in node.decorator_list],
        "docstring": ast.get_docstring(node),
        "firstLine": first_line(node),
        "line": node.lineno,
        "endLine": node.end_lineno or node.lineno,
    }


def _function(node: Function, owner: str | None, is_in_class: bool, is_local: bool) -> Message:
    described = _definition(node, owner)
    flow: dict[str, list[Message]] = {
        group: [] for group in ("branches", "loops", "exceptionPaths", "returns")
    }
    for child in own_nodes(node):
        for group, point in _flow_points(child):
            flow[group].append(point)
    marks = (_KIND_BY_DECORATOR.get(each.rpartition(".")[2]) for each in described["decorators"])
    return {
        **described,
        "isPublic": described["isPublic"] and not is_local,
        "className": owner if is_in_class else None,
        "kind": next(filter(None, marks), "method") if is_in_class else "function",
        "isNested": is_local,
        "isAsync": isinstance(node, ast.AsyncFunctionDef),
        "isGenerator": any(point["kind"] == "yield" for point in flow["returns"]),
        "signature": _signature(node),
        "parameters": _parameters(node.args),
        "returnAnnotation": _source(node.returns),
        **flow,
    }


def _collect(scope: ast.AST, owner: str | None, is_local: bool, found: Message) -> None:
    for node in own_nodes(scope):
        if isinstance(node, ast.ClassDef):
            described = _definition(node, owner)
            methods = [each.name for each in own_nodes(node) if isinstance(each, Function)]
            bases = [ast.unparse(base) for base in node.bases]
            found["classes"].append({**described, "bases": bases, "methods": methods})
            _collect(node, described["qualifiedName"], is_local, found)
        elif isinstance(node, Function):
            described = _function(node, owner, isinstance(scope, ast.ClassDef), is_local)
            found["functions"].append(described)
            _collect(node, described["qualifiedName"], True, found)


def _imports(module: ast.Module) -> Iterator[Message]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                code = f"import {ast.unparse(alias)}"
                yield {"module": alias.name, "names": [], "line": node.lineno, "code": code}
        elif isinstance(node, ast.ImportFrom):
            yield {
                "module": "." * node.level + (node.module or ""),
                "names": [alias.name for alias in node.names],
                "line": node.lineno,
                "code": ast.unparse(node),
            }


def analyse(source: str) -> Message:
    module = parse_quietly(source)
    found: Message = {"classes": [], "functions": []}
    _collect(module, None, False, found)
    return {
        "source": source,
        "docstring": ast.get_docstring(module),
        "imports": sorted(_imports(module), key=lambda each: each["line"]),
        **found,
    }


def main() -> None:
    channel = Channel()
    request = channel.request()
    try:
        source = request["source"] if "source" in request else read_code(request["path"])
        channel.send(analyse(source))
    except UNREADABLE as error:
        channel.send({"problem": why_unreadable(error)})
