"""mutmut's own operators, in the places that it skips.

Each such place is copied into a function of a made-up module, which mutmut does mutate.
"""

import ast
from collections.abc import Callable, Iterable, Iterator

from ..channel import Message
from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import Function, is_text, name_of
from ..syntax.source import Utf16
from .declarations import marked
from .patterns import is_pattern
from .places import is_declared

Mutate = Callable[[str], dict[str, Message]]
"""Gives, for each function of a module, its lines and mutmut's edits of them."""

_SKIPPED_METHODS = {"__new__", "__getattribute__", "__setattr__"}
_SKIPPED_IN_ENUMS = {"__init__", "_generate_next_value_"}
_COMPUTATIONS = (ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp)


def _is_skipped_function(code: ParsedModule, node: Function) -> bool:
    if any(isinstance(above, Function) for above in code.ancestors(node)):
        return bool(node.decorator_list) or node.name in _SKIPPED_METHODS
    owner = code.parent(node)
    if not isinstance(owner, ast.ClassDef):
        return not isinstance(owner, ast.Module)
    bases = [name_of(base) for base in owner.bases]
    is_enum = any(base.endswith(("Enum", "Flag")) for base in bases)
    return (
        node.name in _SKIPPED_METHODS
        or (is_enum and node.name in _SKIPPED_IN_ENUMS)
        or "Protocol" in bases
        or not isinstance(code.parent(owner), ast.Module)
    )


def _is_skipped_expression(code: ParsedModule, node: ast.AST) -> bool:
    above = code.parent(node)
    if isinstance(above, ast.Call) and node in above.args[:1] and not isinstance(node, ast.Name):
        is_plain = isinstance(above.func, ast.Name) and not isinstance(node, ast.Starred)
        if is_plain and name_of(above) in ("len", "isinstance"):
            return True
    if not isinstance(node, (*_COMPUTATIONS, ast.Lambda)) or not is_declared(code, node):
        return False
    # Types are joined with `|`, and strings with `+` and `%`.
    is_join = isinstance(node, ast.BinOp) and (
        isinstance(node.op, ast.BitOr) or any(map(is_text, ast.walk(node)))
    )
    return not is_join and not isinstance(above, _COMPUTATIONS)


def _lifted(code: ParsedModule, node: ast.AST, name: str) -> tuple[str, int] | None:
    """A class whose one method holds the place, and where that method's text ends in the file."""
    start, end = code.span(node) if isinstance(node, ast.stmt | ast.expr) else (0, 0)
    if isinstance(node, Function) and _is_skipped_function(code, node):
        indent = code.text[code.starts[node.lineno - 1] : start]
        text = code.text[start:end].replace(f"def {node.name}", "def f", 1)
        return f"class {name}:\n{indent}{text}\n", end
    if isinstance(node, ast.expr) and _is_skipped_expression(code, node):
        return f"class {name}:\n def f():\n  return ({code.text[start:end]})\n", end + len(")")
    return None


def mutmut_edits(code: ParsedModule, nodes: Iterable[ast.AST], mutate: Mutate) -> Iterator[Edit]:
    places: dict[str, tuple[ast.AST, str, int]] = {}
    for node in nodes:
        name = f"C{len(places)}"
        if lifted := _lifted(code, node, name):
            places[f"xǁ{name}ǁf"] = (node, *lifted)
    functions = mutate("".join(text for _, text, _ in places.values())) if places else {}
    for key, function in functions.items():
        node, _, end = places[key]
        # Offsets count from the end, since the lifted copy differs from the file at its start.
        shift, units = end - len(function["code"]), Utf16(function["code"])
        is_data = isinstance(node, _COMPUTATIONS) and is_declared(code, node)
        for first, last, text in function["edits"]:
            # In a declaration, None, a deletion or a changed string would only break the import.
            if not (is_data and (text.endswith("None") or not text or text[-1] in "'\"")):
                yield Edit(units.index(first) + shift, units.index(last) + shift, text)


def skipped_text(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    """mutmut's change of a string, for f-strings and triple quotes that are not a message."""
    if isinstance(node, ast.JoinedStr):
        has_text = any(map(is_text, node.values))
    else:
        is_triple = is_text(node) and code.source(node).endswith(('"""', "'''"))
        has_text = is_triple and not is_pattern(code, node) and not is_declared(code, node)
    is_printed = name_of(code.parent(node)) in ("print", "echo")
    if (
        has_text
        and not is_printed
        and not any(isinstance(above, ast.Raise) for above in code.ancestors(node))
    ):
        yield marked(code, node)
