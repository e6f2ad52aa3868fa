"""Describes a module from its syntax alone: imports, classes, functions and their control flow."""

import ast
from collections.abc import Iterator

from ..channel import Channel, Message
from .module import ParsedModule
from .nodes import (
    Function,
    FunctionOrClass,
    first_line,
    imported_from,
    last_line,
    name_of,
    own_nodes,
    why_unreadable,
)
from .source import read_code

_LONGEST_SNIPPET = 120
_KIND_BY_DECORATOR = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
    "setter": "setter",
    "deleter": "deleter",
}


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


def _definition(node: FunctionOrClass, owners: list[FunctionOrClass]) -> Message:
    names = [each.name for each in [*owners, node]]
    return {
        "name": node.name,
        "qualifiedName": ".".join(names),
        "isPublic": not any(name.startswith("_") and not name.endswith("__") for name in names),
        "decorators": [ast.unparse(each) for each in node.decorator_list],
        "docstring": ast.get_docstring(node),
        "firstLine": first_line(node),
        "line": node.lineno,
        "endLine": last_line(node),
    }


def _function(node: Function, owners: list[FunctionOrClass]) -> Message:
    described = _definition(node, owners)
    is_method = bool(owners) and isinstance(owners[-1], ast.ClassDef)
    is_local = any(isinstance(each, Function) for each in owners)
    flow: Message = {"branches": [], "loops": [], "exceptionPaths": [], "returns": []}
    for child in own_nodes(node):
        for group, point in _flow_points(child):
            flow[group].append(point)
    marks = (_KIND_BY_DECORATOR.get(name_of(each)) for each in node.decorator_list)
    return {
        **described,
        "isPublic": described["isPublic"] and not is_local,
        "className": ".".join(each.name for each in owners) if is_method else None,
        "kind": next(filter(None, marks), "method") if is_method else "function",
        "isNested": is_local,
        "isAsync": isinstance(node, ast.AsyncFunctionDef),
        "isGenerator": any(point["kind"] == "yield" for point in flow["returns"]),
        "signature": _signature(node),
        "parameters": _parameters(node.args),
        "returnAnnotation": _source(node.returns),
        **flow,
    }


def _imports(module: ast.Module) -> Iterator[Message]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                code = f"import {ast.unparse(alias)}"
                yield {"module": alias.name, "names": [], "line": node.lineno, "code": code}
        elif isinstance(node, ast.ImportFrom):
            yield {
                "module": imported_from(node),
                "names": [alias.name for alias in node.names],
                "line": node.lineno,
                "code": ast.unparse(node),
            }


def analyse(source: str) -> Message:
    module = ParsedModule(source)
    classes: dict[ast.AST, Message] = {}
    functions = []
    for node, around in module.definitions.items():
        owners = [each for each in around if isinstance(each, FunctionOrClass)]
        if isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base) for base in node.bases]
            classes[node] = {**_definition(node, owners), "bases": bases, "methods": []}
            continue
        functions.append(_function(node, owners))
        if owners and owners[-1] in classes:
            classes[owners[-1]]["methods"].append(node.name)
    return {
        "source": source,
        "docstring": ast.get_docstring(module.tree),
        "imports": sorted(_imports(module.tree), key=lambda each: each["line"]),
        "classes": list(classes.values()),
        "functions": functions,
    }


def main() -> None:
    Channel().serve(
        lambda given: analyse(given["source"] if "source" in given else read_code(given["path"])),
        lambda error: {"problem": why_unreadable(error)},
    )
