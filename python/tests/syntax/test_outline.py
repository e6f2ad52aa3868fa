import pytest

from mutsieve.syntax.nodes import UNREADABLE, why_unreadable
from mutsieve.syntax.outline import outline

SOURCE = b'''\
@dataclass
class Cart:
    @(
        cache()
    )
    def total(self):
        """Docstring."""
        if (self.a
                and self.b):
            return f(
                1)
        match self.c:
            case 1:
                pass
    class Inner:
        def nested(self): pass
if DEBUG:
    def conditional(): pass
'''


def test_a_method_with_its_statements():
    (function,) = outline(SOURCE)["functions"]
    assert function == {
        "name": "total",
        "className": "Cart",
        "decorators": ["cache"],
        "firstLine": 3,
        "defLine": 6,
        "bodyLine": 7,
        "docstringEndLine": 7,
        "endLine": 14,
        "statements": [
            (7, 7, 7),
            (8, 9, 8),
            (10, 11, 10),
            (12, 12, 12),
            (13, 13, 12),
            (14, 14, 14),
        ],
    }


def test_what_mutmut_leaves_out():
    found = outline(SOURCE)
    assert found["decoratedClasses"] == [(1, 2)]
    assert found["outOfReach"] == [
        {"name": "nested", "line": 16},
        {"name": "conditional", "line": 18},
    ]


def test_an_expression_that_is_too_deep():
    found = outline(b"def f(): return " + b" + ".join([b"1"] * 90))
    assert found == {"problem": "f nests an expression over 80 deep"}


def test_a_syntax_error_is_named_with_its_line():
    with pytest.raises(UNREADABLE) as caught:
        outline(b"\nf(")
    assert why_unreadable(caught.value) == "it has a syntax error on line 2: '(' was never closed"
