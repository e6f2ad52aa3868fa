"""Simpler versions of a script."""

import ast
from collections.abc import Iterator

from _mutsieve.witness.script import Script, Step, parse, without

_LONG_TEXT = 16


def _simplify(node: ast.AST, way: int) -> bool:
    """Applies a node's nth simplification. False if it has no more."""
    if isinstance(node, ast.Call) and way < len(node.keywords):
        del node.keywords[way]
    elif isinstance(node, ast.Dict) and len(node.keys) > 1 and way < len(node.keys):
        del node.keys[way], node.values[way]
    elif isinstance(node, (ast.List, ast.Set)) and len(node.elts) > 1 and way < len(node.elts):
        del node.elts[way]
    elif isinstance(node, ast.Constant) and isinstance(text := node.value, (str, bytes)):
        if len(text) <= _LONG_TEXT or way > 1:
            return False
        node.value = text[len(text) // 2 :] if way else text[: len(text) // 2]
    else:
        return False
    return True


def simpler(script: Script) -> Iterator[Script]:
    """The boldest come first. Short texts and numbers stay, as the tests' own read best."""
    yield from (script[:size] for size in range(1, len(script)))
    for index in reversed(range(len(script) - 1)):
        shorter = without(script, index)
        if shorter[-1:] == script[-1:]:
            yield shorter
    for index, (name, source) in enumerate(script):
        for place in range(sum(1 for _ in ast.walk(parse(source)))):
            way = 0
            while _simplify(list(ast.walk(tree := parse(source)))[place], way):
                yield (*script[:index], Step(name, ast.unparse(tree)), *script[index + 1 :])
                way += 1
