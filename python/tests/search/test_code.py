import pytest

from mutsieve.search.code import substituted
from mutsieve.search.values.calling import method_call
from mutsieve.search.values.source import modules_in


def test_substitution_keeps_precedence_and_leaves_strings_alone():
    assert substituted("x * f('x')", {"x": "a + b"}) == "(a + b) * f('x')"


def test_a_tuple_that_is_spread_becomes_plain_arguments():
    assert substituted("move(*point, *rest)", {"point": "(1, 2)"}) == "move(1, 2, *rest)"


def test_finds_the_modules_of_qualified_names_but_not_of_strings():
    source = "asyncio.run(os.path.join('sys.argv', subject.name))"
    assert modules_in(source) == {"asyncio", "os.path"}


@pytest.mark.parametrize(
    ("name", "arguments", "source"),
    [
        ("add", ["1", "n=2"], "x.add(1, n=2)"),
        ("__call__", ["1"], "x(1)"),
        ("__rsub__", ["1"], "1 - x"),
        ("__mul__", ["1 + 2"], "x * (1 + 2)"),
        ("__setitem__", ["1", "2"], "x[1] = 2"),
    ],
)
def test_writes_a_method_in_its_usual_syntax(name, arguments, source):
    assert method_call("x", name, arguments) == source
