"""What a call does besides giving a result, as far as its name tells."""

import ast
from enum import IntEnum
from itertools import pairwise

from ..syntax.nodes import name_of
from .program import Codebase
from .sinks import output_of
from .syntax import word_set, words
from .text import is_text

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
    *("time.time", "time.monotonic", "time.perf_counter", "flask.jsonify", "click.style"),
    *("django.utils.html.", "django.utils.text.", "django.utils.encoding.", "markupsafe."),
)
_ACTIONS = word_set("""
    acquire add append apply charge clear close commit create delete discard execute extend flush
    insert next pop popitem popleft post process put read readline release remove run save send set
    start store submit update write
""")
_READS = word_set("""
    as can count current describe dict dump dumps elapsed exists find first format get has is json
    length model name now qsize render repr size str text time to today url
""")
_OUTWARD_MODULES = ("requests.", "httpx.", "urllib.request.", "subprocess.")


class Effect(IntEnum):
    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


def is_pure(program: Codebase, call: ast.Call) -> bool:
    if is_text(call):
        return True
    if origin := program.origin(call.func):
        return origin.startswith(_PURE_MODULES)
    names = _PURE_FUNCTIONS if isinstance(call.func, ast.Name) else _PURE_METHODS
    return name_of(call) in names


def effect_of(program: Codebase, call: ast.Call) -> Effect:
    name, origin = name_of(call), program.origin(call.func) or ""
    if is_pure(program, call) or output_of(program, call) or name[:1].isupper():
        return Effect.NONE
    # `get_or_create` has two verbs.
    verbs = [word for before, word in pairwise(["and", *words(name)]) if before in ("and", "or")]
    if _ACTIONS.intersection(verbs) or origin.startswith(_OUTWARD_MODULES):
        return Effect.CERTAIN
    return Effect.NONE if _READS.intersection(verbs[:1]) else Effect.POSSIBLE


def effect_in(program: Codebase, node: ast.AST) -> Effect:
    """The strongest effect of the calls in an expression or a statement."""
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return max((effect_of(program, call) for call in calls), default=Effect.NONE)
