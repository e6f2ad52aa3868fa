"""Chooses values for a program, each with a cost: the lower, the likelier and the more ordinary."""

import ast
import itertools
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ...channel import Message
from ..code import expression, scalar, snake
from ..focus import Focus
from ..host.runner import Trace
from ..program import Program
from ..seeds.suite import Suite, words_in

Choice = tuple[float, str]
Edit = tuple[float, Program]
_BY_TYPE = {
    "bool": ["True", "False"],
    "int": ["1", "2", "-1"],
    "float": ["2.5"],
    "str": ["'example'"],
}
_DECIMAL = re.compile(r"((?:\w+\.)?Decimal)\('?(-?[\d.]+)'?\)")
_NAMES_A_TEXT = re.compile(r"(^|_)(message|msg|name|title|label|text|prefix|suffix|reason)$")
_NAMES_A_PATH = re.compile(r"(^|_)(path|file|filename|dir|directory|folder)$")
_LONGEST_REPEAT = 5000
ANY_FUNCTION = "lambda *_: True"


def literal(source: str) -> Any:
    """The number, text or truth value that some source spells, or None."""
    if match := _DECIMAL.fullmatch(source):
        return Decimal(match[2])
    value = scalar(expression(source))
    return None if isinstance(value, ast.AST) else value


def _is_number(value: object) -> bool:
    return type(value) in (int, float, Decimal)


def _like(source: str, number: Any) -> str | None:
    """A number, written as the same type as `source`."""
    old = literal(source)
    if abs(number) > 10**9 or number != number or round(number, 4) != number:
        return None
    if match := _DECIMAL.fullmatch(source):
        places = max(-int(old.as_tuple().exponent), len(f"{float(number):g}".partition(".")[2]))
        return f"{match[1]}('{number:.{places}f}')"
    if isinstance(old, str):
        return repr(f"{float(number):g}")
    return (
        repr(float(number))
        if type(old) is float
        else repr(int(number))
        if number == int(number)
        else None
    )


