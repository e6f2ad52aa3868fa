"""Changes the literals in a statement at random."""

import ast
import contextlib
import math
import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ..code import expression, is_standard_value, scalar, with_node
from ..program import Program
from ..values.pools import matching_texts
from ..values.samples import ALPHABET, BOUNDARIES
from ..values.source import to_source

_LONGEST_TEXT, _MOST_ITEMS, _BEYOND_64_BITS = 200, 12, 10**20
_MOST_NUMBERS = 4
_MOST_PATTERNS, _TEXTS_OF_A_PATTERN = 12, 8
#: `str.strip`, `str.splitlines` and `\s` disagree about these.
_ODD_SPACES = "\r\x0b\x0c\x1c\x85\xa0\u2028"
#: `str.isdigit`, `\d` and `int` disagree about these, or they are too large for a field.
_ODD_NUMBERS = ("²", "٣", "00", "31", "9" * 20)
_WORD = re.compile(r"[^\W_]+")
_USUAL_TEXTS = [each for each in BOUNDARIES[str] if 0 < len(each) < _LONGEST_TEXT]
_JSON_VALUES = ("None", "''", "'abc'", "0", "-1", "1.5", "True", "[]", "['a']", "{}")
_DECIMALS = ("0", "-1", "0.001", "0.005", "1", "1000000")


class Vocabulary:
    """The texts and numbers of the code that the calls have reached."""

    def __init__(self, seed: int, can_draw: bool) -> None:
        self.texts: list[str] = []
        self.numbers: list[int] = []
        self._seed, self._can_draw = seed, can_draw
        self._patterns: list[tuple[str, int]] = []

    def learn(self, texts: Iterable[str] = (), numbers: Iterable[Any] = ()) -> None:
        self.texts = list(dict.fromkeys([*self.texts, *texts]))
        self.numbers = list(dict.fromkeys([*self.numbers, *numbers]))

    def learn_pattern(self, pattern: str, flags: int) -> None:
        is_new = (pattern, flags) not in self._patterns
        if self._can_draw and is_new and len(self._patterns) < _MOST_PATTERNS:
            self._patterns.append((pattern, flags))
            self.learn(matching_texts(pattern, flags, _TEXTS_OF_A_PATTERN, self._seed))


