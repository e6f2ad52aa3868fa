import argparse
import collections
import datetime
import decimal
import fractions
import functools
import math
import pathlib
import re
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mutsieve.search.values.source import (
    Construction,
    InexpressibleError,
    Snippet,
    Writer,
    modules_in,
    qualified_name,
    to_source,
)

BOUNDED = Writer(qualified_name)
EXPECTED = Writer(qualified_name, is_expectation=True)


@pytest.mark.parametrize(
    ("value", "source"),
    [
        (None, "None"),
        (-math.inf, "float('-inf')"),
        (math.nan, "float('nan')"),
        (complex(1, math.inf), "complex(1.0, float('inf'))"),
        ("a" * 40, repr("a" * 40)),
        (b"a" * 41, "b'a' * 41"),
        ("a" * 41 + "b", repr("a" * 41 + "b")),
        pytest.param(1 << 20_000, "0x1" + "0" * 5000, id="vast"),
        ((1,), "(1,)"),
        ({2, 1}, "{1, 2}"),
        (set(), "set()"),
        (frozenset("a"), "frozenset({'a'})"),
        (collections.deque([1]), "collections.deque([1])"),
        (collections.OrderedDict(a=1), "collections.OrderedDict({'a': 1})"),
        (decimal.Decimal("2.50"), "decimal.Decimal('2.50')"),
        (fractions.Fraction(1, 2), "fractions.Fraction('1/2')"),
        (uuid.UUID(int=0), "uuid.UUID('00000000-0000-0000-0000-000000000000')"),
        (datetime.datetime(2024, 2, 29), "datetime.datetime(2024, 2, 29, 0, 0)"),
        (datetime.datetime(2024, 2, 29, 1, 2, 3), "datetime.datetime(2024, 2, 29, 1, 2, 3)"),
        (pathlib.PurePosixPath("a/b"), "pathlib.Path('a/b')"),
        (re.compile("a", re.I), "re.compile('a', re.IGNORECASE)"),
        (functools.partial(int, base=2), "functools.partial(int, base=2)"),
        (KeyError("a"), "KeyError('a')"),
        (argparse.Namespace(a=1), "argparse.Namespace(a=1)"),
        (Snippet("lambda: 0"), "lambda: 0"),
        (Construction(dict, ([],), {"a": 1}), "dict([], a=1)"),
    ],
)
def test_writes_what_a_person_would_type(value, source):
    assert to_source(value) == source


SCALARS = st.one_of(
    *(st.none(), st.integers(), st.floats(allow_nan=False), st.text("a'\"\\\né"), st.binary()),
    *(st.dates(), st.datetimes(timezones=st.sampled_from([None, datetime.timezone.utc]))),
)


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.lists(SCALARS | st.dictionaries(SCALARS, st.tuples(SCALARS), max_size=2), max_size=3))
def test_the_source_gives_the_value_back(value):
    source = to_source(value)
    assert eval(source, {name: __import__(name) for name in modules_in(source)}) == value


def test_writes_the_objects_of_a_project(load):
    shop = load("""
        import dataclasses, enum, typing

        class Mode(enum.Flag):
            READ = 1
            WRITE = 2

        @dataclasses.dataclass
        class Box:
            side: int
            label: str = ""

        class Point(typing.NamedTuple):
            x: int

        class Marker: ...
    """)
    values = [shop.Mode.READ, shop.Mode(3), shop.Box(2), shop.Point(1), shop.Marker(), shop.Box]
    assert to_source(values) == (
        "[shop.Mode.READ, shop.Mode(3), shop.Box(side=2), shop.Point(1), shop.Marker(), shop.Box]"
    )


@pytest.mark.parametrize("value", [..., lambda: 0, iter([]), argparse.ArgumentParser()])
def test_refuses_a_value_that_has_no_source(value):
    with pytest.raises(InexpressibleError):
        to_source(value)


@pytest.mark.parametrize(
    ("largest", "too_large"),
    [([0] * 40, [0] * 41), ("ab" * 999, "ab" * 1000), ([[[[[[0]]]]]], [[[[[[[0]]]]]]])],
    ids=["items", "text", "depth"],
)
def test_only_a_bounded_writer_refuses_large_values(largest, too_large):
    assert BOUNDED.write(largest) == repr(largest)
    assert to_source(too_large) == repr(too_large)
    with pytest.raises(InexpressibleError):
        BOUNDED.write(too_large)


def test_an_expectation_is_what_the_value_equals():
    value = collections.defaultdict(int, a=0.1 + 0.2, b=0.25)
    assert EXPECTED.write(value) == "{'a': pytest.approx(0.3), 'b': pytest.approx(0.25)}"


@pytest.mark.parametrize(
    ("value", "source"),
    [
        ((math.cos(math.pi / 2), 1 / 3), "pytest.approx((0.0, 0.33333333))"),
        ({0.5: 1}, "{0.5: 1}"),
        ({(0.5, 1.5)}, "{(0.5, 1.5)}"),
    ],
)
def test_floats_are_expected_roughly_wherever_approx_can_stand(value, source):
    assert EXPECTED.write(value) == source
    assert value == eval(source)


@pytest.mark.parametrize("value", [math.nan, KeyError("a"), argparse._StoreAction])
def test_refuses_an_expectation_that_a_test_could_not_rely_on(value):
    with pytest.raises(InexpressibleError):
        EXPECTED.write(value)


def test_special_values_are_written_first_at_any_depth():
    writer = Writer(qualified_name, lambda value: "_1" if value == "token" else None)
    assert writer.arguments([["token"]], {"other": "a"}) == "[_1], other='a'"


def test_a_subclass_of_a_text_is_expected_as_the_plain_text():
    assert EXPECTED.write(type("Token", (bytes,), {})(b"a")) == "b'a'"
    assert EXPECTED.write(type("Name", (str,), {"__getitem__": None})("a")) == "'a'"
