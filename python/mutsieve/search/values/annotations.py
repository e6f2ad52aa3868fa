"""Reads a live function's source, and looks up the names in its annotations."""

import ast
import contextlib
import functools
import importlib.util
import inspect
import sys
import typing
from typing import Any

from ...syntax.nodes import parse_quietly


def parse_definition(source: str) -> ast.Module:
    """Parses a function or a method, and keeps its line numbers."""
    if not source.startswith((" ", "\t")):
        return parse_quietly(source)
    # A string in a method may run to the margin, so the text cannot be dedented.
    return ast.increment_lineno(parse_quietly(f"if True:\n{source}"), -1)


def syntax_of(function: Any) -> ast.AST:
    """The function's syntax tree, or an empty one if its source cannot be had."""
    try:
        return parse_definition(inspect.getsource(function))
    except (OSError, TypeError, SyntaxError, ValueError):
        return ast.Module([], [])


@functools.cache
def _names_for_type_checkers(module: Any) -> dict[str, Any]:
    """Its imports under `if TYPE_CHECKING`, except those that would load more of the project."""
    names: dict[str, Any] = {"__package__": getattr(module, "__package__", None)}
    for node in ast.walk(syntax_of(module)):
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            for each in (
                each for each in node.body if isinstance(each, ast.Import | ast.ImportFrom)
            ):
                with contextlib.suppress(ImportError):
                    if _is_loaded_or_standard(each, names["__package__"]):
                        exec(ast.unparse(each), names)
    return names


def _is_loaded_or_standard(node: ast.Import | ast.ImportFrom, package: str | None) -> bool:
    if isinstance(node, ast.Import):
        name = node.names[0].name
    else:
        name = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
    return name in sys.modules or name.partition(".")[0] in sys.stdlib_module_names


def resolve(annotation: Any, owner: Any) -> Any:
    """An annotation with the names in its strings looked up, or as it is if they cannot be."""
    module = sys.modules.get(getattr(owner, "__module__", ""))

    def holder() -> None: ...

    holder.__annotations__ = {"value": annotation}
    own = {each.__name__: each for each in getattr(owner, "__type_params__", ())}
    scope = {**vars(typing), **_names_for_type_checkers(module), **getattr(module, "__dict__", {})}
    try:
        return typing.get_type_hints(holder, scope | own)["value"]
    except Exception:
        return annotation
