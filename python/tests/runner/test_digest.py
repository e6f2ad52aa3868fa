import threading

import pytest

from mutsieve.runner.digest import Digest

SOURCE = """
import contextvars, functools, itertools
class Cart:
    count = 0
    def __eq__(self, other): raise AssertionError
    __repr__ = __hash__ = __eq__
class Slotted:
    __slots__ = ("a",)
def counter():
    n = 0
    def step():
        nonlocal n
        n += 1
    return step
@functools.cache
def cached(a): return a
def append(a, seen=[]): seen.append(a)
cart, slotted, step, ids = Cart(), Slotted(), counter(), itertools.count()
user = contextvars.ContextVar("user")
nested = {"a": [1, {2}]}
loop = []
loop.append(loop)
"""


def of(value, places=()):
    return Digest((), None, places).of(value)


def test_values_count_by_content_and_type():
    assert of([1, {"a": {2, 3}}]) == of([1, {"a": {3, 2}}])
    values = [1, 1.0, True, "1", b"1", [1], (1,), {1}, -1, -2, {1: 2, 3: 4}, {3: 4, 1: 2}]
    assert len(set(map(of, values))) == len(values)


def test_the_folder_of_a_worker_is_left_out():
    assert of("/one/data", ("/one",)) == of("/two/data", ("/two",)) != of("/two/other", ("/two",))


@pytest.mark.parametrize(
    ("statement", "changed"),
    [
        ("nested['a'][1].add(3)", ["nested"]),
        ("nested['b'] = nested.pop('a')", ["nested"]),
        ("cart.total = 1", ["cart"]),
        ("slotted.a = 1", ["slotted"]),
        ("step()", ["step"]),
        ("cached(1)", ["cached"]),
        ("append(1)", ["append"]),
        ("next(ids)", ["ids"]),
        ("user.set('ann')", ["user"]),
        ("loop.append(1)", ["loop"]),
        ("len(nested)", []),
    ],
)
def test_a_change_shows_in_its_own_name(load, statement, changed):
    names = vars(load(SOURCE))
    digest = Digest({"shop"}, "shop")
    before = digest.of_each_name(names)
    digest.watch()
    exec(statement, names)
    after = Digest({"shop"}, "shop").of_each_name(names)
    assert [name for name in after if after[name] != before[name]] == changed
    assert digest.is_outdated() == bool(changed)


def test_a_lock_counts_by_whether_it_is_held():
    held = threading.Lock()
    assert of(held) == of(threading.Lock())
    with held:
        assert of(held) != of(threading.Lock())
