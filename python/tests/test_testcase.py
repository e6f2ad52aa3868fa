import io
import os
import unittest
from textwrap import dedent

import pytest

from mutsieve.testfile import lay_out

OPTIONS = {"hasPytest": False, "hasDjango": False, "mayBePytest": False}


def laid_out(source, **options):
    file = {"sources": [dedent(source)], "module": "shop.cart"}
    return lay_out(file, {"prefix": "test", "unittest": OPTIONS | options})


def outcome_of(source):
    text, names = laid_out(source)["text"], {}
    assert "pytest" not in text
    exec(text, names)
    suite = unittest.defaultTestLoader.loadTestsFromTestCase(names["TestCart"])
    result = unittest.TextTestRunner(io.StringIO()).run(suite)
    return result.testsRun, len(result.failures), len(result.errors)


@pytest.mark.parametrize(
    ("body", "right", "wrong"),
    [
        ("assert 0.1 + 0.2 == pytest.approx({})", "0.3", "0.31"),
        ("with pytest.raises(ValueError, match={}): int('x')", "'literal'", "'other'"),
        ("with pytest.raises(KeyError) as e: dict()[1]\n assert e.value.args == ({},)", "1", "2"),
        ("print('a')\n assert capsys.readouterr().out == {}", r"'a\n'", "''"),
        ("assert tmp_path.is_dir() is {}", "True", "False"),
        ("monkeypatch.setenv('CART', 'a')\n assert os.getenv('CART') == {}", "'a'", "'b'"),
        ("monkeypatch.setattr(os, 'curdir', 'a')\n assert os.curdir == {}", "'a'", "'.'"),
    ],
)
def test_a_rewritten_test_checks_the_same(body, right, wrong):
    source = f"import os\nimport pytest\ndef test_it(tmp_path, capsys, monkeypatch):\n {body}"
    assert outcome_of(source.format(right)) == (1, 0, 0)
    assert outcome_of(source.format(wrong)) == (1, 1, 0)
    assert (os.curdir, os.getenv("CART")) == (".", None)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("def test_it(caplog): assert caplog.text", "fixture caplog"),
        ("def test_it(client): assert client", "fixture client"),
        ("import pytest\ndef test_it(): assert [1] == pytest.approx([1])", "uses pytest"),
    ],
)
def test_what_needs_pytest_is_refused(source, problem):
    assert problem in laid_out(source)["parts"][0]["problem"]


def test_a_database_test_gets_the_class_that_rolls_back():
    source = "import pytest\n@pytest.mark.django_db\ndef test_it(client): assert client"
    text = laid_out(source, hasDjango=True)["text"]
    assert "import django.test\n" in text
    assert "(django.test.TestCase):" in text
    assert "client = self.client" in text
