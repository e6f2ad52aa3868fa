"""Values for a parameter: boundary values, and examples that Hypothesis draws from a seed.

An instance of a class comes as a `Recipe` and a function as a `Snippet`, so nothing here runs the
project's code. `build` turns any value into a fresh, real one, and `to_source` into an expression.
"""

import datetime
import decimal
import os
import tempfile
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from _mutsieve.fuzz.hints import Slot, hint_of_value, slots_of
from _mutsieve.fuzz.rendering import Recipe, UnrenderableError, build, to_source
from _mutsieve.fuzz.samples import ALPHABET, BOUNDARIES
from _mutsieve.fuzz.shapes import Shape, shape_of

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = [
    "Slot",
    "UnrenderableError",
    "boundary_values",
    "build",
    "drawn_examples",
    "hint_of_value",
    "slots_of",
    "to_source",
]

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
    return Recipe(maker, positional, {keyword: value for keyword, value in pairs if keyword})


def _filled(container: Any, items: Any) -> Any:
    try:
        return container(items)
    except TypeError:  # Some alternative of a union cannot be hashed.
        return container()


def _boundaries(shape: Shape) -> list[Any]:
    parts = [_boundaries(part) for part in shape.parts]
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


def boundary_values(hint: Any) -> list[Any]:
    """An ordinary value of the type, then its edges. Empty if no value of it can be made."""
    return _boundaries(hint if isinstance(hint, Shape) else shape_of(hint))


def _scalar_strategy(kind: type) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    first, last = datetime.datetime(1900, 1, 1), datetime.datetime(2200, 1, 1)
    # Sizes stay modest: `range(n)` with a vast `n` is slow, and that is no finding.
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


def drawn_examples(hint: Any, count: int, seed: int) -> list[Any]:
    """Up to `count` values of the type, the same for the same seed. Needs Hypothesis."""
    # Hypothesis keeps caches, by default in the current folder.
    storage = os.path.join(tempfile.gettempdir(), "hypothesis")
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", storage)
    import hypothesis

    shape = hint if isinstance(hint, Shape) else shape_of(hint)
    examples: list[Any] = []
    if shape.kind == "unknown" or count < 1:
        return examples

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
    @hypothesis.given(_strategy(shape))
    def collect(value: Any) -> None:
        examples.append(value)

    collect()
    return examples
