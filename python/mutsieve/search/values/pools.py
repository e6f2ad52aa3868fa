"""Values of a shape: boundary values, the code's own constants, and what Hypothesis draws.

An instance comes as a `Construction` and a function as a `Snippet`, so no code of the project runs.
"""

import datetime
import decimal
import os
import re
import string
import tempfile
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from .constants import Constants
from .samples import ALPHABET, BOUNDARIES, BY_NAME
from .shapes import Shape
from .source import Construction

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_COMMONEST = 4
_MOST_ITEMS = 6
_MOST_VARIED = 12


def _assemble(shape: Shape, values: Sequence[Any]) -> Any:
    if shape.kind == "tuple":
        return tuple(values)
    if shape.kind == "record":
        return dict(zip(shape.detail, values, strict=True))
    maker, keywords = shape.detail
    pairs = list(zip(keywords, values, strict=True))
    positional = tuple(value for keyword, value in pairs if keyword is None)
    return Construction(maker, positional, {keyword: value for keyword, value in pairs if keyword})


def _filled(container: Any, items: Any) -> Any:
    try:
        return container(items)
    except TypeError:  # Some alternative of a union cannot be hashed.
        return container()


def boundary_values(shape: Shape) -> list[Any]:
    """An ordinary value of the shape, then its edges. Empty if no value of it can be made."""
    parts = [boundary_values(part) for part in shape.parts]
    match shape.kind:
        case "unknown":
            return []
        case "scalar":
            return list(BOUNDARIES[shape.detail])
        case "choice":
            return list(shape.detail)
        case "union":
            gap = object()
            rows = zip_longest(*parts, fillvalue=gap)
            return [value for row in rows for value in row if value is not gap]
        case "many":
            items = parts[0][:_MOST_VARIED]
            groups = [items[:1] + items[2:4], [], *([item] for item in items), items[:1] * 2, items]
            return [_filled(shape.detail, group) for group in groups]
        case "mapping":
            keys, values = (part[:_MOST_VARIED] for part in parts)
            tables = [[(keys[0], value)] for value in values] + [[(k, values[0])] for k in keys[1:]]
            tables[1:1] = [[], list(zip(keys[:3], values, strict=False))]
            return [_filled(dict, pairs) for pairs in tables]
    usual = [part[0] for part in parts]
    varied = [
        [*usual[:index], value, *usual[index + 1 :]]
        for index, part in enumerate(parts)
        for value in part[1:_MOST_VARIED]
    ]
    return [_assemble(shape, values) for values in (usual, *varied)]


def _from_constants(shape: Shape, constants: Constants) -> list[Any]:
    match shape.kind:
        case "union":
            parts = (part for part in shape.parts if part.kind != "mapping")
            return [value for part in parts for value in _from_constants(part, constants)]
        case "many" if shape.parts[0].kind != "mapping":
            items = _from_constants(shape.parts[0], constants)
            return [_filled(shape.detail, [item]) for item in items]
        case "mapping" if constants.keys and shape.parts[0].detail is str:
            usual, *edges = boundary_values(shape.parts[1])[:_COMMONEST]
            whole = dict.fromkeys(constants.keys, usual)
            return [whole, *({**whole, key: edge} for key in constants.keys for edge in edges)]
        case "scalar" if shape.detail is str:
            # As the whole string, and as a separator inside one.
            forms = ("{0}", "a{0}1", "a{0}1{0}2")
            return [form.format(text) for form in forms for text in constants.texts]
        case "scalar" if shape.detail is float:
            return [float(each) for each in constants.numbers if abs(each) < 1e300]
        case "scalar":
            return [each for each in constants.numbers if type(each) is shape.detail]
    return []


def edge_values(shape: Shape, constants: Constants, first: int = _COMMONEST) -> list[Any]:
    """The boundary values, with those made from the code's constants after the `first` few."""
    boundaries = boundary_values(shape)
    return [*boundaries[:first], *_from_constants(shape, constants), *boundaries[first:]]


