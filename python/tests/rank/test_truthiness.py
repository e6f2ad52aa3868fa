import pytest

ONLY_TESTED = [
    "ON = «False→None»\ndef f(): return 1 if ON else 2",
    "def f(strict=«False→None»): return not strict",
    "def g(strict): return 1 if strict else 2\ndef f(): return g(«False→None»)",
    "def _is_on(): return «False→None»\ndef f(): return 1 if _is_on() else 2",
    'def f(x):\n name = «None→""»\n if x: name = x()\n if name: return name.upper()',
    'def f(x):\n name = «None→""»\n if x: name = x()\n return 1 if name and name.ok else 2',
]
TOLD_APART = [
    "ON = «False→None»\ndef f(): return ON",
    "def f(n=«0→None»): return -n",
    "def g(strict): return strict\ndef f(): return g(«False→None»)",
    "def _is_on(): return «False→None»\ndef f(): return [_is_on()]",
    'def f(x):\n name = «None→""»\n if x: name = x()\n if x.ok: return name',
    'def f(x):\n name = «None→""»\n if x: name = x()\n if name or x: return name',
]


@pytest.mark.parametrize("source", ONLY_TESTED)
def test_falsy_values_are_alike_where_only_their_truth_is_asked(rank, source):
    assert rank(source)["rules"] == ["falsy-for-falsy"]


@pytest.mark.parametrize("source", TOLD_APART)
def test_falsy_values_differ_where_the_value_is_used(rank, source):
    assert rank(source)["tier"] != "likely equivalent"
