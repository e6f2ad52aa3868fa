"""The syntax that calls a method, a coroutine or a generator."""

import ast
import inspect
from typing import Any

_BINARY = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
#: The syntax that calls each special method. `{0}` is the receiver.
SYNTAX = {
    **{f"__{name}__": f"{{0}} {sign} ({{1}})" for name, sign in _BINARY.items()},
    **{f"__r{name}__": f"({{1}}) {sign} {{0}}" for name, sign in list(_BINARY.items())[6:]},
    **{f"__{name}__": f"{name}({{0}})" for name in ("len", "bool", "int", "float", "abs", "next")},
    "__iter__": "list({0})",
    "__reversed__": "list(reversed({0}))",
    "__neg__": "-{0}",
    "__invert__": "~{0}",
    "__contains__": "({1}) in {0}",
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
    "__delitem__": "del {0}[{1}]",
}
#: Generators may be endless, so a script that must finish takes only this many items.
ITEMS_TAKEN = 100
DRAIN = (
    f"async def drain(items):\n    for _ in range({ITEMS_TAKEN}):\n        await anext(items, None)"
)


def method_call(receiver: str, name: str, arguments: list[str]) -> str:
    """The source that runs a method, in the syntax that a person would use."""
    if name in SYNTAX:
        return ast.unparse(ast.parse(SYNTAX[name].format(receiver, *arguments)))
    return f"{receiver}.{name}".removesuffix(".__call__") + f"({', '.join(arguments)})"


def consumed(source: str, function: Any) -> str:
    """The source of a call, made to run a coroutine to its end or a generator for some items."""
    if inspect.isgeneratorfunction(function):
        return f"list(itertools.islice({source}, {ITEMS_TAKEN}))"
    if inspect.isasyncgenfunction(function):
        return f"asyncio.run(drain({source}))"
    is_async = any(map(inspect.iscoroutinefunction, (function, inspect.unwrap(function))))
    return f"asyncio.run({source})" if is_async else source
