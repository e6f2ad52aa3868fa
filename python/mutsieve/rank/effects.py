"""What a call does besides giving a result, as far as its name tells."""

import ast

from .program import Program
from .syntax import last_name, word_set, words

ACCUMULATORS = word_set("append appendleft extend add insert update write writelines")

_PURE_FUNCTIONS = word_set("""
    _ abs all any ascii bin bool bytes callable chr dict divmod enumerate filter float format
    frozenset getattr gettext hasattr hash hex id int isinstance issubclass len list map max min
    ngettext oct ord pow range repr reversed round set sorted str sum tuple type zip
""")
_TEXT_METHODS = frozenset(name for name in dir(str) + dir(bytes) if not name.startswith("_"))
_PURE_METHODS = _TEXT_METHODS | word_set("""
    get keys values items copy getvalue isoformat strftime total_seconds group groups sub
""")
_PURE_MODULES = (
    *("math.", "textwrap.", "re.", "os.path.", "difflib.", "reprlib.", "typing.", "gettext."),
    *("json.dumps", "pprint.pformat", "shlex.", "traceback.format_", "itertools.", "inspect."),
    *("time.time", "time.monotonic", "time.perf_counter", "click.style"),
)
_ACTIONS = ACCUMULATORS | word_set("""
    acquire apply charge clear close commit create delete discard execute flush next pop popitem
    popleft post process put read readline release remove run save send set start store submit
""")


def is_pure(program: Program, call: ast.Call) -> bool:
    origin = program.origin(call.func)
    if origin is not None:
        return origin.startswith(_PURE_MODULES) or last_name(call) == "_"
    return last_name(call) in (
        _PURE_FUNCTIONS if isinstance(call.func, ast.Name) else _PURE_METHODS
    )


def is_action(program: Program, call: ast.Call) -> bool:
    return not is_pure(program, call) and bool(_ACTIONS.intersection(words(last_name(call))[:1]))


def calls_in(node: ast.AST | None) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)] if node else []
