"""Simpler versions of a script."""

import ast
import re
from collections.abc import Iterator

from _mutsieve.witness.literals import is_negative_number
from _mutsieve.witness.script import Script, Step, parse, variables, without

_LONG_TEXT, _SHORT_TEXT = 64, 16


def _plainer(value: object) -> list[str | bytes]:
    """An odd text stays only if its oddness matters."""
    if not isinstance(value, (str, bytes)):
        return []
    if len(value) > _LONG_TEXT:
        return [value[: len(value) // 2], value[len(value) // 2 :]]
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    if len(text) > _SHORT_TEXT or re.fullmatch(
        r"-{0,2}[A-Za-z][A-Za-z\d]*([ _-][A-Za-z\d]+)*", text
    ):
        return []
    cuts = (text[:at] + text[at + 1 :] for at, each in enumerate(text) if not each.isalnum())
    texts = ["abc", *(cut for cut in cuts if cut)]
    return [each.encode("latin-1") if isinstance(value, bytes) else each for each in texts]


def _simplify(node: ast.AST, way: int) -> bool:
    """Applies a node's nth simplification. False if it has no more."""
    if isinstance(node, ast.Call) and way < len(node.keywords):
        del node.keywords[way]
    elif isinstance(node, ast.Dict) and len(node.keys) > 1 and way < len(node.keys):
        del node.keys[way], node.values[way]
    elif isinstance(node, (ast.List, ast.Set)) and len(node.elts) > 1 and way < len(node.elts):
        del node.elts[way]
    elif isinstance(node, ast.List) and len(node.elts) > 2 and way < 2 * len(node.elts) - 1:
        start = way - len(node.elts)
        del node.elts[start : start + 2]  # An option and its value.
    elif isinstance(node, ast.Lambda) and way == 0 and not isinstance(node.body, ast.Constant):
        node.body = ast.Constant(True)
    elif isinstance(node, ast.Constant) and way < len(plainer := _plainer(node.value)):
        node.value = plainer[way]
    elif isinstance(node, ast.Call) and (signed := [a for a in node.args if is_negative_number(a)]):
        if way > len(node.keywords):
            return False
        node.args[node.args.index(signed[0])] = ast.Constant(-ast.literal_eval(signed[0]))
    else:
        return False
    return True


def _needed_by_last(script: Script) -> Script:
    needed, kept = {script[-1].name, *variables(script[-1].source)} - {""}, [script[-1]]
    for step in reversed(script[:-1]):
        if step.name in needed:
            needed.update(variables(step.source))
            kept.append(step)
    return tuple(reversed(kept))


def simpler(script: Script) -> Iterator[Script]:
    """The boldest come first. Short texts and numbers stay, as the tests' own read best."""
    yield _needed_by_last(script)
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
