"""What the source of a changed statement suggests about the inputs to try."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from .annotations import parse_definition
from .constants import constants_of

_LONGEST_CONSTANT, _LARGEST_NUMBER = 30, 10**12
_LITERAL_TYPES = (int, float, str, bytes)
_PROSE = re.compile(r"[A-Za-z]{2}[,:.]? [A-Za-z]{2}")


def is_prose(text: str) -> bool:
    return _PROSE.search(text) is not None


def _literals(tree: ast.AST, lines: range) -> list[Any]:
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    return [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and id(node) not in docstrings
        and node.lineno in lines
        and type(node.value) in _LITERAL_TYPES
    ]


class Clues:
    """`lines` are those of the statement, counted from 1 at the top of the function's source."""

    def __init__(
        self, original: str, changed: str, lines: range, module_globals: Mapping[str, Any]
    ) -> None:
        tree = parse_definition(original)
        nodes = [node for node in ast.walk(tree) if getattr(node, "lineno", 0) in lines]
        self.constants = constants_of(tree, module_globals)
        #: The names that the statement mentions.
        self.names = {
            getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "attr", "")
            for node in nodes
        }
        self.spreads_keywords = any(isinstance(n, ast.keyword) and n.arg is None for n in nodes)
        #: The names that the function compares with None, and those whose type it checks.
        self.nullable = set(re.findall(r"(\w+) (?:is|is not|==|!=) None", original))
        self.type_checked = set(re.findall(r"\b(?:isinstance|type)\((\w+)", original))
        self.uses_patterns = re.search(r"\bre\.", original) is not None
        self.takes_bytes = re.search(r"\bbytes\b|\.decode\(|encoding", original) is not None

        before, after = _literals(tree, lines), _literals(parse_definition(changed), lines)
        altered = [v for v in before if v not in after] + [v for v in after if v not in before]
        self.statement_texts = {value for value in before if isinstance(value, str)}
        self.alters_text = len(before) == len(after) and any(isinstance(v, str) for v in altered)
        is_message = any(is_prose(text) or text.endswith(": ") for text in self.statement_texts)
        #: "text" if a message is reworded, "message" if one is removed, and otherwise "code".
        self.change = "code"
        if is_message and (self.alters_text or len(after) < len(before)):
            self.change = "text" if self.alters_text else "message"

        named = [v for name, v in module_globals.items() if name in self.names]
        nearest = [*altered, *before, *(v for v in named if type(v) in _LITERAL_TYPES)]
        # Repeats make a random choice favour the literals that are nearest to the change.
        weighted = [*nearest * 3, *_literals(tree, range(len(original) + 1))]
        self.numbers = [v for v in weighted if type(v) in (int, float) and abs(v) < _LARGEST_NUMBER]
        words = [v.decode("latin-1") if isinstance(v, bytes) else v for v in weighted]
        words = [v for v in words if isinstance(v, str) and v and not is_prose(v)]
        self.texts = [text for text in words if len(text) <= _LONGEST_CONSTANT]
        self.changed_texts = [text for text in self.texts if text in altered and text in before]
        # An input matches a pattern or a set of characters by holding one of its parts.
        self.texts += [part for text in self.texts for part in re.findall(r"\w+|[^\w\\]", text)]
        self.texts += [text[0] for text in altered if isinstance(text, str) and text]
        self.texts += [chr(text[0]) for text in altered if isinstance(text, bytes) and text]
