"""Each of these values is only logged, so the change matters only if the mutant raises."""

import pytest


def logging_of(expression):
    return f"def f(x):\n n = «x.size→None»\n log.info({expression})"


@pytest.mark.parametrize(
    "expression", ["n + 1", "n < 1", "n[0]", "n.real", "*n", "len(n)", 'f"{n:.2f}"', '"%d" % n']
)
def test_none_is_refused(rank, expression):
    assert rank(logging_of(expression))["rules"][0] == "crash"


@pytest.mark.parametrize(
    "expression", ["n == 1", "x[n]", "n.__class__", "str(n)", 'f"{n}"', 'f"{n!r:>9}"', '"%s" % n']
)
def test_none_is_shown(rank, expression):
    assert rank(logging_of(expression))["rules"] == ["logging"]


@pytest.mark.parametrize(
    ("expression", "rule"),
    [
        ('"%(n)s" % {"«n→N»": x}', "crash"),
        ('{"«n→N»": x}', "logging"),
        ('_("%(a)s %(b)s", «a=x, →»b=x)', "crash"),
        # With no values at all, the text is shown as it is.
        ('_("%(a)s", «a=x→»)', "logging"),
    ],
)
def test_a_field_loses_its_value(rank, expression, rule):
    assert rank(f"def f(x): log.info({expression})")["rules"][0] == rule
