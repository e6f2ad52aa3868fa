import inspect
from collections.abc import Callable, Sequence
from typing import Any

import pytest

from mutsieve.search.values.parameters import hint_of_value, parameters_of, spread


def hints(function):
    return {each.name: (each.hint, each.origin) for each in parameters_of(function)}


def test_takes_the_best_evidence_of_each_type(load):
    shop = load('''
        def f(price: str, size, word, step, handler, count, thing, limit=2.5, *names):
            """:param bytes size: how much"""
            return word.append(1), step.upper(), handler()
    ''')
    assert hints(shop.f) == {
        "price": (str, "annotation"),
        "size": (bytes, "docstring"),
        "word": (list[int], "use"),
        "step": (str, "use"),
        "handler": (Callable[..., Any], "use"),
        "count": (int, "name"),
        "thing": (Any, "none"),
        "limit": (float, "default"),
        "names": (Any, "none"),
    }


def test_resolves_names_that_only_a_type_checker_imports(load):
    shop = load("""
        from __future__ import annotations
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            import collections.abc as cabc
            from absent import Stranger

        class Cart:
            def __init__(self, items: cabc.Sequence[int], owner: Stranger): ...
    """)
    assert hints(shop.Cart) == {
        "items": (Sequence[int], "annotation"),
        "owner": ("Stranger", "annotation"),
    }


@pytest.mark.parametrize(
    ("value", "hint"),
    [([], list[int]), (("a",), tuple[str, ...]), ({1: [2.0]}, dict[int, list[float]]), (None, Any)],
)
def test_an_example_suggests_a_type(value, hint):
    assert hint_of_value(value) == hint


@pytest.mark.parametrize(
    ("given", "call"),
    [
        ({"a": 1, "b": 2, "c": 3}, ([1, 2], {"c": 3})),
        ({"a": 1, "b": 2, "c": 3, "rest": (4,)}, ([1, 2, 3, 4], {})),
        ({"a": 1, "b": 2, "rest": (4,), "d": 5, "other": {"e": 6}}, ([1, 2], {"d": 5, "e": 6})),
    ],
)
def test_optional_arguments_go_by_name_where_they_can(given, call):
    def f(a, /, b, c=0, *rest, d=0, **other): ...

    assert spread(list(inspect.signature(f).parameters.values()), given) == call
