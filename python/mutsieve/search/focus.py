"""What the code around a mutant says about the inputs and the state that could expose it."""

import ast
import re
from collections.abc import Container, Iterable, Iterator
from functools import cache
from typing import Any

from ..channel import Message
from ..syntax.nodes import Function, parse_quietly
from ..syntax.source import code_of
from .code import is_prose
from .host.runner import Trace

_LONGEST_TEXT, _MOST_REPEATS = 30, 4
_PLAIN_DECORATORS = {"functools", "contextlib", "typing", "t", "abc", "np", "numba", "nb"}


def _names(nodes: list[ast.AST]) -> set[str]:
    names = (
        getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "attr", None)
        for node in nodes
    )
    return {name for name in names if name}


def _keys(nodes: list[ast.AST]) -> Iterator[str]:
    """The strings that are looked up, as in `data["a"]` and `data.get("a")`."""
    for node in nodes:
        match node:
            case (
                ast.Subscript(slice=ast.Constant(value=str(key)))
                | ast.Compare(left=ast.Constant(value=str(key)), ops=[ast.In() | ast.NotIn()])
                | ast.Call(
                    func=ast.Attribute(attr="get" | "pop" | "getlist" | "getenv"),
                    args=[ast.Constant(value=str(key)), *_],
                )
            ):
                yield key


def _fields(nodes: list[ast.AST]) -> Iterator[str]:
    """The attributes that a function reads of its parameters."""
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        owner = getattr(node.value, "id", "") if isinstance(node, ast.Attribute) else ""
        if isinstance(node, ast.Attribute) and owner in parameters - {"self", "cls", "request"}:
            yield node.attr


@cache
def _inputs_by_function(path: str) -> list[tuple[range, list[str]]]:
    with open(path, "rb") as file:
        functions = (n for n in ast.walk(parse_quietly(file.read())) if isinstance(n, Function))
    return [
        (range(each.lineno, (each.end_lineno or 0) + 1), [*_keys(nodes), *_fields(nodes)])
        for each in functions
        if (nodes := list(ast.walk(each)))
    ]


def inputs_read(places: Iterable[str]) -> list[str]:
    """The keys and fields that the functions at these places read."""
    found: list[str] = []
    for path, _, line in (place.rpartition(":") for place in places):
        found += [
            n for lines, names in _inputs_by_function(path) if int(line) in lines for n in names
        ]
    return list(dict.fromkeys(found))


def _guards(tree: ast.AST, first: int, last: int) -> list[ast.AST]:
    """The conditions of the blocks around some lines."""
    blocks = (node for node in ast.walk(tree) if isinstance(node, ast.If | ast.While))
    around = (node for node in blocks if node.lineno <= first and last <= (node.end_lineno or 0))
    return [each for node in around for each in ast.walk(node.test)]


def _keys_above(tree: ast.AST, line: int) -> list[ast.AST]:
    """In a table that is written as a dict, the keys that lead to a line."""
    tables = (node for node in ast.walk(tree) if isinstance(node, ast.Dict))
    pairs = (pair for table in tables for pair in zip(table.keys, table.values, strict=True))
    return [key for key, held in pairs if key and held.lineno <= line <= (held.end_lineno or 0)]


def _is_handler(function: Function) -> bool:
    """Only a framework should call it: it is registered with an object, or takes a request."""
    callees = (each.func for each in function.decorator_list if isinstance(each, ast.Call))
    owners = {ast.unparse(each.value) for each in callees if isinstance(each, ast.Attribute)}
    takes_request = [each.arg for each in function.args.args[:1]] == ["request"]
    return takes_request or bool(owners - _PLAIN_DECORATORS)


