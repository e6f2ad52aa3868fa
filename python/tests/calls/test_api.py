import os

import pytest

from mutsieve.calls.api import Api, awaited, consumed, member_source
from mutsieve.calls.scope import Scope


def test_finds_the_public_ways_to_a_private_function_nearest_first(load):
    load("""
        import functools
        def checkout():
            return Cart()
        class Cart:
            def __init__(self):
                self.total
            @property
            def total(self):
                return _round()
            def unrelated(self): ...
        @functools.cache
        def _round(): ...
    """)
    api = Api(Scope(os.getcwd(), {"shop.py": "shop"}, {}))
    api.refresh()
    assert [(each.name, each.kind) for each in api.leading_to("_round", None)] == [
        *(("total", "getter"), ("__init__", "method"), ("checkout", "function"))
    ]


@pytest.mark.parametrize(
    ("name", "kind", "arguments", "source"),
    [
        ("add", "method", ["1", "n=2"], "x.add(1, n=2)"),
        ("size", "getter", [], "x.size"),
        ("size", "setter", ["1"], "x.size = 1"),
        ("__call__", "method", ["1"], "x(1)"),
        ("__rsub__", "method", ["1"], "1 - x"),
        ("__mul__", "method", ["1 + 2"], "x * (1 + 2)"),
        ("__setitem__", "method", ["1", "2"], "x[1] = 2"),
    ],
)
def test_writes_a_member_in_its_usual_syntax(name, kind, arguments, source):
    assert member_source("x", name, kind, arguments) == source


def test_runs_coroutines_and_generators():
    async def fetch(): ...

    def lazy():
        yield

    async def stream():
        yield

    functions = (len, fetch, lazy, stream)
    assert [awaited("f()", each) for each in functions] == [
        *("f()", "asyncio.run(f())", "f()", "asyncio.run(collect(f()))")
    ]
    assert [consumed("f()", each) for each in functions] == [
        *("f()", "asyncio.run(f())", "list(itertools.islice(f(), 100))", "asyncio.run(drain(f()))")
    ]
