import pytest

from mutsieve.syntax.structure import structure


def units(source):
    return structure(source.encode())["units"]


def changed(before, after):
    """The kind and name of each unit that only the later version has."""
    old = {unit["digest"] for unit in units(before)}
    return [(unit["kind"], unit["name"]) for unit in units(after) if unit["digest"] not in old]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("def f(): return (1)", "# One.\ndef f():\n    return 1  # One.", []),
        ("def f(): return 1", "def f(): return 2", [("function", "f")]),
        ("def f(a=1): pass", "def f(a=2): pass", [("definition", "f")]),
        ("def f(a=1): pass", "def f(a=g()): pass", [("decorated", "f")]),
        ("@d\ndef f(): 'a'", "@d\ndef f(): 'b'", [("decorated", "f"), ("function", "f")]),
        ("from a import b", "from a import b, c as d", [("definition", "d")]),
        ("from a import b", "from .a import b", [("definition", "b")]),
        ("", "from a import *", [("value", "*")]),
        ("", "from __future__ import annotations", [("value", "annotations")]),
        ("'a'\nA = 1", "'b'\nA = 2 * 3", [("value", ""), ("value", "")]),
        ("", "A = limit(8)", [("effect", "")]),
        ("", "a.b = 1", [("effect", "")]),
        ("", "A += 1", [("effect", "")]),
        ("class A:\n x = 1", "class A:\n x = 2", [("value", "A.")]),
        ("class A(B):\n x = 1", "class A(B):\n x = 2", [("decorated", "A.")]),
        (
            "class A:\n def f(s): 1",
            "class A(B):\n def f(s): 2",
            [("decorated", "A"), ("function", "A.f")],
        ),
    ],
)
def test_an_edit_changes_the_units_that_it_touches(before, after, expected):
    assert changed(before, after) == expected


def test_a_function_spans_its_decorators_and_its_body():
    assert [unit["lines"] for unit in units("\n@d\ndef f():\n    pass")] == [(2, 4), (2, 4)]


def test_imports_are_listed_by_their_parts_wherever_they_stand():
    source = "import a.b, pkg\ndef f(other):\n    from .c import d\n    pkg.sub.f(other.name)"
    assert structure(source.encode())["imports"] == ["a", "b", "c", "d", "pkg", "sub"]
