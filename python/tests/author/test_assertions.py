import textwrap

import pytest

from mutsieve.author.assertions import weakness
from mutsieve.testfile import Module

HEAD = """
import pytest
from shop import f, max
def check(x):
    assert x == 1
def test_it(self, capsys):
"""


def weakness_of(body):
    module = Module(HEAD + textwrap.indent(body, "    "))
    return weakness(module.tests[0].node, module.tree)


@pytest.mark.parametrize(
    "body",
    [
        "assert f(1) == 2",
        "assert max(1, 2) == 2",
        "assert f(1) and True",
        "assert isinstance(f(1), int)",
        "x = f(1)\ny = [x]\nassert y",
        "items = []\nf(items)\nassert items == [1]",
        "seen = []\ndef note(x): seen.append(x)\nf(note)\nassert seen == [1]",
        "for x in f():\n assert x > 0",
        "with f() as x:\n assert x",
        "with pytest.raises(ValueError): f(1)",
        "with pytest.raises(Exception, match='no'): f(1)",
        "with pytest.warns(UserWarning): f(1)",
        "self.assertRaises(ValueError, f, 1)",
        "self.assertRaisesRegex(Exception, 'no', f, 1)",
        "self.assertTrue(f(1))",
        "spy = object()\nf(spy)\nspy.assert_called_once()",
        "f()\nassert capsys.readouterr().out == 'a'",
        "try:\n f()\nexcept ValueError as error:\n assert str(error) == 'no'",
        "try:\n assert f()\nexcept Exception:\n raise",
        "check(f(1))",
        "assert f().skip == 1",
    ],
)
def test_asserts_something(body):
    assert weakness_of(body) is None


@pytest.mark.parametrize(
    "body",
    [
        "f(1)",
        "f(1)\nassert True",
        "f(1)\nassert 1 + 1 == 2, f(1)",
        "f(1)\nx = 4\nassert x == 4",
        "f(1)\nx = 4\nself.assertEqual(x, 4)",
        "f(1)\nassert len([1]) == pytest.approx(1)",
        "x = f(1)\nassert x == x",
        "assert f(1) or True",
        "assert (f(1) == 2, 'message')",
        "assert isinstance(f(1), object)",
        "f(1)\nself.assertTrue(True)",
        "self.assertTrue(f(1) or True)",
        "self.assertEqual(f(1), f(1))",
        "with pytest.raises(Exception): f(1)",
        "try:\n assert f(1) == 2\nexcept Exception:\n pass",
        "try:\n assert f(1) == 2\nexcept:\n pass",
    ],
)
def test_proves_nothing(body):
    assert weakness_of(body) == (
        "It asserts nothing about the code under test, so no wrong result would fail it."
    )


@pytest.mark.parametrize("line", ["pytest.xfail()", "pytest.skip()", "self.skipTest('')"])
def test_a_silenced_test_proves_nothing(line):
    assert weakness_of(f"{line}\nassert f(1) == 2") == (
        "It is marked to be skipped, or as expected to fail."
    )