def _is_decimal(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "Decimal"


def _changeable(node: ast.AST) -> Iterator[ast.AST]:
    if _is_decimal(node) or scalar(node) not in (node, None, ...):
        yield node
    elif not isinstance(node, ast.Lambda | ast.JoinedStr | ast.Slice) and not is_standard_value(
        node
    ):
        if isinstance(node, ast.Dict) or (isinstance(node, ast.List) and node.elts):
            yield node
        for child in (
            [node.value] if isinstance(node, ast.Subscript) else ast.iter_child_nodes(node)
        ):
            yield from _changeable(child)


class Mutator:
    def __init__(self, rng: random.Random, vocabulary: Vocabulary, is_rough: bool = False) -> None:
        """With `is_rough`, it also makes numbers that no test should have."""
        self._rng, self._vocabulary, self._is_rough = rng, vocabulary, is_rough

    def _piece(self) -> str:
        known = self._vocabulary.texts or _USUAL_TEXTS
        return self._rng.choice(
            self._rng.choice((known, known, _USUAL_TEXTS, ALPHABET + _ODD_SPACES))
        )

    def _with_word_changed(self, text: str, found: re.Match[str], piece: str) -> str:
        """The rest stays, so that a text such as an address still passes the first checks."""
        word, number = found[0], str(int(self._number(1)))
        size = min(abs(int(number)), _LONGEST_TEXT)
        alike = (
            (number, self._rng.choice(_ODD_NUMBERS))
            if word.isdecimal()
            else (word.swapcase(), word.ljust(size, word[-1]))
        )
        other = self._rng.choice((piece, piece + word, word + piece, "", number, *alike, *alike))
        return text[: found.start()] + other + text[found.end() :]

    def _fields(self) -> str:
        """Words between the marks that the code names, as a parser splits them."""
        pick, known = self._rng.choice, self._vocabulary
        marks = [each for each in known.texts if len(each) == 1 and not each.isalnum()] or [" "]
        count = pick([n for n in known.numbers if 1 < n <= _MOST_ITEMS] + [2, 3, 4])
        marks = pick(([pick(marks)], [*marks, " "]))
        words = (pick(("1", "1", "2", "a", "", pick(_ODD_NUMBERS))) for _ in range(int(count)))
        return "".join(f"{pick(marks)}{word}" for word in words)[1:]

    def _text(self, text: str) -> str:
        if self._rng.random() < 0.15:
            return self._fields()
        start, end = sorted(self._rng.randint(0, len(text)) for _ in range(2))
        before, middle, after, piece = text[:start], text[start:end], text[end:], self._piece()
        if (words := list(_WORD.finditer(text))) and self._rng.random() < 0.4:
            return self._with_word_changed(text, self._rng.choice(words), piece)
        options = (
            self._rng.choice((text.upper(), text.lower(), text.title())),
            *(piece, piece + text, text + piece, text + piece, before + piece),
            *(before + piece + middle + after, before + piece + after),
            *(before, middle, before + after, before + 2 * middle + after),
            before + text[start + 1 :],
        )
        return self._rng.choice(options)[:_LONGEST_TEXT]

    def _number(self, number: float) -> float:
        pick = self._rng.choice
        near = pick(self._vocabulary.numbers or [0]) + pick((0, 0, -1, 1))
        if not math.isfinite(number):
            return near
        usual = (near, near, number - 1, number + 1, -number, 2 * number, number // 2, 0, -1)
        return pick((*usual, _BEYOND_64_BITS) if self._is_rough else usual)

    def _scalar(self, value: Any) -> Any:
        if isinstance(value, bool):
            return not value
        if isinstance(value, bytes):
            return self._text(value.decode("latin-1")).encode("latin-1", "replace")
        if isinstance(value, int | float):
            with contextlib.suppress(OverflowError):
                return type(value)(self._number(value))
        return self._text(value) if isinstance(value, str) else value

    def _items(self, items: list[Any]) -> list[Any]:
        at = self._rng.randrange(len(items))
        longer = [*items, items[at]][:_MOST_ITEMS]
        return self._rng.choice((longer, longer, items[:at] + items[at + 1 :], items[::-1]))

    def _changed(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Call) and _is_decimal(node):
            return ast.Call(node.func, [ast.Constant(self._rng.choice(_DECIMALS))], [])
        if isinstance(node, ast.List):
            return ast.List(self._items(node.elts), node.ctx)
        if isinstance(node, ast.Dict):
            pairs = list(zip(node.keys, node.values, strict=True))
            if pairs and type(scalar(pairs[0][0] or node)) is str and self._rng.random() < 0.5:
                pairs.append((ast.Constant(self._piece()), self._rng.choice(node.values)))
            elif pairs:
                del pairs[self._rng.randrange(len(pairs))]
            return ast.Dict([key for key, _ in pairs], [value for _, value in pairs])
        return expression(to_source(self._scalar(scalar(node))))

    def mutated(self, source: str) -> str:
        """Each literal keeps its type. The same statement if it has none."""
        tree: ast.AST = ast.parse(source)
        for _ in range(self._rng.choice((1, 1, 2, 3))):
            if nodes := list(_changeable(tree)):
                node = self._rng.choice(nodes)
                tree = with_node(tree, node, self._changed(node))
        return ast.unparse(tree)

    def changed(self, program: Program) -> Program:
        """With other literals in one step, most often the last."""
        last = len(program.steps) - 1
        at = last if self._rng.random() < 0.7 else self._rng.randint(0, last)
        return program.with_code(at, self.mutated(program.steps[at].code), "")

    def with_odd_numbers(self, program: Program) -> Iterator[Program]:
        """With each of those in the place of each number inside the last step's texts."""
        code = program.steps[-1].code
        for index, node in enumerate(ast.walk(ast.parse(code))):
            text = (
                node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
            )
            for found in islice(re.finditer(r"[0-9]+", text), _MOST_NUMBERS):
                for odd in _ODD_NUMBERS:
                    tree, other = (
                        ast.parse(code),
                        ast.Constant(text[: found.start()] + odd + text[found.end() :]),
                    )
                    yield program.with_code(
                        -1, ast.unparse(with_node(tree, [*ast.walk(tree)][index], other)), ""
                    )

    def mistyped(self, source: str) -> str:
        """With a value of any JSON type under one key. The same statement if it has no key."""
        tree = ast.parse(source)
        values = [v for node in ast.walk(tree) if isinstance(node, ast.Dict) for v in node.values]
        if not values:
            return source
        other = expression(self._rng.choice(_JSON_VALUES))
        return ast.unparse(with_node(tree, self._rng.choice(values), other))
