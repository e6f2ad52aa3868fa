"""Which expressions build strings, and which of those are written for people."""

import ast
import re

from ..syntax.nodes import name_of
from .syntax import ancestors, function_of, label_of, literal, receiver_of, word_set
from .variables import possible_values

_PLAIN_WORD = re.compile(r"""["'(`]?[^\W\d_]{2,}["')`.,:;!?]*""")
_SHORT_SENTENCE = re.compile(r"[A-Z][a-z]+[.!?]+")
_SQL = re.compile(
    r"\s*(select\s.*\bfrom\b|(insert|replace)\s.*\binto\b|update\s.*\bset\b|delete\s+from\b"
    r"|(create|drop|alter)\s+(unique\s+)?(table|index|view)\b|select\s+(\d|\w+\()|pragma\s"
    r"|(begin|commit|rollback)\s*;?$)",
    re.IGNORECASE | re.DOTALL,
)
_TRANSLATORS = word_set("""
    _ _l __ gettext ngettext pgettext npgettext ugettext gettext_noop lazy_gettext lazy_ngettext
    lazy_pgettext gettext_lazy ngettext_lazy pgettext_lazy npgettext_lazy ugettext_lazy
""")
_LABELS = word_set("subject label verbose_name")
_BUILDERS = word_set("str repr format join dedent format_html format_lazy mark_safe Markup")


def is_translation(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and name_of(node) in _TRANSLATORS


def is_text(node: ast.AST) -> bool:
    """Whether an expression plainly builds a string."""
    if isinstance(node, ast.BinOp):
        return is_text(node.left) or (isinstance(node.op, ast.Add) and is_text(node.right))
    if isinstance(node, ast.IfExp):
        return is_text(node.body) or is_text(node.orelse)
    if isinstance(node, ast.BoolOp):
        return any(map(is_text, node.values))
    if isinstance(node, ast.Call):
        return name_of(node) in _BUILDERS or is_translation(node)
    return isinstance(node, ast.JoinedStr) or isinstance(literal(node), str)


def whole_text(node: ast.AST) -> ast.AST:
    """The outermost expression that builds the string that `node` is part of."""
    found = node
    for above in ancestors(node):
        if isinstance(above, ast.stmt | ast.Compare) or node is getattr(above, "test", None):
            break
        found, node = above if is_text(above) else found, above
    return found


def plain_words(node: ast.AST) -> int:
    """How many ordinary words the longest string in an expression has."""
    if isinstance(node, ast.Constant):
        parts = node.value.split() if isinstance(node.value, str) else []
        return sum(1 for part in parts if _PLAIN_WORD.fullmatch(part))
    counts = [plain_words(child) for child in ast.iter_child_nodes(node)]
    return sum(counts) if isinstance(node, ast.JoinedStr) else max(counts, default=0)


def _opening(node: ast.AST) -> str:
    """The literal text with which a string starts."""
    if isinstance(node, ast.JoinedStr) and node.values:
        return _opening(node.values[0])
    if isinstance(node, ast.BinOp):
        return _opening(node.left)
    if isinstance(node, ast.Call) and name_of(node) == "format" and (text := receiver_of(node)):
        return _opening(text)
    return value if isinstance(value := literal(node), str) else ""


def is_sql(node: ast.AST) -> bool:
    """A sentence can start with "Select", but SQL keeps its keywords in one case."""
    opening = _opening(node).lstrip()
    return _SQL.match(opening) is not None and not opening.split()[0].istitle()


def is_prose(node: ast.AST) -> bool:
    if not is_text(node) or is_sql(node):
        return False
    return (
        plain_words(node) >= 2
        or any(map(is_translation, ast.walk(node)))
        or _SHORT_SENTENCE.fullmatch(_opening(node)) is not None
    )


def holds_prose(node: ast.AST) -> bool:
    return any(map(is_prose, possible_values(node)))


def is_for_people(text: ast.AST) -> bool:
    """Prose, or a shorter text in a place that people read."""
    is_label = label_of(text) in _LABELS and _opening(text).istitle()
    return is_prose(text) or is_label or getattr(function_of(text), "name", "") == "__str__"
