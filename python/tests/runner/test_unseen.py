import enum
import io
import random
import sqlite3
import sys
from collections import OrderedDict
from decimal import Decimal
from types import ModuleType

import pytest

from mutsieve.runner.unseen import UnseenState, holds_unseen_state, is_library


@pytest.fixture
def uses_unseen_state(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "shelf", ModuleType("shelf"))

    def answer(imports, body, holders=()):
        shop = load(f"{imports}\ndef f(cart):\n    {body}")
        unseen = UnseenState({"shop"})
        unseen.holders.update(holders)
        return unseen.is_used_by(shop.f.__code__, vars(shop))

    return answer


@pytest.mark.parametrize(
    ("imports", "body"),
    [
        ("import shelf", "shelf.anything()"),
        ("", "import shelf"),
        ("", "from random import seed"),
        ("import random", "return random.random()"),
        ("from random import seed", "seed(1)"),
        ("from random import random", "return random()"),
        ("import sys", "sys.setswitchinterval(1)"),
        ("import codecs", "codecs.register(cart)"),
        ("import json", "json.dumps = cart"),
        ("import logging", "logging.getLogger('other').setLevel(1)"),
    ],
)
def test_code_may_use_state_that_no_digest_shows(uses_unseen_state, imports, body):
    assert uses_unseen_state(imports, body)


@pytest.mark.parametrize(
    ("imports", "body"),
    [
        ("import json, random", "return json.dumps(cart)"),
        ("import os", "return os.path.join(cart, 'a')"),
        ("import sys", "sys.stdout = cart"),
        ("", "setattr(cart, 'size', set())"),
        ("import pytest", "pytest.fail()"),
        ("", "return cart.random, cart.shelf"),
    ],
)
def test_plain_code_does_not(uses_unseen_state, imports, body):
    assert not uses_unseen_state(imports, body)


@pytest.mark.parametrize(("holder", "is_used"), [("cart", True), ("log", True), ("other", False)])
def test_a_name_that_holds_such_state_counts(uses_unseen_state, holder, is_used):
    assert uses_unseen_state("", "return cart.log", [holder]) is is_used


def test_objects_that_change_unseen():
    class Connection(sqlite3.Connection):
        pass

    class Colour(enum.Enum):
        pass

    own = {__name__}
    unseen = [io.StringIO, random.Random, Connection, type(iter([])), type(x for x in ())]
    assert all(holds_unseen_state(kind, own) for kind in unseen)
    assert not any(holds_unseen_state(kind, own) for kind in (OrderedDict, Decimal, Colour))


def test_only_an_installed_package_that_is_not_trusted_is_a_library():
    names = ["django.db", "shop", "json", "freezegun.api", "pytest_mock", "__main__", None]
    assert [name for name in names if is_library(name, {"shop"})] == ["django.db"]


def test_a_class_of_the_projects_own_hides_no_state():
    cart = type("Cart", (), {"__module__": "shop"})
    assert not holds_unseen_state(cart, {"shop"})
    assert holds_unseen_state(cart, set())
