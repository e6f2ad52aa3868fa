import sys
from types import ModuleType, SimpleNamespace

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
