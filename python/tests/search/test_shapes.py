import datetime
import socket
from collections.abc import Callable, Iterator
from typing import Any, Literal, SupportsIndex

import pytest

from mutsieve.search.code import expression
from mutsieve.search.values.shapes import UNKNOWN, fits, narrowed, shape_of


@pytest.mark.parametrize(
    ("hint", "good", "bad"),
    [
        (float, "-1", "'1'"),
        (str, "'a' * 50", "None"),
        (int | None, "None", "1.5"),
        (int, "3", "datetime.date(2024, 1, 1)"),
        (SupportsIndex, "3", "1.5"),
        (datetime.date, "datetime.date(2024, 1, 1)", "[]"),
        (Literal["fit", "fill"], "'fill'", "'fil'"),
        (list[int], "[]", "(1,)"),
        (frozenset[int], "frozenset({1})", "frozenset({'a'})"),
        (set[int], "set()", "{'a'}"),
        (tuple[int, str], "(1, '')", "(1,)"),
        (dict[str, int], "{'a': 1}", "{1: 'a'}"),
        (Iterator[int], "iter([1])", "iter()"),
        (Callable[[], int], "lambda *args: True", "lambda: 1"),
    ],
)
def test_tells_which_expressions_fit_a_type(hint, good, bad):
    assert [fits(expression(each), shape_of(hint)) for each in (good, bad)] == [True, False]


def test_an_instance_and_a_typed_dictionary_need_all_their_parts(load):
    shop = load("""
        import typing
        class Row(typing.TypedDict):
            width: int
        class Box:
            def __init__(self, row: Row, *, side: int, label=""): ...
    """)
    sources = ["shop.Box({'width': 1}, side=2)", "shop.Box({}, side=2)", "shop.Box({'width': 1})"]
    assert [fits(expression(each), shape_of(shop.Box)) for each in sources] == [True, False, False]


@pytest.mark.parametrize("hint", [socket.socket, "Stranger", tuple[int, socket.socket]])
def test_some_types_have_no_shape(hint):
    assert shape_of(hint) is UNKNOWN


def test_narrowing_picks_one_type_and_remembers_the_guess():
    shape = narrowed(shape_of(list[Any]), str)
    assert (shape.parts[0].detail, shape.holds_guess) == (str, True)
    assert not shape_of(list[str]).holds_guess