class Values:
    """The values at hand for one program, which has run as `trace`."""

    def __init__(self, program: Program, trace: Trace, focus: Focus, suite: Suite) -> None:
        self.program, self.trace, self.focus, self.suite = program, trace, focus, suite
        self.origin = suite.origins[program.test]
        self.inventory = trace.inventory
        self.compared = focus.compared(trace)
        own = program.steps[-1].binds - {n for step in program.steps[:-1] for n in step.binds}
        #: The objects that exist before the last step.
        self.objects: dict[str, Message] = {
            name: each
            for name, each in self.inventory["objects"].items()
            if name not in own and name != program.result
        }

    def relevance(self, name: str) -> float:
        """What a change to something of this name costs."""
        return 0 if name in self.focus.near else 1 if name in self.focus.names else 2.5

    def instead_of(self, source: str, slot: str) -> Iterator[Choice]:
        value = literal(source)
        base = self.relevance(slot) if slot else 1.5
        for left, right, cost in self.compared:
            for one, other in ((left, right), (right, left)):
                if one == source != other and not _is_number(value):
                    yield cost + 0.5, other
                # The code may have cut what it compares out of a longer text.
                part, wanted = literal(one), literal(other)
                is_part = (
                    all(isinstance(each, str) for each in (value, part, wanted)) and part != value
                )
                if is_part and part and part in value:
                    yield cost + 0.8, repr(value.replace(part, wanted, 1))
        if (
            re.search(rf"\b{re.escape(slot)} is (not )?None", self.focus.text)
            and slot
            and source != "None"
        ):
            yield base + 1, "None"
        if slot in self.focus.called:
            yield 1.5, ANY_FUNCTION
        if source in self.inventory["choices"]:
            yield from ((base + 1, each) for each in self.inventory["choices"][source])
        elif isinstance(value, bool):
            yield base + 0.5, repr(not value)
        elif _is_number(value) or (
            isinstance(value, str) and re.fullmatch(r"\d{1,9}(\.\d+)?", value)
        ):
            numbers = self._numbers(Decimal(str(value)), type(value) is int, base)
            yield from ((cost, text) for cost, n in numbers if (text := _like(source, n)))
        elif isinstance(value, str):
            yield from self._texts(value, slot, base)
        elif source == "None":
            yield from self.for_slot({"name": slot})
        if slot and value is not None:
            same = [each.source for each in self.suite.literals if each.slot == slot]
            yield from ((base + 1.5 + n / 2, each) for n, each in enumerate(same[:4]))

    def _numbers(
        self, old: Decimal, is_whole: bool, base: float
    ) -> Iterator[tuple[float, Decimal]]:
        if not old.is_finite():
            return
        for left, right, cost in self.compared:
            sides = literal(left), literal(right)
            if not all(_is_number(each) and abs(each) < 10**9 for each in sides):
                continue
            for one, other in ((Decimal(str(a)), Decimal(str(b))) for a, b in (sides, sides[::-1])):
                if one == old:
                    yield from ((cost + abs(step) * 0.6, other + step) for step in (0, 1, -1))
                else:
                    yield cost + base + 1.5, old + other - one
                    if one:
                        yield cost + base + 1.2, old * other / one
        for rank, named in enumerate(self.focus.numbers):
            for step in (0, 1, -1):
                yield base + 1.5 + rank * 0.4 + abs(step), Decimal(str(named)) + step
        for rank, number in enumerate((old + 1, Decimal(0), old * 2, old - 1, old * 10, -old)):
            yield base + 1.5 + rank * 0.5, number
        for rank, part in enumerate(() if is_whole else ("0.25", "0.5", "0.125", "0.005")):
            yield base + 1.5 + rank * 0.4, old + Decimal(part)

    def _texts(self, old: str, slot: str, base: float) -> Iterator[Choice]:
        if old.startswith("/") and not slot:  # A route, whose only variable part is a number.
            named = (n for n in self.focus.numbers if type(n) is int and n >= 0)
            for rank, number in enumerate(itertools.islice(named, 4)):
                yield 1.5 + rank * 0.6, repr(re.sub(r"(?<=/)\d+", str(number), old))
            yield 3.5, repr(re.sub(r"(?<=/)\d+", "999", old))
            yield 4, repr(re.sub(r"(?<=/)\d+", lambda match: str(int(match[0]) + 1), old))
            return
        for left, right, cost in self.compared:
            for one, other in ((literal(left), literal(right)), (literal(right), literal(left))):
                if type(one) is type(other) is int and one == len(old) and other < _LONGEST_REPEAT:
                    for size in (other, other + 1, other - 1):
                        yield cost + 1, repr("a" * size) if size < 12 else f"'a' * {size}"
        yield from ((base + 1.5 + n * 0.3, repr(text)) for n, text in enumerate(self.focus.texts))
        yield base + 1.5, "''"
        yield base + 2, repr("other" + old[old.index("@") :] if "@" in old else "unknown")
        if {"bytes", "decode"} & self.focus.names:
            yield base + 1.5, repr(old.encode())
        cased = bool({"lower", "upper", "casefold", "title"} & self.focus.near)
        yield base + 4 - 3 * cased, repr(old.lower() if old.isupper() else old.upper())
        yield base + 4 - 3 * any("strip" in name for name in self.focus.near), repr(f" {old} ")
        for size in (n for n in self.focus.numbers if type(n) is int and 9 < n < _LONGEST_REPEAT):
            yield from ((base + 3.5, f"'a' * {each}") for each in (size, size + 1))

    def _in_scope(self, name: str, kind: str) -> Iterator[Choice]:
        for source, each in self.objects.items():
            noun, kinds = source.removeprefix("self."), each["kinds"]
            nouns = {noun, snake(kinds[0])}
            if name in nouns or any(re.search(rf"\b{one}\b", kind) for one in kinds):
                yield (0 if name == noun else 0.3), source
            for attribute, held in each["attributes"].items():
                if held["type"] == "NoneType":
                    continue
                if name in {f"{one}_{attribute}" for one in nouns} or (name, attribute) == (
                    "pk",
                    "id",
                ):
                    yield 0.2, f"{source}.{attribute}"
                elif name == attribute:
                    yield 0.5, f"{source}.{attribute}"
        fixtures = self.origin.fixtures if not self.origin.is_unittest else set()
        if name in {*self.inventory["data"], *fixtures} - {"request", self.program.result}:
            yield 0.4, name
        elif name.endswith("_id") and name[:-3] in fixtures:
            yield 0.6, f"{name[:-3]}.id"

    def for_slot(self, parameter: Message) -> list[Choice]:
        """Values for a parameter or a key that the program does not give yet, the best first."""
        name, kind = parameter["name"], parameter.get("type", "")
        default = parameter.get("default") or "None"
        found = [*self._in_scope(name, kind), *((0.8, c) for c in parameter.get("choices", ()))]
        kind = kind or "bool" * name.startswith(("is_", "has_"))
        kind = kind or "str" * bool(_NAMES_A_TEXT.search(name))
        words = words_in(name)
        exact = [each.source for each in self.suite.literals if each.slot == name]
        related = [each.source for each in self.suite.literals if words & each.words]
        found += [(0.7 + n * 0.4, each) for n, each in enumerate(exact[:4])]
        found += [(1 + n * 0.4, each) for n, each in enumerate(related[:4])]
        if literal(default) is not None:
            found += [(0.5 + cost / 2, each) for cost, each in self.instead_of(default, name)]
        for word, samples in _BY_TYPE.items():
            if re.search(rf"\b{word}\b", kind):
                found += [(1.2 + n * 0.3, each) for n, each in enumerate(samples)]
        if "Decimal" in kind and self.origin.file.can_import(
            "Decimal", "from decimal import Decimal"
        ):
            found.append((1.2, "Decimal('10.00')"))
        found += [(1.4 + n * 0.3, each) for n, each in enumerate(parameter.get("samples", ()))]
        if (
            _NAMES_A_PATH.search(name)
            and "tmp_path" in self.origin.fixtures
            and not self.origin.is_unittest
        ):
            found.append((0.6, "tmp_path / 'data'"))
        if (
            name == "flags"
            and "re" in self.focus.names
            and self.origin.file.can_import("re", "import re")
        ):
            found.append((0.8, "re.IGNORECASE"))
        if name in self.focus.called:
            found.append((1.2, ANY_FUNCTION))
        if "None" in kind or f"{name} is None" in self.focus.text:
            found.append((2.2, "None"))
        if not kind and default == "None":
            found += [
                (1.6, "1"),
                (1.9, "0"),
                *((2 + n * 0.3, repr(t)) for n, t in enumerate(self.focus.texts[:4])),
            ]
            found += [(2.4, "'example'"), (2.8, "True")]
        best: dict[str, float] = {}
        for cost, source in sorted(found):
            best.setdefault(source, cost)
        return [
            (cost, source) for source, cost in best.items() if source != parameter.get("default")
        ][:8]
