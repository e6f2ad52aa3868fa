"""Small changes to the literals in a script, guided by the constants near the mutant."""

import ast
import contextlib
import random
import re
import string
import textwrap
from typing import Any

from _mutsieve.channel import Message
from _mutsieve.witness.difference import is_prose

_LONGEST_CONSTANT, _LARGEST_NUMBER = 30, 10**12
_READS_DATE = re.compile(r"\.(now|utcnow|today)\(")
_WORD = re.compile(r"[^\W_]+")
_PIECES = ("a", "A", " ", "_", "-", ".", "1", "é", "/", ",", "\n")


def _tree(source: str) -> ast.AST:
    with contextlib.suppress(SyntaxError):
        return ast.parse(textwrap.dedent(source))
    return ast.parse(f"if 1:\n{source}")


def _constants(tree: ast.AST, first: int = 0, last: int = 1 << 30) -> list[Any]:
    documentation = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    return [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and id(node) not in documentation
        and first <= node.lineno <= last
        and type(node.value) in (int, float, str, bytes)
    ]


def is_negative_number(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.UnaryOp)
        and isinstance(node.op, ast.USub)
        and isinstance(node.operand, ast.Constant)
    )


class Clues:
    """What the source of a mutant suggests."""

    def __init__(self, mutant: Message, module_constants: dict[str, Any]) -> None:
        function = mutant["function"]
        first, last = (line - function["lines"][0] + 1 for line in mutant["statement"])
        trees = _tree(function["original"]), _tree(function["mutated"])
        before, after = (_constants(tree, first, last) for tree in trees)
        changed = [v for v in before if v not in after] + [v for v in after if v not in before]
        #: The names that the changed statement mentions.
        self.names = {
            getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "attr", "")
            for node in ast.walk(trees[0])
            if first <= getattr(node, "lineno", 0) <= last
        }
        #: The names that the function compares with None, and those whose type it asks for.
        self.nullable = set(re.findall(r"(\w+) (?:is|is not|==|!=) None", function["original"]))
        self.type_checked = set(re.findall(r"\b(?:isinstance|type)\((\w+)", function["original"]))
        self.uses_patterns = re.search(r"\bre\.", function["original"]) is not None
        self.spreads_keywords = any(
            isinstance(node, ast.keyword) and node.arg is None and first <= node.lineno <= last
            for node in ast.walk(trees[0])
        )
        self.takes_bytes = (
            re.search(r"\bbytes\b|\.decode\(|encoding", function["original"]) is not None
        )
        lines = enumerate(function["original"].split("\n"), function["lines"][0])
        self.lines_reading_date = {number for number, line in lines if _READS_DATE.search(line)}
        texts = [value for value in before if isinstance(value, str)]
        self.statement_texts = set(texts)
        is_text = len(before) == len(after) and any(isinstance(value, str) for value in changed)
        self.alters_text = is_text
        is_message = any(is_prose(text) or text.endswith(": ") for text in texts)
        is_erased = is_message and len(after) < len(before)
        self.change = "text" if is_text and is_message else "message" if is_erased else "code"
        named = [value for name, value in module_constants.items() if name in self.names]
        nearest = [*changed, *before, *named]
        constants = [*nearest * 3, *_constants(trees[0])]
        self.numbers = [
            v for v in constants if type(v) in (int, float) and abs(v) < _LARGEST_NUMBER
        ]
        words = [v.decode("latin-1") if isinstance(v, bytes) else v for v in constants]
        words = [v for v in words if isinstance(v, str) and v and not is_prose(v)]
        self.texts = [text for text in words if len(text) <= _LONGEST_CONSTANT]
        self.changed_texts = [text for text in self.texts if text in changed and text in before]
        # A pattern or a set of characters is matched by its parts.
        self.texts += [part for text in self.texts for part in re.findall(r"\w+|[^\w\\]", text)]
        self.texts += [text[0] for text in changed if isinstance(text, str) and text]
        self.texts += [chr(text[0]) for text in changed if isinstance(text, bytes) and text]


