import pytest

#: What each case is, its rules, its score, and source with the change marked.
CASES = [
    (
        "a figure in the output of a command",
        "printed-value",
        56,
        """
        import argparse
        def main(rows):
            total = len(rows) «-→+» 1
            print(f"Rows read: {total}")
        """,
    ),
    ("a printed result", "printed-value", 56, "def main(n): print(«n * 2→None»)"),
    ("a timeout", "tuning-number", 44, "def f(client): return client.fetch(timeout=«30→31»)"),
    (
        "a dropped encoding",
        "platform-encoding",
        45,
        'def f(path): return open(path«, encoding="utf-8"→»)',
    ),
    ("an assertion", "internal-assertion", 42, "def f(n): assert n «>→>=» 0"),
    (
        "a warning's category",
        "warning-category",
        55,
        """
        import warnings
        def f(): warnings.warn("old", «DeprecationWarning→None»)
        """,
    ),
    (
        "an attribute's placeholder",
        "placeholder",
        37,
        """
        class A:
            def __init__(self): self.link = «None→""»
            def open(self): self.link = connect()
        """,
    ),
    (
        "a public result that is None for False",
        "falsy-flag",
        40,
        "def f(): return dict(ok=«False→None»)",
    ),
    (
        "the value in a mapping used as a set",
        "filler",
        38,
        'def f(self, key): self._order[key] = «None→""»',
    ),
    (
        "an argument that the callee can compute",
        "recomputed-argument",
        54,
        """
        def expire(now=None):
            if now is None:
                now = clock()
            drop(now)
        def f(): expire(«clock()→None»)
        """,
    ),
    (
        "a tag in a cache key",
        "key-tag",
        39,
        """
        def f(n):
            key = ("«square→SQUARE»", n)
            return lookup(key)
        """,
    ),
    (
        "a position in a list",
        "insert-position",
        48,
        "def f(rules, rule): rules.insert(«0→1», rule)",
    ),
    ("an empty fallback", "empty-fallback", 50, 'def f(name): return len(name or "«→XXXX»")'),
    (
        "a sentence that is returned",
        "sentence",
        46,
        'def f(): return "«a moment ago→A MOMENT AGO»"',
    ),
    ("the key of a KeyError", "missing-key", 52, "def f(key): raise KeyError(«key→None»)"),
    (
        "a result that nothing reads",
        "unused-result",
        38,
        """
        def f(text):
            number = «int(text)→None»
        """,
    ),
]


@pytest.mark.parametrize(
    ("rules", "score", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_uncertain(rank, rules, score, source):
    found = rank(source)

    assert (found["tier"], found["rules"], found["score"]) == ("uncertain", rules.split(), score)
