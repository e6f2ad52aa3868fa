"""Joins proposed test modules into one file that reads as if one person wrote it."""

import ast
import re
import sys
from dataclasses import dataclass, field

from _mutsieve.channel import Channel, Message

_WIDTH = 88
_BARRED_MODULES = {"mutsieve", "_mutsieve", "mutmut", "dis", "linecache"}
_BARRED_NAMES = {"getsource", "getsourcelines", "__code__"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class UnfitError(Exception):
    """Why a module cannot be kept."""


def _checked(source: str) -> ast.Module:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UnfitError(f"It is not valid Python: {error}") from None
    for node in ast.walk(tree):
        modules = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        modules += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        name = getattr(node, "attr", None) or getattr(node, "id", None)
        if name in _BARRED_NAMES or any(m.partition(".")[0] in _BARRED_MODULES for m in modules):
            raise UnfitError("It inspects the code instead of its behaviour.")
    if not any(map(_is_test, tree.body)):
        raise UnfitError("It holds no test function.")
    return tree


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, _FUNCTIONS) and node.name.startswith("test")


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _text(source: str, node: ast.stmt) -> str:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return "\n".join(re.split(r"\r\n|\r|\n", source)[first - 1 : node.end_lineno])


def _bound(node: ast.stmt) -> list[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return [node.name]
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [each.id for each in names if isinstance(each.ctx, ast.Store)]


@dataclass
class TestFile:
    #: A module, and the name taken from it. The name is empty for `import module`.
    imports: set[tuple[str, str]] = field(default_factory=set)
    helpers: dict[str, None] = field(default_factory=dict)
    tests: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, object] = field(default_factory=dict)

    def add(self, source: str, prefix: str) -> list[str]:
        """Adds all of a module or none of it. Returns the names that its tests now have."""
        body = _checked(source).body
        imports: set[tuple[str, str]] = set()
        helpers: dict[str, None] = {}
        meanings: dict[str, object] = {}
        for node in body:
            if isinstance(node, ast.Import):
                imports.update((ast.unparse(each), "") for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                imports.update((module, ast.unparse(each)) for each in node.names)
                meanings.update({a.asname or a.name: (module, a.name) for a in node.names})
            elif not _is_test(node) and not _is_docstring(node):
                helpers[_text(source, node)] = None
                meanings.update(dict.fromkeys(_bound(node), ast.dump(node)))
        imports = {pair for pair in imports if self._is_new_import(pair, meanings)}
        for name, meaning in meanings.items():
            known = self.meanings.get(name, meaning)
            if known != meaning and not _is_same_import(known, meaning):
                raise UnfitError(f"Another test in its file gives `{name}` another meaning.")
        self.imports |= imports
        self.helpers.update(helpers)
        self.meanings = {**meanings, **self.meanings}
        return [self._add_test(_text(source, node), prefix) for node in body if _is_test(node)]

    def _is_new_import(self, pair: tuple[str, str], meanings: dict[str, object]) -> bool:
        name = pair[1].rpartition(" as ")[2]
        return not (name in self.meanings and _is_same_import(self.meanings[name], meanings[name]))

    def _add_test(self, text: str, prefix: str) -> str:
        definition = re.compile(r"^((?:async )?def\s+)(\w+)", re.MULTILINE)
        own: str = definition.findall(text)[0][1]
        stem = own if own.startswith(prefix) else prefix + own.removeprefix("test")
        name, number = stem, 1
        while name in self.tests:
            name = f"{stem}_{(number := number + 1)}"
        self.tests[name] = definition.sub(rf"\g<1>{name}", text, count=1)
        return name

    def text(self, header: str, own_packages: list[str]) -> str:
        def section(module: str) -> int:
            top = module.partition(".")[0].partition(" ")[0]
            if top in own_packages or not top:
                return 3
            return 0 if top == "__future__" else 1 if top in sys.stdlib_module_names else 2

        sections = []
        for index in range(4):
            pairs = sorted(pair for pair in self.imports if section(pair[0]) == index)
            lines = [f"import {module}" for module, name in pairs if not name]
            for module in dict.fromkeys(module for module, name in pairs if name):
                lines.append(_from_import(module, [n for m, n in pairs if m == module and n]))
            sections.append("\n".join(lines))
        top = "\n\n".join(filter(None, [f'"""{header}"""', *sections]))
        return "\n\n\n".join([top, *self.helpers, *self.tests.values()]) + "\n"


def _is_same_import(one: object, other: object) -> bool:
    """A package often offers a name that one of its modules defines."""
    if not (isinstance(one, tuple) and isinstance(other, tuple)) or one[1] != other[1]:
        return False
    shorter, longer = sorted([f"{one[0]}.", f"{other[0]}."], key=len)
    return longer.startswith(shorter)


def _from_import(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"from {module} import (", *(f"    {name}," for name in names), ")"])


def _assembled(request: Message) -> Message:
    file = TestFile()
    parts: list[Message] = []
    for source in request["sources"]:
        try:
            parts.append({"tests": file.add(source, request["prefix"])})
        except UnfitError as error:
            parts.append({"tests": [], "problem": str(error)})
    return {"text": file.text(request["header"], request["packages"]), "parts": parts}


def main() -> None:
    channel = Channel()
    channel.send({"files": [_assembled(each) for each in channel.request()["files"]]})
