import os

import pytest

from mutsieve.runner.swap import CannotSwapError, LiveFunctions, Swap


def swap_of(module, original, mutated, **request):
    request = {
        "path": module.__file__,
        "name": "f",
        "className": None,
        "line": 1,
        "inSignature": False,
        "original": original,
        "mutated": mutated,
        **request,
    }
    return Swap(LiveFunctions(os.getcwd()), request)


@pytest.mark.parametrize(
    ("original", "rest", "in_signature"),
    [
        ("def f(): return 1", "call = f", False),
        ("def f(a=1): return a", "call = f", True),
        ("def f(*, a=1): return a", "call = f", True),
        ("def f():\n return lambda: 1", "call = f()", False),
    ],
)
def test_a_mutant_is_switched_on_and_off_in_the_live_object(load, original, rest, in_signature):
    shop = load(f"{original}\n{rest}")
    swap = swap_of(shop, original, original.replace("1", "2"), inSignature=in_signature)
    swap.apply()
    assert shop.call() == 2
    swap.revert()
    assert shop.call() == 1


def test_a_function_that_an_import_hook_has_rewritten_is_refused(load):
    shop = load("def f(a):\n check(a); return 1")
    with pytest.raises(CannotSwapError, match="rewritten"):
        swap_of(shop, "def f(a):\n return 1", "def f(a):\n return 2")


def test_a_function_that_calls_into_an_imported_module_is_swapped(load):
    original = "def f():\n return os.fspath('1')"
    shop = load(f"{original}\nimport os")
    swap_of(shop, original, original.replace("1", "2")).apply()
    assert shop.f() == "2"


def test_a_method_may_lose_its_only_super(load):
    method = " def f(self): return super().__init__()"
    shop = load(f"class Cart:\n __size = 5\n{method}")
    swap_of(shop, method, " def f(self): return self.__size", className="Cart", line=3).apply()
    assert shop.Cart().f() == 5


@pytest.mark.parametrize(
    ("original", "rest", "mutated", "reason"),
    [
        ("def f(): yield 1", "running = f()", "def f(): yield 2", "already running"),
        ("def f(a=len('')): pass", "", "def f(a=len('X')): pass", "malformed"),
        ("def f(a):\n return lambda: a", "g = f(1)", "def f(a):\n return lambda: 0", "closes over"),
    ],
)
def test_what_only_a_new_import_can_do_is_refused(load, original, rest, mutated, reason):
    with pytest.raises(CannotSwapError, match=reason):
        swap_of(load(f"{original}\n{rest}"), original, mutated, inSignature=True)