class Nudger:
    def __init__(self, chance: random.Random, clues: Clues) -> None:
        self._chance = chance
        self._clues = clues

    def number(self, value: float, others: list[float]) -> float:
        pick = self._chance.choice
        near = pick([*self._clues.numbers, *others] or [value])
        codes = [ord(text) for text in self._clues.texts if len(text) == 1] or [2]
        options = [value + 1, value - 1, near, near, near + 1, near - 1, 0, 1, 2, -1, -value]
        options += [
            value * 2,
            value * 10,
            value + near,
            pick(codes),
            pick(codes),
            self._chance.randint(2, 300),
            # An index into a table, and an order of magnitude.
            *(self._chance.randint(3, 12) for _ in range(2)),
            10 ** int(near if 0 <= near <= 40 else self._chance.randint(1, 12)),
        ]
        if isinstance(value, float):
            return round(float(pick([*options, value + 0.5, value / 2, near + 0.01])), 6)
        return int(pick(options))

    def text(self, value: str) -> str:
        pick = self._chance.choice
        is_from_source = self._clues.texts and self._chance.random() < 0.6
        known = pick((self._clues.changed_texts, self._clues.texts)) or self._clues.texts
        piece: str = pick(known if is_from_source else _PIECES)
        at = self._chance.randint(0, len(value))
        head, tail = value[:at], value[at:]
        near = int(pick(self._clues.numbers or [2])) + pick((-1, 0, 1))
        size = min(near, 300)
        if _WORD.search(value) and self._chance.random() < 0.4:
            return self._with_word_changed(value, piece, near, size)
        return pick(
            [
                *(piece, piece, value + piece, value + piece, piece + value, head + piece + tail),
                *(head + piece * 2 + tail, head + tail[1:], head, tail, head + tail[:1] + tail),
                *(value.upper(), value.lower(), value.title(), "", "a" * size, str(size)),
                head + "é" + tail,
            ]
        )

    def _with_word_changed(self, value: str, piece: str, near: int, size: int) -> str:
        """Keeps the form of a text, such as an address, so that it gets past the first checks."""
        pick = self._chance.choice
        words = list(_WORD.finditer(value))
        found = pick((words[0], pick(words), pick(words)))
        word = found[0]
        at = self._chance.randrange(len(word))
        swapped = [word[:at] + each + word[at + 1 :] for each in (piece[0], pick(string.digits))]
        # So that the word, or the whole text, is as long as a limit.
        stretched = [word + word[-1] * (size - len(each)) for each in (word, value)]
        numbers = [str(near), str(self.number(int(word[:9]), []))] if word.isdecimal() else []
        other: str = pick([piece, piece, piece + word, *swapped, *stretched, *numbers * 3])
        return value[: found.start()] + other + value[found.end() :]

    def nudged(self, node: ast.expr, others: list[float]) -> ast.expr:
        """A literal near this one. Only a text changes its type, to bytes."""
        if is_negative_number(node):
            return self.nudged(ast.Constant(ast.literal_eval(node)), others)
        if isinstance(node, ast.Constant):
            value = node.value
            if isinstance(value, bool):
                return ast.Constant(not value)
            if isinstance(value, (int, float)):
                return ast.parse(repr(self.number(value, others)), mode="eval").body
            if isinstance(value, bytes):
                return ast.Constant(self.text(value.decode("latin-1")).encode("latin-1", "replace"))
            if isinstance(value, str):
                if self._clues.takes_bytes and self._chance.random() < 0.3:
                    return ast.Constant(
                        f"{value}é".encode(self._chance.choice(("utf-8", "latin-1")), "replace")
                    )
                return ast.Constant(self.text(value))
        elif isinstance(node, ast.Dict):
            self._change_dict(node, others)
        elif isinstance(node, (ast.List, ast.Tuple)):
            self._change_items(node.elts, others)
        return node

    def _change_dict(self, node: ast.Dict, others: list[float]) -> None:
        if node.keys and self._chance.random() < 0.5:
            index = self._chance.randrange(len(node.keys))
            del node.keys[index], node.values[index]
            return
        like = self._chance.choice(node.values or [ast.Constant(1)])
        node.keys.append(ast.Constant(self._chance.choice(self._clues.texts or ["a"])))
        node.values.append(self.nudged(like, others) if isinstance(like, ast.Constant) else like)

    def _change_items(self, items: list[ast.expr], others: list[float]) -> None:
        pick = self._chance.choice
        like = pick(items) if items else ast.Constant(pick((1, "a")))
        options = [text for text in self._clues.texts if re.fullmatch(r"--?\w[\w-]*", text)]
        way = pick(("drop", "repeat", "add", "add", "reverse", *["option"] * 3 * bool(options)))
        if way == "drop" and items:
            start = self._chance.randrange(len(items))
            del items[start : start + pick((1, 1, 2))]
        elif way == "reverse":
            items.reverse()
        elif way == "option":
            added = [pick(options), *pick(([], [], ["2"], [pick(self._clues.texts)]))]
            at = pick((0, len(items), len(items)))
            items[at:at] = map(ast.Constant, added)
        else:
            is_new = way == "add" and isinstance(like, ast.Constant)
            items.append(self.nudged(like, others) if is_new else like)
