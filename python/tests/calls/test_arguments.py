import ast
import os
import random

import pytest

from mutsieve.calls.arguments import Arguments, RecordedArguments
from mutsieve.calls.clues import Clues
from mutsieve.calls.samples import ECHO_CALLBACK
from mutsieve.calls.scope import Scope
from mutsieve.calls.script import Step, expression

SOURCE = """
from collections.abc import Callable
class Cart:
    def __init__(self, is_open: bool): ...
def f(path, encoding, flag: bool, cart: Cart, visit: Callable):
    return flag is None
def g(first: bool, second: bool = False): ...
"""


@pytest.fixture
def shop(load):
    return load(SOURCE)


def arguments(*recorded):
    scope = Scope(os.getcwd(), {"shop.py": "shop"}, {})
    calls = RecordedArguments([tuple(Step("", each) for each in recorded)])
    return Arguments(random.Random(0), scope, calls, Clues(SOURCE, SOURCE, range(6, 7), {}))


def test_chooses_by_name_by_type_by_recorded_calls_and_by_earlier_results(shop):
    source, names = arguments("f(encoding='koi8-r')"), {"_1": shop.Cart(True), "_2": 5}
    found = {
        each.name: {source.value(each, names) for _ in range(80)}
        for each in source.parameters(shop.f)
    }
    assert ECHO_CALLBACK in found.pop("visit")
    assert found == {
        "path": {"str(tmp_path / 'data')", "str(tmp_path / 'folder' / 'data')"},
        "encoding": {"'latin-1'", "'utf-16'", "'ascii'", "'koi8-r'"},
        "flag": {"True", "False", "None"},
        "cart": {"Cart(True)", "Cart(False)", "_1"},
    }


def test_a_call_has_its_required_arguments_and_sometimes_others(shop):
    source = arguments("g(1, 2)", "g(_1)")
    calls = {source.for_call(shop.g, "g", {}).replace("False", "True") for _ in range(100)}
    assert calls == {"1, 2", "True", "True, second=True"}


def test_adding_a_keyword_never_passes_a_parameter_twice(shop):
    source, calls = arguments(), set()
    for _ in range(30):
        source.add_keyword(call := expression("g(0, second=0)"), shop.g, {})
        calls.add(ast.unparse(call).replace("False", "True"))
    assert calls == {"g(True, second=0)", "g(0, second=True)"}
