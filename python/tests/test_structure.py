import pytest

from mutsieve.structure import structure


def of(source):
    return structure(source.encode())


def differences(before, after):
    def parts(source):
        found = of(source)
        return {
            "functions": [(each["name"], each["digest"]) for each in found["functions"]],
            "statements": found["statements"],
            "docstrings": found["docstrings"],
        }

    return [name for name, part in parts(before).items() if part != parts(after)[name]]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("def f(a): return 'x'", '# why\ndef f(\n  a,\n):\n  return "x"', []),
        ("import a, b", "import a\nimport b", []),
        ("from m import a, b", "from m import a\nfrom m import b", []),
        ("from m import a", "from n import a", ["statements"]),
        ("def f(): return 1", "def f(): return 1.0", ["functions"]),
        ("class C:\n def f(s): 1", "class C:\n def f(s): 2", ["functions"]),
        ("def f(a=1): pass", "def f(a=2): pass", ["functions", "statements"]),
        ("def f(): pass", "@cache\ndef f(): pass", ["functions", "statements"]),
        ("def test_f(): pass", "@mark\ndef test_f(): pass", ["functions"]),
        ("class C:\n A = 1", "class C:\n A = 2", ["statements"]),
        ("if a:\n def f(): 1", "if a:\n def f(): 2", ["statements"]),
        ("'old'", "'new'", ["docstrings"]),
        ("def f():\n 'old'\n 1", "def f():\n 'new'\n 1", ["docstrings"]),
        ("def f():\n 'a'\n 1\ndef g(): 1", "def f(): 1\ndef g():\n 'a'\n 1", ["docstrings"]),
        ("@command\ndef f(): 'old'", "@command\ndef f(): 'new'", ["functions", "statements"]),
        ("class C(Model): 'old'", "class C(Model): 'new'", ["statements"]),
    ],
)
def test_the_parts_that_an_edit_changes(before, after, expected):
    assert differences(before, after) == expected


@pytest.mark.parametrize(
    ("source", "kind", "binds"),
    [
        ("import os.path", "definition", ["os"]),
        ("from a import b as c", "definition", ["c"]),
        ("from a import *", "definition", ["*"]),
        ("from __future__ import annotations", "definition", ["__future__", "annotations"]),
        ("async def f(): g()", "definition", ["f"]),
        ("class C: pass", "value", ["C"]),
        ("a, b = f()", "value", ["a", "b"]),
        ("a: int = 1", "value", ["a"]),
        ("try:\n import a\nexcept E:\n b = 1", "value", ["a", "b"]),
        ("if __name__ == '__main__': main()", "value", ["__main__"]),
        ("if __name__ == '__main__': pass\nelse: main()", "effect", []),
        ("f()", "effect", []),
        ("a += 1", "effect", ["a"]),
        ("a.b = 1", "effect", ["a"]),
        ("del a[0]", "effect", ["a"]),
        ("for a in b: f(a)", "effect", ["a"]),
        ("match a:\n case 1: raise E", "effect", []),
    ],
)
def test_what_a_statement_is_and_binds(source, kind, binds):
    (statement,) = of(source)["statements"]
    assert (statement["kind"], statement["binds"]) == (kind, binds)


def test_a_function_runs_from_its_decorator_to_its_last_line():
    functions = of("class A:\n class B:\n  @x\n  def f(s):\n   def g(): 1\ndef h(): 1")["functions"]
    assert [(f["name"], f["firstLine"], f["endLine"]) for f in functions] == [
        ("A.B.f", 3, 5),
        ("h", 6, 6),
    ]


def test_mentions_and_imports():
    found = of("def f():\n from a.b import c\n new = getattr(x.y, 'z', 'not a name')\nsetup(LEVEL)")
    assert found["mentions"] == ["LEVEL", "getattr", "setup", "x", "y", "z"]
    assert found["imports"] == ["a", "b", "c"]
    assert [each["mentions"] for each in found["statements"]] == [[], ["LEVEL", "setup"]]


def test_readers_of_docstrings():
    sources = ["f.__doc__", "import doctest", "add(help='text')"]
    assert [of(source)["readsDocstrings"] for source in sources] == [True, True, False]
