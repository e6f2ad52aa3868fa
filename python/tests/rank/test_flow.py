import ast

import pytest

from mutsieve.rank.flow import uses_of
from mutsieve.rank.program import Codebase
from mutsieve.rank.uses import Use

#: Source, and where its 7 ends up.
CASES = [
    ("def f(x: Size[7]): pass", {Use.BEHAVIOUR}),
    ("def f(x):\n a, b = 7, x\n return a", {Use.RETURNED}),
    ("def f(x, rows): rows[x] = 7", {Use.BEHAVIOUR}),
    ("def f(x): x._n = 7\ndef g(x): log.info(x._n)", {Use.LOG}),
    ("def f(x): x.n = 7\ndef g(x): log.info(x.n)", {Use.BEHAVIOUR}),
    ("class Late(Exception):\n def __str__(self): return 7", {Use.MESSAGE}),
    ("def f(x): raise ValueError('Too late now' if x else 7)", {Use.MESSAGE}),
    ("def f(x): raise Refused(x, [7])", {Use.ERROR_DATA}),
    ("def f(x):\n n = 7\n try: n = x()\n except OSError: return n", {Use.RETURNED}),
    ("def f(x):\n log.info(x)\n x = 7", set()),
]


@pytest.mark.parametrize(("source", "uses"), CASES)
def test_where_a_value_ends_up(source, uses):
    program = Codebase({"shop.py": source})
    nodes = ast.walk(program.modules["shop.py"])
    (seven,) = (node for node in nodes if isinstance(node, ast.Constant) and node.value == 7)

    assert uses_of(program, seven) == uses
