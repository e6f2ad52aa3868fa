"""Code that runs as a module is imported: constants, tables, fields, decorators and overrides."""

import ast
import re
from collections.abc import Iterator

from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import Function, is_text, name_of
from .patterns import is_pattern
from .places import TABLES, entries, is_declared, is_descriptive, sampled
from .removal import remove, remove_node

_NUMERAL = re.compile(r"-?\d+(\.\d+)?")
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]")
# Decorators whose removal either changes nothing at run time or crashes every use.
_STRUCTURAL_DECORATORS = {
    *("final", "override", "no_type_check", "runtime_checkable", "dataclass_transform", "wraps"),
    *("abstractmethod", "staticmethod", "classmethod", "property", "setter", "getter", "deleter"),
    *("cached_property", "dataclass", "contextmanager", "asynccontextmanager"),
}
_STRUCTURAL_BASES = {"Generic", "Protocol", "ABC", "object", "Enum", "TypedDict"}
_REGISTERS = re.compile(r"\w*handler|route|command|group|register|receiver|listens_for")
_ROUTE_OR_FLAG = re.compile(r"/|--?\w")
_LIMIT = re.compile(r"[gl][et]|.*(min|max|limit).*")
# Methods that every class inherits, even with no base.
_HAS_DEFAULT = re.compile(r"__(eq|hash|bool|reduce(_ex)?|[gs]etstate|(deep)?copy)__")
_NOT_OVERRIDES = {"__init__", "__new__", "__repr__", "__str__"}


def _is_named_value(code: ParsedModule, node: ast.AST) -> bool:
    """The 30 of `LIMIT = 30` or `LIMIT = timedelta(days=30)`, as opposed to an option or entry."""
    above = code.parent(node)
    above = code.parent(above) if isinstance(above, ast.keyword) else above
    is_wrapped = isinstance(above, ast.Call) and len(above.args + above.keywords) == 1
    statement = code.parent(above) if is_wrapped else above
    match statement:
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return name.isupper() and isinstance(code.parent(statement), ast.Module)
    return False


def _other_numbers(code: ParsedModule, node: ast.AST, value: float) -> list[float]:
    """Adding one shows an untested boundary. Ten times as much shows a limit with no test."""
    return [value + 1, value * 10] if value >= 10 and _is_named_value(code, node) else [value + 1]


def marked(code: ParsedModule, node: ast.AST) -> Edit:
    """Puts XX at the start of a string, as mutmut does."""
    opening = re.compile(r"\w*('''|\"\"\"|'|\")").match(code.text, code.span(node)[0])
    at = opening.end() if opening else code.span(node)[0]
    return Edit(at, at, "XX")


def _is_data(code: ParsedModule, node: ast.Constant) -> bool:
    """A string that is a value, as opposed to prose, a pattern, or a name that a call is given."""
    above = code.parent(node)
    if isinstance(above, ast.Assign) and name_of(above.targets[0]).endswith("__"):
        return False
    is_value = isinstance(above, ast.Assign | ast.AnnAssign | ast.Dict) or (
        isinstance(above, ast.keyword) and above.arg == "default"
    )
    return is_value and not _PROSE.search(repr(node.value)) and not is_pattern(code, node)


def _sizes_a_type(code: ParsedModule, node: ast.Constant) -> bool:
    """The 16 of `column(String(16))`."""
    call = code.parent(node)
    outer = code.parent(call)
    is_nested = isinstance(call, ast.Call) and isinstance(outer, ast.Call)
    return is_nested and isinstance(node.value, int) and name_of(call).istitle()


def constant(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.Constant) or not is_declared(code, node):
        return
    above, value = code.parent(node), node.value
    if isinstance(above, ast.arguments):
        return  # mutmut changes plain defaults.
    if _sizes_a_type(code, node) or getattr(above, "arg", "") == "primary_key":
        return
    if isinstance(value, bool):
        yield code.replace(node, str(not value))
    elif isinstance(value, int | float):
        yield from (code.replace(node, repr(n)) for n in _other_numbers(code, node, value))
    elif isinstance(value, str) and _NUMERAL.fullmatch(value) and isinstance(above, ast.Call):
        whole, dot, fraction = value.partition(".")
        for number in _other_numbers(code, node, int(whole)):
            yield code.replace(node, code.source(node).replace(value, f"{number}{dot}{fraction}"))
    elif is_text(node) and _is_data(code, node):
        yield marked(code, node)


def _is_set_of_choices(code: ParsedModule, table: ast.AST) -> bool:
    """Whether a function searches, loops over or catches a table, or gives it as an option."""
    match code.parent(table):
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[searched]):
            return searched is table and len(entries(table)) > 1
        case ast.For(iter=looped) | ast.comprehension(iter=looped):
            return looped is table
        case ast.Call() as call:
            return name_of(call) in ("isinstance", "issubclass", "startswith", "endswith")
        case ast.ExceptHandler():
            return True
        case ast.keyword() if not isinstance(table, ast.Dict):
            # A list of names, such as fields to save. mutmut's change of one only crashes.
            return len(entries(table)) > 1 and all(is_text(each) for each, _ in entries(table))
    return False


