"""Small changes to the literals in a script, guided by the constants near the mutant."""

import ast
import random
import re
import string

from ..calls.clues import Clues
from ..calls.literals import scalar
from ..calls.script import Script, Step, expression

_WORD = re.compile(r"[^\W_]+")
_PIECES = ("a", "A", " ", "_", "-", ".", "1", "é", "/", ",", "\n")


def with_floats_rounded(script: Script, places: int) -> Script:
    """Only floats of many digits change. One such as `1e-09` was typed, and stays."""
    steps = []
    for step in script:
        tree = ast.parse(step.source)
        for node in ast.walk(tree):
            value = getattr(node, "value", None)
            if (
                isinstance(node, ast.Constant)
                and type(value) is float
                and float(f"{value:.12g}") != value
            ):
                node.value = round(value, places)
        steps.append(Step(step.name, ast.unparse(tree)))
    return tuple(steps)


class LiteralEditor:
    def __init__(self, rng: random.Random, clues: Clues) -> None:
        self._rng = rng
        self._clues = clues

    def number(self, value: float, others: list[float]) -> float:
        pick = self._rng.choice
        near = pick([*self._clues.numbers, *others] or [value])
        codes = [ord(text) for text in self._clues.texts if len(text) == 1] or [2]
        options = [value + 1, value - 1, near, near, near + 1, near - 1, 0, 1, 2, -1, -value]
        options += [
            value * 2,
            value * 10,
            value + near,
            pick(codes),
            pick(codes),
            self._rng.randint(2, 300),
            # A small index into a table, and a power of ten.
            *(self._rng.randint(3, 12) for _ in range(2)),
            10 ** int(near if 0 <= near <= 40 else self._rng.randint(1, 12)),
        ]
        if isinstance(value, float):
            return round(float(pick([*options, value + 0.5, value / 2, near + 0.01])), 6)
        return int(pick(options))

    def text(self, value: str) -> str:
        pick = self._rng.choice
        is_from_source = self._clues.texts and self._rng.random() < 0.6
        known = pick((self._clues.changed_texts, self._clues.texts)) or self._clues.texts
        piece: str = pick(known if is_from_source else _PIECES)
        at = self._rng.randint(0, len(value))
        head, tail = value[:at], value[at:]
        near = int(pick(self._clues.numbers or [2])) + pick((-1, 0, 1))
        size = min(near, 300)
        if _WORD.search(value) and self._rng.random() < 0.4:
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
        """Changes one word only, so that a string such as an address still passes validation."""
        pick = self._rng.choice
        words = list(_WORD.finditer(value))
        found = pick((words[0], pick(words), pick(words)))
        word = found[0]
        at = self._rng.randrange(len(word))
        swapped = [word[:at] + each + word[at + 1 :] for each in (piece[0], pick(string.digits))]
        # Pad the word, or the whole string, to a length that the code may check for.
        stretched = [word + word[-1] * (size - len(each)) for each in (word, value)]
        numbers = [str(near), str(self.number(int(word[:9]), []))] if word.isdecimal() else []
        other: str = pick([piece, piece, piece + word, *swapped, *stretched, *numbers * 3])
        return value[: found.start()] + other + value[found.end() :]

    def edited(self, node: ast.expr, others: list[float]) -> ast.expr:
        """A literal near this one, of its type. Only a string may become bytes."""
        if (value := scalar(node)) is not node:
            if isinstance(value, bool):
                return ast.Constant(not value)
            if isinstance(value, (int, float)):
                return expression(repr(self.number(value, others)))
            if isinstance(value, bytes):
                return ast.Constant(self.text(value.decode("latin-1")).encode("latin-1", "replace"))
            if isinstance(value, str):
                if self._clues.takes_bytes and self._rng.random() < 0.3:
                    return ast.Constant(
                        f"{value}é".encode(self._rng.choice(("utf-8", "latin-1")), "replace")
                    )
                return ast.Constant(self.text(value))
        elif isinstance(node, ast.Dict):
            self._change_dict(node, others)
        elif isinstance(node, (ast.List, ast.Tuple)):
            self._change_items(node.elts, others)
        return node

    def _change_dict(self, node: ast.Dict, others: list[float]) -> None:
        if node.keys and self._rng.random() < 0.5:
            index = self._rng.randrange(len(node.keys))
            del node.keys[index], node.values[index]
            return
        like = self._rng.choice(node.values or [ast.Constant(1)])
        node.keys.append(ast.Constant(self._rng.choice(self._clues.texts or ["a"])))
        node.values.append(self.edited(like, others) if isinstance(like, ast.Constant) else like)

    def _change_items(self, items: list[ast.expr], others: list[float]) -> None:
        pick = self._rng.choice
        like = pick(items) if items else ast.Constant(pick((1, "a")))
        options = [text for text in self._clues.texts if re.fullmatch(r"--?\w[\w-]*", text)]
        way = pick(("drop", "repeat", "add", "add", "reverse", *["option"] * 3 * bool(options)))
        if way == "drop" and items:
            start = self._rng.randrange(len(items))
            del items[start : start + pick((1, 1, 2))]
        elif way == "reverse":
            items.reverse()
        elif way == "option":
            added = [pick(options), *pick(([], [], ["2"], [pick(self._clues.texts)]))]
            at = pick((0, len(items), len(items)))
            items[at:at] = map(ast.Constant, added)
        else:
            is_new = way == "add" and isinstance(like, ast.Constant)
            items.append(self.edited(like, others) if is_new else like)
