import pytest

#: What each case is, its rules, and source with the change marked.
CASES = [
    (
        "a figure in the output of a command",
        "printed-value",
        """
        import argparse
        def main(rows):
            total = len(rows) «-→+» 1
            print(f"Rows read: {total}")
        """,
    ),
    ("a printed result", "printed-value", "def main(n): print(«n * 2→None»)"),
    (
        "an attribute's placeholder",
        "falsy-flag",
        """
        class A:
            def __init__(self): self.link = «None→""»
            def open(self): self.link = connect()
        """,
    ),
    (
        "a public result that is None for False",
        "falsy-flag",
        "def f(): return dict(ok=«False→None»)",
    ),
    (
        "the value in a mapping used as a set",
        "falsy-flag",
        'def f(self, key): self._order[key] = «None→""»',
    ),
    (
        "a sentence that is returned",
        "sentence",
        'def f(): return "«a moment ago→A MOMENT AGO»"',
    ),
    (
        "a result that nothing reads",
        "unused-result",
        """
        def f(text):
            number = «int(text)→None»
        """,
    ),
]


@pytest.mark.parametrize(
    ("rules", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_uncertain(rank, rules, source):
    found = rank(source)

    assert (found["tier"], found["rules"]) == ("uncertain", rules.split())


@pytest.mark.parametrize(
    ("test", "tier"), [("self.name", "uncertain"), ("self.name is None", "material")]
)
def test_falsy_values_differ_where_they_are_compared(rank, test, tier):
    source = f'def f(self): self.name = «None→""»\ndef g(self): return 1 if {test} else 2'

    assert rank(source)["tier"] == tier
