"""The rules on changes that mutmut does not make."""

import pytest

#: The tier, the deciding rule, and source with the change marked.
CASES = [
    ("material", "logic", 'def f(x):\n if x: «raise ValueError("No")→pass»'),
    ("material", "logic", "def f(db): «db.commit()→pass»"),
    ("material", "logic", 'def f(queue): «print("Took", queue.pop())→pass»'),
    ("material", "logic", "async def f(bank): «await →»bank.refund()"),
    ("material", "logic", "«@login_required\n→»@cache\ndef f(): return 1"),
    ("material", "logic", "def f(x):\n «with x.lock→if True»: x.n += 1"),
    ("material", "logic", "def f(x):\n try: x()\n except «OSError→Exception»: pass"),
    ("material", "logic", "def f(x):\n try: x()\n except «OSError→()»: pass"),
    ("material", "logic", "class A(B):\n def «→XX»save(self): super().save()"),
    ("material", "logic", "class A(«LoginRequired, →»View): pass"),
    ("material", "logic", "PERMISSIONS = [«IsAdmin→»]"),
    ("material", "logic", 'RATES = {«"a": 1, →»"b": 2}'),
    ("material", "logic", "def f(x): return «sorted(x)→x»"),
    ("material", "logic", "def f(x): return x.filter(a=1)«.filter(b=2)→»"),
    ("material", "logic", "def f(x): return «min→max»(x)"),
    ("material", "condition", "def f(x):\n if «x.is_open→True»: x.close()"),
    ("material", "condition", "def f(x): return [n for n in x if «n→True»]"),
    ("material", "condition", "if «HAS_YAML→False»: import yaml"),
    ("material", "condition", "def f(x):\n class A:\n  if «x→False»: size = 1\n return A"),
    ("material", "logic", 'def f(x): return f"«→XX»{x}.csv"'),
    ("material", "logic", "def ok(r): assert r\ndef f(x): «ok(x.login())→pass»"),
    ("uncertain", "sentence", 'def f(x): return f"«→XX»{x} is not here"'),
    ("cosmetic", "speed-only", "«@functools.lru_cache(64)\n→»def f(x): return x * 2"),
    ("cosmetic", "speed-only", "import time\ndef f(): «time.sleep(1)→pass»"),
    ("cosmetic", "notice-text", 'def f(): «print("All is done")→pass»'),
    ("cosmetic", "logging", 'def f(x):\n if «x→True»: log.info("Hi")'),
]


@pytest.mark.parametrize(("tier", "rule", "source"), CASES)
def test_the_deciding_rule(rank, tier, rule, source):
    found = rank(source)

    assert (found["tier"], found["rules"][0]) == (tier, rule)
