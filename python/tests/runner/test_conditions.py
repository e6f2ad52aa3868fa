from unittest.mock import Mock

import pytest
from _pytest import pathlib

from mutsieve.runner.conditions import Conditions, family


@pytest.fixture
def run(run_tests, monkeypatch):
    """Gives the outcomes, and the failures that were reported."""
    monkeypatch.setattr(pathlib, "module_name_from_path", pathlib.module_name_from_path)

    def run_with(source, skip=()):
        channel = Mock()
        outcomes = run_tests(source, Conditions(channel, Mock(), list(skip)))
        sent = [call.args[0] for call in channel.send.call_args_list]
        return outcomes, [(each["test"], each["ending"]) for each in sent]

    return run_with


@pytest.mark.parametrize(
    ("source", "failures"),
    [
        ("def test_a(): assert 0\ndef test_b(): assert 0", [("test_shop.py::test_a", "assertion")]),
        ("def test_a(): 1 / 0", [("test_shop.py::test_a", "exception")]),
        ("import pytest\n@pytest.mark.xfail\ndef test_a(): 1 / 0", []),
        ("1 / 0", [("test_shop.py", "collection")]),
    ],
)
def test_only_the_first_failure_is_reported(run, source, failures):
    assert run(source)[1] == failures


def test_an_unreliable_test_is_skipped(run):
    outcomes, failures = run("def test_a(): assert 0\ndef test_b(): pass", ["test_shop.py::test_a"])
    assert (outcomes, failures) == ({"test_a": "skipped", "test_b": "passed"}, [])


def test_a_family_keeps_the_brackets_of_its_path():
    assert family("[id]/test_a.py::test_b[1::2]") == "[id]/test_a.py::test_b"
