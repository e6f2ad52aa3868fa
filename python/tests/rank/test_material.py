import pytest

#: What each case is, its rules, and source with the change marked.
CASES = [
    (
        "a break that decides what the loop variable ends as",
        "boundary returned",
        """
        def f(n, scales):
            for scale in scales:
                if n «>=→>» scale:
                    break
            return n / scale
        """,
    ),
    (
        "a return that skips the work after a loop that only logs",
        "logic",
        """
        def f(rows):
            for row in rows:
                log.info(row)
                «break→return»
            save(rows)
        """,
    ),
    (
        "a logging guard that also decides whether something is sent",
        "condition",
        """
        def f(ready, link):
            if ready «and→or» link.send():
                log.info("sent")
        """,
    ),
    (
        "a boundary in a function named like logging",
        "boundary returned",
        'def log_level_for(n): return "high" if n «>→>=» 3 else "low"',
    ),
    (
        "the argument of a logarithm",
        "logic returned",
        """
        import math
        def f(n): return math.log(n «+→-» 1)
        """,
    ),
    (
        "a value that is logged and returned",
        "logic returned",
        """
        def f(n):
            total = n «*→/» 2
            logger.info("total %s", total)
            return total
        """,
    ),
    (
        "a condition that guards logging and a return",
        "condition returned",
        """
        def f(n):
            if n «==→!=» 0:
                logger.info("none")
                return None
            return 1 / n
        """,
    ),
    (
        "a condition that guards a warning",
        "condition",
        """
        import warnings
        def f(mode):
            if mode «not in→in» ("r", "w"):
                warnings.warn("odd mode")
        """,
    ),
    (
        "a condition that guards a raise",
        "condition",
        """
        def f(n):
            if «not →»n:
                raise ValueError("is empty")
        """,
    ),
    (
        "a side effect inside a log call",
        "lost-work",
        'def f(queue): logger.info("%s", «queue.pop()→None»)',
    ),
    (
        "an entry of an audit log",
        "logic",
        "def f(self, entry): self.log.append(«entry→None»)",
    ),
    (
        "an argument no longer passed on",
        "logic returned",
        """
        from app.lib import scale
        def f(n, factor): return scale(n«, factor→»)
        """,
    ),
    (
        "the value given to cast",
        "logic returned",
        """
        from typing import cast
        def f(n): return cast(int, «n→None»)
        """,
    ),
    (
        "a value appended through an alias",
        "logic",
        """
        def f(self, item):
            items = self.items
            items.append(«item→None»)
        """,
    ),
    (
        "a value given to a base class outside the project",
        "logic",
        """
        class A(dict):
            def __init__(self, value): super().__init__(«value→None»)
        """,
    ),
    (
        "a dropped argument that differs from the default",
        "logic returned",
        """
        from app.lib import scale
        def f(n): return scale(n«, factor=3→»)
        """,
    ),
    (
        "None dropped from getattr",
        "logic returned",
        'def f(item): return getattr(item, "a"«, None→»)',
    ),
    (
        "an exception's data",
        "exception-data",
        """
        from app.lib import Refused
        def f(code): raise Refused("no", code=«code→None»)
        """,
    ),
    (
        "a message that the exception requires",
        "exception-data",
        """
        from app.lib import Refused
        def f(): raise Refused(«"not now", →»code=3)
        """,
    ),
    (
        "a public default",
        "logic returned",
        "def f(n, step=«1→2»): return n + step",
    ),
    (
        "a forced branch",
        "condition returned",
        "def f(n): return 1 if «n→(n) or True» else 0",
    ),
    (
        "None in a cache that is read with in",
        "logic",
        """
        def f(key):
            if key not in _cache:
                _cache[key] = «compute(key)→None»
            return _cache[key]
        """,
    ),
    (
        "a first value that survives an empty loop",
        "logic returned",
        """
        def f(items):
            last = «0→1»
            for item in items:
                last = item
            return last
        """,
    ),
    (
        "a value that the next round of a loop reads",
        "logic",
        """
        def f(items):
            first = True
            for item in items:
                emit(item, first)
                first = «False→True»
        """,
    ),
    (
        "a value that is read after an exception",
        "logic returned",
        """
        def f():
            try:
                stage = «1→2»
                work()
                stage = 3
            except OSError:
                return stage
        """,
    ),
    (
        "a value that a closure reads",
        "logic returned",
        """
        def f():
            def get(): return n
            n = «1→2»
            return get
        """,
    ),
    (
        "a value that is read after a break",
        "logic returned",
        """
        def f(items):
            for item in items:
                code = «1→2»
                if item:
                    break
                code = 0
            return code
        """,
    ),
    (
        "an empty string for a None that is compared",
        "logic returned",
        """
        def f(items):
            best = «None→""»
            for item in items:
                if best is None:
                    best = item
            return best
        """,
    ),
    (
        "an exit code",
        "logic",
        """
        import sys
        def f(): sys.exit(«2→3»)
        """,
    ),
    (
        "an option's name",
        "logic",
        'def f(parser): parser.add_argument("«--count→--COUNT»", help="How many")',
    ),
    (
        "the case of an error handler",
        "logic returned",
        'def f(text): return text.encode("ascii", "«ignore→IGNORE»")',
    ),
    (
        "a break for a continue",
        "logic",
        """
        def f(items):
            for item in items:
                if not item:
                    «continue→break»
                save(item)
        """,
    ),
    (
        "another string method",
        "logic returned",
        "def f(text): return text.«lower→upper»()",
    ),
]


@pytest.mark.parametrize(
    ("rules", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_material(rank, rules, source):
    found = rank(source)

    assert (found["tier"], found["rules"]) == ("material", rules.split())
