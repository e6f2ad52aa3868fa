import pytest

from mutsieve.syntax.analysis import analyse

SOURCE = '''"""Shop."""
import os.path as p, re
from ..base import Base


class Cart(Base):
    """A cart."""

    @functools.cached_property
    def size(self):
        def inner():
            return 1

    def _drop(self): ...

    def __len__(self): ...


async def scan(a, /, b: int = 1, *rest, c, d=2, **more) -> str:
    for x in a:
        while x:
            yield [y for y in x if y]
    try:
        assert b
    except OSError:
        raise
    match c:
        case 1 if d:
            return
    if rest:
        return 1 if more else (lambda: 2 if a else 3)
'''


@pytest.fixture
def module():
    return analyse(SOURCE)


@pytest.fixture
def scan(module):
    return module["functions"][-1]


def rows(items, *fields):
    return [tuple(item[field] for field in fields or item) for item in items]


def test_imports_and_classes(module):
    assert (module["source"], module["docstring"]) == (SOURCE, "Shop.")
    assert rows(module["imports"]) == [
        ("os.path", [], 2, "import os.path as p"),
        ("re", [], 2, "import re"),
        ("..base", ["Base"], 3, "from ..base import Base"),
    ]
    assert rows(module["classes"], "name", "docstring", "bases", "methods", "line", "endLine") == [
        ("Cart", "A cart.", ["Base"], ["size", "_drop", "__len__"], 6, 16)
    ]


def test_each_function_has_its_kind_and_its_place(module):
    fields = "qualifiedName", "className", "kind", "isPublic", "isNested", "firstLine", "line"
    assert rows(module["functions"], *fields) == [
        ("Cart.size", "Cart", "property", True, False, 9, 10),
        ("Cart.size.inner", None, "function", False, True, 11, 11),
        ("Cart._drop", "Cart", "method", False, False, 14, 14),
        ("Cart.__len__", "Cart", "method", True, False, 16, 16),
        ("scan", None, "function", True, False, 19, 19),
    ]


def test_the_signature(scan):
    assert scan["signature"] == "async def scan(a, /, b: int=1, *rest, c, d=2, **more) -> str"
    assert (scan["isAsync"], scan["isGenerator"], scan["returnAnnotation"]) == (True, True, "str")
    assert rows(scan["parameters"]) == [
        ("a", "positional_only", None, None),
        ("b", "positional_or_keyword", "int", "1"),
        ("rest", "var_positional", None, None),
        ("c", "keyword_only", None, None),
        ("d", "keyword_only", None, "2"),
        ("more", "var_keyword", None, None),
    ]


def test_control_flow_leaves_out_inner_scopes(module, scan):
    assert rows(scan["branches"]) == [
        ("filter", 22, "y"),
        ("case", 28, "1 if d"),
        ("if", 30, "rest"),
        ("conditional", 31, "more"),
    ]
    assert rows(scan["loops"]) == [
        ("for", 20, "x in a"),
        ("while", 21, "x"),
        ("comprehension", 22, "y in x"),
    ]
    assert rows(scan["exceptionPaths"]) == [
        ("assert", 24, "b"),
        ("except", 25, "OSError"),
        ("raise", 26, ""),
    ]
    assert rows(scan["returns"], "kind", "line") == [("yield", 22), ("return", 29), ("return", 31)]
    assert module["functions"][0]["returns"] == []


def test_long_code_is_cut_at_120_characters():
    returns = analyse(f"def f():\n return {'a' * 120}\n return {'b' * 121}")["functions"][0]
    assert rows(returns["returns"], "code") == [("a" * 120,), ("b" * 119 + "…",)]