def _ways_into_class(tree: ast.Module, owner: str | None, callers: Container[str]) -> Iterator[str]:
    """The class itself, and those of the callers that need no instance."""
    for node in (each for each in tree.body if isinstance(each, ast.ClassDef)):
        if owner and owner in (node.name, *map(ast.unparse, node.bases)):
            yield node.name
            for method in (each for each in node.body if isinstance(each, Function)):
                marks = set(map(ast.unparse, method.decorator_list))
                if method.name in callers and marks & {"classmethod", "staticmethod"}:
                    yield f"{node.name}.{method.name}"


def _change(original: list[ast.AST], mutated: list[ast.AST]) -> str:
    """`text` if a message is reworded, `message` if one is removed, and otherwise `code`."""
    before, after = (
        [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        for nodes in (original, mutated)
    )
    gone = [text for text in before if text not in after]
    # A name beside a message, such as an error's code, is data.
    is_message = any(is_prose(text) or text.endswith(": ") for text in before)
    if not is_message or all(re.fullmatch(r"[\w.-]+", text) for text in gone):
        return "code"
    return "text" if len(before) == len(after) else "message"


class Focus:
    def __init__(self, mutant: Message) -> None:
        self.file, self.module = mutant["file"], mutant["module"]
        self.code = code_of(mutant["originalText"])
        tree = parse_quietly(self.code)
        first, last = mutant["statement"]
        function = mutant.get("function") or {"name": "", "className": None, "lines": [first, last]}
        self.name, self.owner = function["name"], function["className"]
        start, end = function["lines"]
        self.lines = [start, end]
        self._statement = {f"{self.file}:{line}" for line in range(first, last + 1)}
        self._function = {f"{self.file}:{line}" for line in range(start, end + 1)}

        def within(root: ast.AST, low: int, high: int) -> list[ast.AST]:
            return [node for node in ast.walk(root) if low <= getattr(node, "lineno", 0) <= high]

        changed = mutant["changed"]
        near = [*within(tree, *changed), *_keys_above(tree, changed[0])]
        near += [*within(tree, first, last), *_guards(tree, first, last)]
        nodes = [*near, *within(tree, start, end)]
        #: The names and keys in the statement and its guards, and those in the whole function.
        self.near = _names(near) | set(_keys(near))
        self.file_names = _names(list(ast.walk(tree)))
        self.keys = list(dict.fromkeys(_keys(nodes)))
        self.names = _names(nodes) | set(self.keys)
        definition = next(
            (n for n in nodes if isinstance(n, Function) and n.name == self.name), None
        )
        self.definition: Function | None = definition
        self.text = ast.unparse(definition) if definition else ""
        self.parameters = (
            [each.arg for each in ast.walk(definition.args) if isinstance(each, ast.arg)]
            if definition
            else []
        )
        #: The parameters that it calls.
        callees = (node.func for node in nodes if isinstance(node, ast.Call))
        self.called = {getattr(each, "id", "") for each in callees}.intersection(self.parameters)
        #: Attributes of its parameters, which may be the fields of a request's body.
        self.fields = list(dict.fromkeys(_fields(nodes)))
        named = [
            each
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.col_offset <= 4 and node.value
            if {name for name in _names(list(ast.walk(node))[:2]) if name.isupper()} & self.names
            for each in ast.walk(node.value)
        ]
        changed_tree = parse_quietly(code_of(mutant["text"]))
        mutated = within(changed_tree, *changed)
        values = [n.value for n in (*near, *mutated, *named, *nodes) if isinstance(n, ast.Constant)]
        values += [float(v) for v in values if isinstance(v, str) and re.fullmatch(r"\d+\.\d+", v)]
        self.numbers: list[Any] = list(dict.fromkeys(v for v in values if type(v) in (int, float)))[
            :8
        ]
        texts = (v for v in values if isinstance(v, str) and 0 < len(v) <= _LONGEST_TEXT)
        own = {node.value for node in (*nodes, *named) if isinstance(node, ast.Constant)}
        self.texts = [
            text
            for text in dict.fromkeys(texts)
            if text in own and not is_prose(text) and text not in self.keys
        ][:8]
        # An input matches a pattern or a set of characters by holding one of its parts.
        words = [
            text
            for text in values
            if isinstance(text, str) and 0 < len(text) <= 2 * _LONGEST_TEXT and not is_prose(text)
        ]
        self.pieces = [*words, *re.findall(r"\w+|[^\w\\]", "\\".join(words))]
        self.pieces += [chr(n) for n in self.numbers if type(n) is int and 32 <= n < 0xD800]
        self.caught = [
            ast.unparse(kind)
            for node in nodes
            if isinstance(node, ast.ExceptHandler) and node.type
            for kind in getattr(node.type, "elts", [node.type])
        ]
        #: What the statement calls `send` on.
        self.signals = [
            ast.unparse(node.value)
            for node in dict.fromkeys(near)
            if isinstance(node, ast.Attribute) and node.attr in ("send", "send_robust")
        ]
        self.imports = _imports(tree, self.module, self.file.endswith("__init__.py"))
        self.callers = _callers(tree, self.name)
        self.functions = [
            n.name
            for n in tree.body
            if isinstance(n, Function) and n.name in self.callers and not _is_handler(n)
        ]
        self.functions += _ways_into_class(tree, self.owner, self.callers)
        self.change = "code"
        if mutant["text"] != mutant["originalText"]:
            self.change = _change(within(tree, first, last), within(changed_tree, first, last))

    def distance(self, places: set[str]) -> int:
        """0 if the statement ran, 1 if its function did, 2 if its file did, and otherwise 3."""
        if not self._statement.isdisjoint(places):
            return 0
        if not self._function.isdisjoint(places):
            return 1
        return 2 if any(place.startswith(f"{self.file}:") for place in places) else 3

    def compared(self, trace: Trace) -> list[tuple[str, str, float]]:
        """The values that were compared, each pair with how far from the mutant that was."""
        pairs = [(a, b, (0, 0.7, 2, 2.5)[self.distance({place})]) for place, a, b in trace.compared]
        return sorted(pairs, key=lambda pair: pair[2])[:12]

    def behaviour(self, trace: Trace) -> object:
        """Equal for two runs that take the same way through the function."""
        last = trace.lines.get(max(trace.lines, default=0), {})
        counts = [
            frozenset(
                (place, min(n, _MOST_REPEATS))
                for place, n in counts.items()
                if place in self._function
            )
            for counts in trace.lines.values()
        ]
        ties = frozenset(
            place for place, a, b in trace.compared if a == b and place in self._function
        )
        return tuple(filter(None, counts)), frozenset(last), ties, str(trace.error)


def _imports(tree: ast.Module, module: str, is_package: bool) -> dict[str, str]:
    """For each of a module's names, how a test would import it."""
    found = {
        node.name: f"from {module} import {node.name}"
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    }
    assigned = (each for node in tree.body for each in getattr(node, "targets", ()))
    names = (each.id for each in assigned if isinstance(each, ast.Name) and each.id[0] != "_")
    found |= {name: f"from {module} import {name}" for name in names}
    for node in tree.body:
        if isinstance(node, ast.Import):
            found |= {
                e.asname or e.name.partition(".")[0]: f"import {ast.unparse(e)}" for e in node.names
            }
        elif isinstance(node, ast.ImportFrom):
            parts = [*module.split("."), *["__init__"] * is_package]
            home = ".".join(
                filter(None, [*(parts[: -node.level] if node.level else ()), node.module])
            )
            found |= {
                e.asname or e.name: f"from {home} import {ast.unparse(e)}" for e in node.names
            }
    return found


def _callers(tree: ast.Module, name: str) -> dict[str, int]:
    """The functions of a file that lead to one of them, each with the number of calls between."""
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    mentioned = [(each.name, _names(list(ast.walk(each)))) for each in functions]
    found = {name: 0}
    for depth in (1, 2):
        found |= {n: depth for n, names in mentioned if n not in found and names & found.keys()}
    return found
