import ast
import datetime
from collections.abc import Iterator
from typing import Literal

import pytest

from mutsieve.search.code import expression
from mutsieve.search.values.constants import Constants, constants_of
from mutsieve.search.values.pools import ValuePools, boundary_values, drawn_values, edge_values
from mutsieve.search.values.samples import BOUNDARIES, STAND_INS
from mutsieve.search.values.shapes import fits, shape_of
from mutsieve.search.values.source import to_source

COMPOUND = [set[int | list[int]], tuple[str, ...], dict[str, float | None], Iterator[Literal[1, 2]]]


@pytest.mark.parametrize("hint", [*BOUNDARIES, *STAND_INS, *COMPOUND], ids=str)
def test_every_edge_fits_its_own_shape(hint):
    shape = shape_of(hint)
    sources = [to_source(each) for each in edge_values(shape, Constants((7, 0.5), ("=",), ("k",)))]
    assert sources
    assert [each for each in sources if not fits(expression(each), shape)] == []


def test_an_instance_varies_one_argument_at_a_time_and_is_not_built(load):
    shop = load("""
        import abc
        class Shape(abc.ABC):
            @abc.abstractmethod
            def area(self): ...
        class Square(Shape):
            def __init__(self, filled: bool, *, round: bool):
                raise SystemExit
            def area(self): ...
    """)
    assert list(map(to_source, boundary_values(shape_of(shop.Shape)))) == [
        "shop.Square(True, round=True)",
        "shop.Square(False, round=True)",
        "shop.Square(True, round=False)",
    ]


def test_finds_the_constants_that_may_be_inputs():
    source = """
def f(n, row, unit="kg"):
    'Weighs.'
    if n > LIMIT or n == -5 or n < float("inf") or row["name"] in SIZES:
        raise ValueError("too heavy")
"""
    assert constants_of(ast.parse(source), {"LIMIT": 40, "SIZES": ["S"]}) == Constants(
        (40, 39, 41, -5, -6, -4), ("inf", "name", "S"), ("name",)
    )


def test_constants_come_after_the_commonest_edges():
    constants = Constants((40,), (";",), ("name",))
    assert edge_values(shape_of(int), constants)[:6] == [3, 0, 1, -1, 40, 2]
    assert edge_values(shape_of(str), constants)[4:7] == [";", "a;1", "a;1;2"]
    assert edge_values(shape_of(list[float]), constants, first=0)[0] == [40.0]
    keyed = edge_values(shape_of(dict[str, str]), constants, first=0)
    assert keyed[:2] == [{"name": "abc"}, {"name": ""}]


@pytest.mark.usefixtures("load")
def test_draws_are_of_the_shape_and_repeat_for_a_seed():
    shape = shape_of(dict[int, tuple[datetime.date, bool]])
    drawn = drawn_values(shape, 8, seed=1)
    assert len(drawn) == 8
    assert all(fits(expression(to_source(each)), shape) for each in drawn)
    assert drawn == drawn_values(shape, 8, seed=1) != drawn_values(shape, 8, seed=2)


def test_pools_need_no_hypothesis_when_nothing_is_drawn():
    assert ValuePools(0, 0).pools(shape_of(int), Constants()) == [[3, 0, 1, -1], BOUNDARIES[int]]