def _is_row(code: ParsedModule, table: ast.AST) -> bool:
    """A tuple whose length the code relies on."""
    above = code.parent(table)
    is_unpacked = isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple)
    return isinstance(table, ast.Tuple) and (is_unpacked or isinstance(above, (*TABLES, ast.BinOp)))


def element(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, TABLES) or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    if _is_row(code, node) or not (is_declared(code, node) or _is_set_of_choices(code, node)):
        return
    spans = [(code.span(first)[0], code.span(last)[1]) for first, last in entries(node)]
    for index in sampled(code, node):
        if isinstance(node, ast.Tuple) and len(spans) <= 2:
            rest = "".join(f"{code.atom(e)}," for e in node.elts if e is not node.elts[index])
            yield code.replace(node, f"({rest})")
        else:
            yield remove(code, spans, index)


def _is_option(argument: ast.expr, position: int) -> bool:
    """A positional argument such as `ForeignKey(...)` or `re.IGNORECASE`."""
    is_flag = isinstance(argument, ast.Attribute) and argument.attr.isupper()
    return position > 0 and (is_flag or isinstance(argument, ast.Call))


def _dropped_arguments(code: ParsedModule, call: ast.Call) -> Iterator[Edit]:
    given = [*call.args, *call.keywords]
    if len(given) == 1 and isinstance(code.parent(call), ast.keyword):
        return  # Another mutant drops the whole keyword argument.
    are_names = len(call.args) > 1 and all(map(is_text, call.args)) and not _is_entrance(call)
    for position, argument in enumerate(call.args):
        if _is_option(argument, position) or (are_names and _in_decorator(code, call)):
            yield remove_node(code, given, argument)
    for keyword in call.keywords:
        if keyword.arg and not is_descriptive(keyword):
            value = keyword.value
            is_changed = isinstance(value, ast.Constant) and (
                isinstance(value.value, int | float) or _is_data(code, value)
            )
            is_lone_entry = isinstance(value, TABLES) and len(entries(value)) == 1
            # `constant` already changes a constant, and `element` empties a table of one. A limit
            # is dropped anyway, as it needs a test beyond its boundary too.
            if _LIMIT.fullmatch(keyword.arg) or not (is_changed or is_lone_entry):
                yield remove_node(code, given, keyword)


def _in_decorator(code: ParsedModule, node: ast.AST) -> bool:
    return node in getattr(code.parent(node), "decorator_list", [])


def _unread_defaults(function: Function) -> Iterator[ast.expr]:
    """A call as the default of a parameter that nothing reads is there for its effect."""
    given = function.args
    pairs = [
        *zip(reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    calls = [(each.arg, default) for each, default in pairs if isinstance(default, ast.Call)]
    read = {n.id for n in ast.walk(function) if isinstance(n, ast.Name)} if calls else set()
    return (default for name, default in calls if name not in read)


def declaration(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Call) and is_declared(code, node) and not _in_decorator(code, node):
        yield from _dropped_arguments(code, node)
    elif isinstance(node, Function):
        yield from (code.replace(default, "None") for default in _unread_defaults(node))
    elif isinstance(node, ast.ClassDef):
        bases = [base for base in node.bases if name_of(base) not in _STRUCTURAL_BASES]
        for base in bases if len(bases) > 1 else []:
            yield remove_node(code, [*node.bases, *node.keywords], base)


def _is_entrance(decorator: ast.expr) -> bool:
    """A route, handler, command or option. Every test that comes in by it notices its loss."""
    match decorator:
        case ast.Call(args=[ast.Constant(value=str(first)), *_]) if _ROUTE_OR_FLAG.match(first):
            return True
    return bool(_REGISTERS.fullmatch(name_of(decorator)))


def decorator(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.expr) or not _in_decorator(code, node):
        return
    if name_of(node) not in _STRUCTURAL_DECORATORS and not _is_entrance(node):
        start, end = code.span(node)
        first = code.line_of(code.bare.rindex("@", 0, start))
        yield Edit(code.starts[first - 1], code.starts[code.line_of(end)], "")
    if isinstance(node, ast.Call):
        yield from _dropped_arguments(code, node)


def _calls_inherited(method: Function) -> bool:
    calls = (n for n in ast.walk(method) if isinstance(n, ast.Attribute) and n.attr == method.name)
    return any(name_of(call.value) == "super" for call in calls)


def override(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    """Renames a method, so that the inherited one is used."""
    owner = code.parent(node)
    if not isinstance(node, Function) or not isinstance(owner, ast.ClassDef):
        return
    if "Protocol" in map(name_of, owner.bases):
        return
    has_base = any(name_of(base) not in _STRUCTURAL_BASES for base in owner.bases)
    is_special = has_base and node.name.startswith("__") and node.name.endswith("__")
    is_override = is_special or _HAS_DEFAULT.fullmatch(node.name) or _calls_inherited(node)
    if is_override and node.name not in _NOT_OVERRIDES:
        name = re.compile(r"def[\s\\]+").search(code.bare, code.span(node)[0])
        yield from [Edit(name.end(), name.end(), "XX")] if name else []
