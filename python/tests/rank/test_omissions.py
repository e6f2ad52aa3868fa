"""The rules on changes that mutmut does not make."""

import pytest

#: The tier, the deciding rule, and source with the change marked.
CASES = [
    ("material", "lost-raise", 'def f(x):\n if x: «raise ValueError("No")→pass»'),
    ("material", "lost-statement", "def f(db): «db.commit()→pass»"),
    ("material", "lost-statement", 'def f(queue): «print("Took", queue.pop())→pass»'),
    ("material", "lost-await", "async def f(bank): «await →»bank.refund()"),
    ("material", "lost-decorator", "«@login_required\n→»@cache\ndef f(): return 1"),
    ("material", "lost-manager", "def f(x):\n «with x.lock→if True»: x.n += 1"),
    ("material", "wider-handler", "def f(x):\n try: x()\n except «OSError→Exception»: pass"),
    ("material", "lost-handler", "def f(x):\n try: x()\n except «OSError→()»: pass"),
    ("material", "lost-override", "class A(B):\n def «→XX»save(self): super().save()"),
    ("material", "lost-base", "class A(«LoginRequired, →»View): pass"),
    ("material", "lost-entry", "PERMISSIONS = [«IsAdmin→»]"),
    ("material", "lost-entry", 'RATES = {«"a": 1, →»"b": 2}'),
    ("material", "lost-step", "def f(x): return «sorted(x)→x»"),
    ("material", "lost-step", "def f(x): return x.filter(a=1)«.filter(b=2)→»"),
    ("material", "other-function", "def f(x): return «min→max»(x)"),
    ("material", "condition", "def f(x):\n if «x.is_open→True»: x.close()"),
    ("material", "condition", "def f(x): return [n for n in x if «n→True»]"),
    ("material", "condition", "if «HAS_YAML→False»: import yaml"),
    ("material", "condition", "def f(x):\n class A:\n  if «x→False»: size = 1\n return A"),
    ("material", "text-value", 'def f(x): return f"«→XX»{x}.csv"'),
    ("material", "lost-work", "def ok(r): assert r\ndef f(x): «ok(x.login())→pass»"),
    ("uncertain", "lost-copy", "def f(x):\n for n in «list(x)→x»: n.close()"),
    ("uncertain", "lost-notice", 'from flask import flash\ndef f(): «flash("Saved")→pass»'),
    ("uncertain", "sentence", 'def f(x): return f"«→XX»{x} is not here"'),
    ("cosmetic", "speed-only", "«@functools.lru_cache(64)\n→»def f(x): return x * 2"),
    ("cosmetic", "speed-only", "import time\ndef f(): «time.sleep(1)→pass»"),
    ("cosmetic", "printed-text", 'def f(): «print("All is done")→pass»'),
    ("cosmetic", "logging-guard", 'def f(x):\n if «x→True»: log.info("Hi")'),
]


@pytest.mark.parametrize(("tier", "rule", "source"), CASES)
def test_the_deciding_rule(rank, tier, rule, source):
    found = rank(source)

    assert (found["tier"], found["rules"][0]) == (tier, rule)
