"""Words for what a step does and for how a draft differs, from which tests are named."""

import ast
import re

from ...calls.script import parse
from ..naming import snake


def action_in(code: str) -> str:
    """What a statement does, in a word or two: `cancel`, or `post_pay` for a request."""
    node = parse(code)
    value = getattr(node, "value", None)
    value = value.value if isinstance(value, ast.Await) else value
    while (
        isinstance(value, ast.Call)
        and ast.unparse(value.func) in ("list", "asyncio.run")
        and value.args
    ):
        value = value.args[0]
    if not isinstance(value, ast.Call):
        return snake(getattr(value, "attr", ""))
    name = snake(ast.unparse(value.func).rpartition(".")[2])
    first = value.args[0] if value.args else None
    if name in ("get", "post", "put", "patch", "delete", "open") and first:
        texts = [
            n.value
            for n in ast.walk(first)
            if isinstance(n, ast.Constant) and isinstance(n.value, str)
        ]
        words = re.findall(r"[a-zA-Z][\w-]*", " ".join(texts).partition("?")[0])
        return snake("_".join(dict.fromkeys([name, *words[-2:]])))
    if name == "invoke" and first:
        return snake(ast.unparse(first).rpartition(".")[2])
    if name == "create" and ".objects." in code:
        return snake(f"create {ast.unparse(value.func).partition('.')[0]}")
    return name
