import hashlib
import os

import pytest

from mutsieve.calls.scope import InexpressibleError, Scope, helpers_in, modules_in


def scope_of(*names):
    return Scope(os.getcwd(), {f"{name}.py": name for name in names}, {})


def test_imports_a_name_and_gives_a_second_of_that_name_an_alias(load):
    shop, depot = load("class Cart: ..."), load("class Cart: ...\ndef sum(): ...", "depot")
    scope = scope_of("shop", "depot")
    names = [scope.name_of(each) for each in (shop.Cart, depot.Cart, depot.sum, hashlib.md5, int)]
    assert names == ["Cart", "depot_Cart", "depot_sum", "md5", "int"]
    assert scope.prelude(["depot_Cart(re.I)", "Cart(md5)"]) == [
        "from depot import Cart as depot_Cart",
        "import re",
        "from shop import Cart",
        "from hashlib import md5",
    ]


def test_copies_a_helper_from_the_tests_after_what_it_needs(load):
    load("class Cart: ...")
    tests = load(
        """
        from shop import Cart
        class BigCart(Cart):
            size = 9
        double = lambda n: n * 2
        SEEN = []
        def note(item):
            SEEN.append(item)
        def test_nothing(): ...
        """,
        "helpers",
    )
    scope = scope_of("shop")
    assert scope.name_of(tests.double) == "lambda n: n * 2"
    assert scope.prelude([scope.name_of(tests.BigCart)]) == [
        "from shop import Cart",
        "class BigCart(Cart):\n    size = 9",
    ]
    for value in (tests.note, tests.test_nothing, tests):
        with pytest.raises(InexpressibleError):
            scope.name_of(value)


def test_finds_the_modules_of_qualified_names_but_not_of_strings():
    source = "asyncio.run(os.path.join('sys.argv', subject.name))"
    assert modules_in(source) == {"asyncio", "os.path"}


def test_a_helper_is_defined_only_where_it_is_called():
    assert [each.split("(")[0] for each in helpers_in("asyncio.run(drain(f()))")] == [
        "async def drain"
    ]
    assert helpers_in("subject.drain()") == []
