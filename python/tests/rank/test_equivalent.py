import pytest

#: What each case is, its rules, and source with the change marked.
CASES = [
    (
        "a constant that folds to the same value",
        "identical-bytecode",
        "def f(n): return n + 60 «*→**» 1",
    ),
    (
        "the type given to cast",
        "type-only",
        """
        import typing as t
        def f(n): return t.cast(«int→None», n)
        """,
    ),
    (
        "the case of a codec",
        "ignored-case",
        'def f(text): return text.encode("«latin-1→LATIN-1»")',
    ),
    ("the case of a number's name", "ignored-case", 'def f(): return float("«inf→INF»")'),
    (
        "a dropped argument that equals the default in another file",
        "default-argument",
        """
        from app.lib import scale
        def f(n): return scale(n«, factor=2→»)
        """,
    ),
    (
        "a dropped argument that equals the standard library's default",
        "default-argument",
        """
        import json
        def f(data): return json.dumps(data«, sort_keys=False→»)
        """,
    ),
    (
        "None dropped from get",
        "default-argument",
        'def f(table): return table.get("a"«, None→»)',
    ),
    ("zero dropped from range", "default-argument", "def f(n): return list(range(«0, →»n))"),
    (
        "a split limit when the first piece is taken",
        "unused-split-limit",
        'def f(text): return text.split(":", «1→2»)[0]',
    ),
]


@pytest.mark.parametrize(
    ("rules", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_likely_equivalent(rank, rules, source):
    found = rank(source)

    assert (found["tier"], found["rules"]) == ("likely equivalent", rules.split())


@pytest.mark.parametrize(
    "source",
    [
        # At a tie, the other branch's effect is lost.
        "def f(n, cap, rows):\n if n «>→>=» cap: return cap\n rows.append(n)\n return n",
        "def f(n, x):\n if n «>→>=» x.best: x.best = n",
        # The loop ends early, or never.
        "def f(x):\n while True:\n  x.step()\n  if x.a «==→!=» x.b: return",
        "class A:\n def hook(self, n): return None\n def f(self, n): self.hook(«n→None»)",
        "class A(BaseModel):\n kind: Literal['«a→A»']",
        "def g(rows=[]): rows.append(1)\ndef f(): g(«rows=[]→»)",
        "import numpy\ndef f(x): return numpy.split(x, «2→3»)[0]",
        "import re\ndef f(x): return re.split(',', «x→x.name»)[0]",
        "def f(x): return x.split(':', «0→1»)[0]",
        "def f(db): return db.execute('«SELECT a AS n FROM b→SELECT A AS N FROM B»')",
    ],
)
def test_a_change_that_only_looks_equivalent_is_material(rank, source):
    assert rank(source)["tier"] == "material"