def values_for_name(name: str) -> list[Any]:
    """The values that a parameter's name calls for, such as real encodings. Usually none."""
    return next((values for names, values in BY_NAME.items() if re.fullmatch(names, name)), [])


def _scalar_strategy(kind: type) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    first, last = datetime.datetime(1900, 1, 1), datetime.datetime(2200, 1, 1)
    # Sizes stay modest: `range(n)` with a vast `n` is slow, which is no bug.
    drawn: dict[type, SearchStrategy[Any]] = {
        int: st.integers(-20, 20) | st.integers(-1000, 1000),
        float: st.integers(-400, 400).map(lambda n: n / 4) | st.floats(-1e6, 1e6, width=32),
        str: st.text(ALPHABET, max_size=12) | st.text("abAB01 _", max_size=8),
        bytes: st.binary(max_size=12),
        decimal.Decimal: st.decimals(-10_000, 10_000, places=2),
        datetime.date: st.dates(first.date(), last.date()),
        datetime.datetime: st.datetimes(first, last),
    }
    return drawn[kind] if kind in drawn else st.sampled_from(BOUNDARIES[kind])


def _strategy(shape: Shape) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    parts = [_strategy(part) for part in shape.parts]
    match shape.kind:
        case "scalar":
            return _scalar_strategy(shape.detail)
        case "choice":
            return st.sampled_from(shape.detail)
        case "union":
            return st.one_of(parts)
        case "many":
            items = st.lists(parts[0], max_size=_MOST_ITEMS)
            return items.map(lambda each: _filled(shape.detail, each))
        case "mapping":
            pairs = st.lists(st.tuples(*parts), max_size=_MOST_ITEMS)
            return pairs.map(lambda each: _filled(dict, each))
    return st.tuples(*parts).map(lambda values: _assemble(shape, values))


def drawn_values(shape: Shape, count: int, seed: int) -> list[Any]:
    """Up to `count` values of the shape, the same for the same seed. Needs Hypothesis."""
    if shape.kind == "unknown" or count < 1:
        return []
    return _drawn(lambda: _strategy(shape), count, seed)


def matching_texts(pattern: str, flags: int, count: int, seed: int) -> list[str]:
    """Up to `count` ASCII texts that match a regular expression. Needs Hypothesis."""

    def strategy() -> "SearchStrategy[str]":
        from hypothesis import strategies as st

        return st.from_regex(re.compile(pattern, flags), fullmatch=True, alphabet=string.printable)

    try:
        return _drawn(strategy, count, seed)
    except Exception:  # It may be no pattern, or one that Hypothesis cannot satisfy.
        return []


def _drawn(strategy: "Callable[[], SearchStrategy[Any]]", count: int, seed: int) -> list[Any]:
    # Hypothesis keeps caches, by default in the current folder.
    storage = os.path.join(tempfile.gettempdir(), "hypothesis")
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", storage)
    import hypothesis

    examples: list[Any] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy())
    def collect(value: Any) -> None:
        examples.append(value)

    collect()
    return examples


class ValuePools:
    """Groups of values to choose from at random. Drawing is slow, so it is done once a shape."""

    def __init__(self, draws: int, seed: int) -> None:
        self._draws, self._seed = draws, seed
        # A list, as a shape that holds a list cannot be hashed.
        self._drawn: list[tuple[Shape, list[Any]]] = []

    def _drawn_values(self, shape: Shape) -> list[Any]:
        for known, values in self._drawn:
            if known == shape:
                return values
        values = drawn_values(shape, self._draws, self._seed) if self._draws else []
        self._drawn.append((shape, values))
        return values

    def pools(self, shape: Shape, constants: Constants, may_draw: bool = True) -> list[list[Any]]:
        """The commonest edges, all the edges, and drawn values. No group is empty."""
        edges = edge_values(shape, constants)
        drawn = self._drawn_values(shape) if may_draw else []
        return [pool for pool in (edges[:_COMMONEST], edges, drawn) if pool]
