import os
import random
import sys
from types import ModuleType, SimpleNamespace
from urllib.parse import urlsplit

import pytest

from mutsieve.runner.state import State
from mutsieve.tracing.inputs import ProjectFiles


@pytest.fixture
def shop(control, monkeypatch):
    module = ModuleType("shop")
    vars(module).update(__file__=f"{control.copy}/shop.py", items=[], limit=3)
    monkeypatch.setitem(sys.modules, "shop", module)
    return module


@pytest.fixture
def state(control, shop):
    return State(control, ProjectFiles(control))


def test_a_global_counts_until_it_is_put_back(state, shop):
    first, values = state.digest(), state.values()["shop.py"]
    shop.items.append(1)
    assert state.digest() != first
    assert [name for name, now in state.values()["shop.py"].items() if now != values[name]] == [
        "items"
    ]
    shop.items.pop()
    assert state.digest() == first


def test_variables_and_the_current_folder_count(state, monkeypatch, tmp_path):
    first = state.digest()
    monkeypatch.setenv("SHOP_MODE", "test")
    second = state.digest()
    monkeypatch.chdir(tmp_path)
    assert len({first, second, state.digest()}) == 3


def test_a_shared_fixture_counts_until_it_is_torn_down(state):
    first, value, finalizers = state.digest(), [], []
    state.add_fixture(SimpleNamespace(fixturename="cart", addfinalizer=finalizers.append), value)
    second = state.digest()
    value.append(1)
    assert len({first, second, state.digest()}) == 3
    finalizers[0]()
    assert state.digest() == first


def test_only_parameters_that_can_change_are_read(state):
    def case(value):
        return SimpleNamespace(callspec=SimpleNamespace(params={"cart": value}))

    assert state.of_parameters(object()) is state.of_parameters(case(3)) is None
    assert state.of_parameters(case([1])) == state.of_parameters(case([1]))
    assert state.of_parameters(case([1])) != state.of_parameters(case([2]))


def code_of(shop, body):
    exec(compile(f"def f(cart):\n    {body}", shop.__file__, "exec"), vars(shop))
    return shop.f.__code__


def test_a_parameter_hides_state_only_in_its_own_test(state, shop):
    code = code_of(shop, "return list(cart)")
    state.of_parameters(SimpleNamespace(callspec=SimpleNamespace(params={"cart": iter([])})))
    assert state.misses_state_of([code])
    state.forget_parameters()
    assert not state.misses_state_of([code])


def test_an_attribute_hides_state_only_if_it_holds_a_stateful_module(state, shop):
    shop.random, shop.config = random, SimpleNamespace(source=random)
    state.digest()
    assert state.misses_state_of([code_of(shop, "return cart.source")])
    other = ModuleType("other")
    other.__file__ = shop.__file__.replace("shop.py", "other.py")
    shop.other = other
    state.digest()
    assert not state.misses_state_of([code_of(other, "return cart.random")])


def test_a_file_that_is_imported_under_two_names_counts_twice(state, shop, monkeypatch):
    state.digest()
    twin = ModuleType("store.shop")
    vars(twin).update(__file__=shop.__file__, items=[])
    monkeypatch.setitem(sys.modules, "store.shop", twin)
    first = state.digest()
    twin.items.append(1)
    assert state.digest() != first
    assert not state.misses_state_of([code_of(twin, "return cart")])


def test_pytests_variable_and_a_standard_cache_do_not_count(state, shop, monkeypatch):
    shop.environ, shop.urlsplit = os.environ, urlsplit
    first = state.digest()
    monkeypatch.setenv("PYTEST_CURRENT_TEST", "another")
    urlsplit("shop://a-new-address")
    assert state.digest() == first
    monkeypatch.setenv("SHOP_MODE", "test")
    assert state.digest() != first
