"""An index of the project's source: what is defined, and where each name is used."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from ..syntax.nodes import Function, name_of, parse_quietly
from ..syntax.source import code_of
from .syntax import enclosing, is_looked_up, link_parents, parent, targets_of

REPORTING_PACKAGES = (
    *("logging.", "structlog.", "loguru.", "syslog.", "celery.utils.log.", "traceback.print_"),
    *("prometheus_client.", "statsd.", "datadog.", "opentelemetry."),
)
_COMMAND_LINE_PACKAGES = ("argparse", "optparse", "getopt", "click", "typer", "docopt", "fire")
_EXCEPTION_NAME = re.compile(
    r"(Error|ExceptionGroup|Exception|Warning|Exit|StopIteration|Interrupt)$"
)


def _package(path: str) -> str:
    """The name by which a file's outermost package is imported."""
    parts = path.removesuffix(".py").split("/")
    return parts[parts.index("src") + 1] if "src" in parts[:-1] else parts[0]


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """(local name, dotted origin). A relative origin starts with a dot."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (node.module or "")
            yield alias.asname or alias.name, f"{origin}.{alias.name}"
        elif alias.asname:
            yield alias.asname, alias.name
        else:
            package = alias.name.partition(".")[0]
            yield package, package


class Codebase:
    """Names are matched across files without types, so a lookup may find too much."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.modules: dict[str, ast.Module] = {}
        self.functions: dict[str, list[Function]] = defaultdict(list)
        self.classes: dict[str, list[ast.ClassDef]] = defaultdict(list)
        self.name_reads: dict[str, list[ast.Name]] = defaultdict(list)
        self.attribute_reads: dict[str, list[ast.Attribute]] = defaultdict(list)
        self.strings: set[str] = set()
        self.keys: set[str] = set()
        """Strings that some code looks up or compares, so that their exact words matter."""
        self._origins: dict[ast.Module | None, dict[str, str]] = defaultdict(dict)
        self._own_packages = {"", *map(_package, texts)}
        for path, text in texts.items():
            try:
                self.modules[path] = parse_quietly(code_of(text))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
            self._index(self.modules[path])

    def _index(self, module: ast.Module) -> None:
        link_parents(module)
        for node in ast.walk(module):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self.name_reads[node.id].append(node)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                self.attribute_reads[node.attr].append(node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings.add(node.value)
                self.keys.update([node.value] if is_looked_up(node) else [])
            elif isinstance(node, Function):
                self.functions[node.name].append(node)
            elif isinstance(node, ast.ClassDef):
                self.classes[node.name].append(node)
            elif isinstance(node, ast.Call) and parent(parent(node)) is module:
                self._note_reporter(module, node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._origins[module].update(_imports(node))

    def _note_reporter(self, module: ast.Module, call: ast.Call) -> None:
        """After `audit = logging.getLogger()`, `audit` counts as imported from `logging`."""
        origin = self.origin(call.func) or ""
        if origin.startswith(REPORTING_PACKAGES):
            self._origins[module].update((name_of(each), origin) for each in targets_of(call))

    def origin(self, node: ast.AST | None) -> str | None:
        """`typing.cast` for `t.cast` after `import typing as t`; None for what is not imported."""
        if isinstance(node, ast.Attribute):
            owner = self.origin(node.value)
            return owner and f"{owner}.{node.attr}"
        if isinstance(node, ast.Name):
            return self._origins[enclosing(node, ast.Module)].get(node.id)
        return None

    def reads_command_line(self, node: ast.AST) -> bool:
        """Whether the node's module reads a command line, so that what it prints is its result."""
        origins = self._origins[enclosing(node, ast.Module)].values()
        return any(origin.partition(".")[0] in _COMMAND_LINE_PACKAGES for origin in origins)

    def is_own(self, origin: str) -> bool:
        return origin.partition(".")[0] in self._own_packages

    def classes_named(self, node: ast.AST) -> list[ast.ClassDef]:
        origin = self.origin(node)
        if origin is not None:
            return self.classes.get(origin.rpartition(".")[2], []) if self.is_own(origin) else []
        module = enclosing(node, ast.Module)
        found = self.classes.get(name_of(node), [])
        return [each for each in found if enclosing(each, ast.Module) is module]

    def class_and_bases(self, owner: ast.ClassDef) -> list[ast.ClassDef]:
        """A class, then its bases in the project, nearest first."""
        found = [owner]
        for each in found:
            bases = [base for name in each.bases for base in self.classes_named(name)]
            found.extend(base for base in bases if base not in found)
        return found

    def is_exception_class(self, owner: ast.ClassDef | None) -> bool:
        bases = (
            [base for each in self.class_and_bases(owner) for base in each.bases] if owner else []
        )
        return any(_EXCEPTION_NAME.search(name_of(base)) for base in bases)

    def names_exception(self, node: ast.AST) -> bool:
        is_named_so = _EXCEPTION_NAME.search(name_of(node)) is not None
        return is_named_so or any(map(self.is_exception_class, self.classes_named(node)))
