import ast

import pytest

from mutsieve.rank.variables import is_local


@pytest.mark.parametrize("line", ["global a", "locals()", "vars()", "eval('a')", "exec('a')"])
def test_a_variable_that_can_be_read_unseen_is_not_local(line):
    shared, plain = (ast.parse(f"def f():\n {each}\n a = 1").body[0] for each in (line, "pass"))
    assert not is_local(shared, "a")
    assert is_local(plain, "a")
