"""Names for a test and for its variables."""

import ast
import builtins
import keyword
import re
from collections.abc import Container
from typing import Any

from _mutsieve.witness.replay import Run
from _mutsieve.witness.script import FIXTURES, callee_name, is_variable, main_call, parse

_LONGEST_SLUG, _LONGEST_NAME = 20, 70
_OPERATIONS = {
    ast.Compare: "comparison",
    ast.Subscript: "item",
    ast.Delete: "delete",
    ast.Assign: "assignment",
}


def snake(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return re.sub(r"[^a-z\d]+", "_", spaced.lower()).strip("_")


def _noun(value: Any, source: str) -> str:
    kind = type(value)
    if kind.__module__ != "builtins":
        return {"string_io": "stream", "bytes_io": "stream", "argument_parser": "parser"}.get(
            snake(kind.__name__), snake(kind.__name__)
        )
    call = main_call(parse(source))
    if call is None or callable(value):
        return "function" if callable(value) else "data"
    return f"{snake(callee_name(call))}_result" if not is_variable(callee_name(call)) else "value"


def variable_names(run: Run, wanted: Container[str], taken: Container[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for step in run.script:
        if step.name not in wanted:
            continue
        value = run.names.get(step.name)
        is_result = step is run.script[-1] and not _builds(step.source, value)
        stem = "result" if is_result else _noun(value, step.source)
        options = (stem, f"other_{stem}", *(f"{stem}_{n}" for n in range(3, 99)))
        if stem in taken or keyword.iskeyword(stem) or hasattr(builtins, stem) or stem in FIXTURES:
            options = (f"the_{stem}", *options[1:])
        names[step.name] = next(each for each in options if each not in names.values())
    return names


def _builds(source: str, value: Any) -> bool:
    call = main_call(parse(source))
    return call is not None and callee_name(call) == type(value).__name__


def _action(run: Run) -> list[str]:
    """The last step in words, such as `signer`, `unsign`, `with_max_age`."""
    tree = parse(run.script[-1].source)
    names = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    call = main_call(tree)
    if call is None:
        node = tree.value if isinstance(tree, ast.Expr) else tree
        holder = next((run.names[name] for name in names if is_variable(name)), None)
        operation = getattr(node, "attr", None) or _OPERATIONS.get(type(node), "operator")
        return [snake(type(holder).__name__), snake(operation)]
    receiver = getattr(getattr(call.func, "value", call.func), "id", "")
    words = [snake(type(run.names[receiver]).__name__)] if is_variable(receiver) else []
    words.append("call" if is_variable(callee_name(call)) else snake(callee_name(call)))
    if call.keywords:
        return [*words, "with", "_and_".join(str(each.arg) for each in call.keywords[:2])]
    given = [
        snake(ast.unparse(each).replace("-", "minus ", isinstance(each, ast.UnaryOp)))
        for each in call.args
        if isinstance(each, (ast.Constant, ast.UnaryOp))
    ]
    slug = "_".join(given)
    is_telling = (
        given and all(given) and len(given) == len(call.args) and len(slug) <= _LONGEST_SLUG
    )
    return [*words, "of", slug] if is_telling else words


def test_name(run: Run, outcome: str) -> str:
    words = ["test", *_action(run), outcome]
    name = "_".join(filter(None, words))
    return name if len(name) <= _LONGEST_NAME else "_".join(filter(None, words[:3] + words[-1:]))
