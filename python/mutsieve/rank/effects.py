"""What a call does besides giving a result: by its body if we have that, else by its name."""

import ast
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from .callees import callees, is_stub
from .program import Program
from .sinks import output_of
from .syntax import Function, last_name, receiver_of, word_set, words
from .text import is_styling, is_translation
from .variables import is_own_container

ACCUMULATORS = word_set("append appendleft extend add insert update write writelines")

_PURE_FUNCTIONS = word_set("""
    abs all any ascii bin bool bytes callable chr dict divmod enumerate filter float format
    frozenset getattr hasattr hash hex id int isinstance issubclass len list map max min
    oct ord pow range repr reversed round set sorted str sum tuple type zip
""")
_TEXT_METHODS = frozenset(name for name in dir(str) + dir(bytes) if not name.startswith("_"))
_PURE_METHODS = _TEXT_METHODS | word_set("""
    get keys values items copy getvalue isoformat strftime total_seconds group groups sub
""")
_PURE_MODULES = (
    *("math.", "textwrap.", "re.", "os.path.", "difflib.", "reprlib.", "typing.", "gettext."),
    *("json.dumps", "pprint.pformat", "shlex.", "traceback.format_", "itertools.", "inspect."),
    *("time.time", "time.monotonic", "time.perf_counter", "flask.jsonify"),
    *("django.utils.html.", "django.utils.text.", "django.utils.encoding.", "markupsafe."),
    *("django.utils.safestring.", "django.template.loader.render_to_string"),
)
_ACTIONS = ACCUMULATORS | word_set("""
    acquire apply charge clear close commit create delete discard execute flush next pop popitem
    popleft post process put read readline release remove run save send set start store submit
""")
_READS = word_set("""
    as can count current describe dict dump dumps elapsed exists find first format get has is json
    length model name now qsize render repr size str text time to today url
""")
_OUTWARD_MODULES = ("requests.", "httpx.", "urllib.request.", "subprocess.")
_DEEPEST = 3


class Effect(IntEnum):
    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


def is_pure(program: Program, call: ast.Call) -> bool:
    origin = program.origin(call.func)
    if is_translation(call) or is_styling(call):
        return True
    if origin is not None:
        return origin.startswith(_PURE_MODULES)
    return last_name(call) in (
        _PURE_FUNCTIONS if isinstance(call.func, ast.Name) else _PURE_METHODS
    )


def _by_name(program: Program, call: ast.Call) -> Effect:
    name = last_name(call)
    # `get_or_create` has two.
    verbs = [word for before, word in pairwise(["and", *words(name)]) if before in ("and", "or")]
    if is_pure(program, call) or output_of(program, call) or name[:1].isupper():
        return Effect.NONE
    if _ACTIONS.intersection(verbs) or (program.origin(call.func) or "").startswith(
        _OUTWARD_MODULES
    ):
        return Effect.CERTAIN
    return Effect.NONE if _READS.intersection(verbs[:1]) else Effect.POSSIBLE


def _is_own(function: Function, holder: ast.AST | None) -> bool:
    """Whether only this function can see a change to an object."""
    if not isinstance(holder, ast.Name):
        return False
    is_new = function.name == "__init__" and holder.id == "self"
    return is_new or is_own_container(function, holder.id)


def _of_node(program: Program, function: Function, node: ast.AST, depth: int) -> Effect:
    if isinstance(node, ast.Call) and not _is_own(function, receiver_of(node)):
        return effect_of(program, node, depth + 1)
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return Effect.NONE if _is_own(function, node.value) else Effect.CERTAIN
    if isinstance(node, ast.Global | ast.Nonlocal):
        return Effect.CERTAIN
    return Effect.POSSIBLE if isinstance(node, ast.Raise) else Effect.NONE


@lru_cache(maxsize=4096)
def _of_function(program: Program, function: Function, depth: int) -> Effect:
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return max(_of_node(program, function, node, depth) for node in nodes)


def effect_of(program: Program, call: ast.Call, depth: int = 0) -> Effect:
    own = [callee.function for callee in callees(program, call)]
    if not own or depth == _DEEPEST or any(map(is_stub, own)) or output_of(program, call):
        return _by_name(program, call)
    found = max(_of_function(program, function, depth) for function in own)
    # The name decides only what the body leaves open.
    return min(found, _by_name(program, call)) if found == Effect.POSSIBLE else found


def effect_in(program: Program, node: ast.AST) -> Effect:
    """The strongest effect of the calls in an expression or a statement."""
    return max((effect_of(program, call) for call in calls_in(node)), default=Effect.NONE)


def calls_in(node: ast.AST | None) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)] if node else []
