import pytest

#: What each case is, its rules, and source with the change marked.
CASES = [
    (
        "the words in the output of a command",
        "notice-text",
        """
        import argparse
        def main(total): print("«Total→TOTAL»: %d" % total)
        """,
    ),
    ("a logged value", "logging", 'def f(n): logger.info("got %s", «n→None»)'),
    (
        "a value that only feeds a log line",
        "logging",
        """
        import time
        def f(job):
            started = time.monotonic()
            job.run()
            took = time.monotonic() «-→+» started
            log.debug(f"took {took}")
        """,
    ),
    (
        "a counter that is only logged",
        "logging",
        """
        def f(rows):
            seen = 0
            for row in rows:
                seen «+=→=» 1
                save(row)
            logger.info("%d rows", seen)
        """,
    ),
    (
        "a value that the project's own helper only logs",
        "logging",
        """
        from app.lib import note
        def f(n): note(n «+→-» 1)
        """,
    ),
    (
        "a condition that only guards logging",
        "logging",
        """
        def f(n):
            if n «>→>=» 100:
                logger.warning("large")
            return n
        """,
    ),
    (
        "an early return that skips only logging",
        "logging",
        """
        def report(self, n):
            if «not →»self.verbose:
                return
            self.log.info(n)
        """,
    ),
    ("a metric's name", "logging", 'def f(self): self.metrics.increment("«orders→ORDERS»")'),
    ("a printed message", "notice-text", 'def f(n): print("«Saved rows→SAVED ROWS»", n)'),
    (
        "an exception's message",
        "exception-wording",
        'def f(): raise ValueError("«bad→XXbadXX»")',
    ),
    (
        "a message from a private helper",
        "exception-wording",
        """
        def _plural_s(items): return "s" if len(items) «>→>=» 1 else ""
        def f(items): raise ValueError(f"Missing key{_plural_s(items)}")
        """,
    ),
    (
        "the message of a project's exception",
        "exception-wording",
        """
        from app.lib import Refused
        def f(): raise Refused("«no→NO»", code=3)
        """,
    ),
    (
        "an exception without its message",
        "exception-wording",
        'def f(n): raise ValueError(«f"{n} is too large"→None»)',
    ),
    (
        "a warning's text",
        "exception-wording",
        """
        from warnings import warn
        def f(): warn("«Old call→old call»", DeprecationWarning)
        """,
    ),
    (
        "stacklevel",
        "exception-wording",
        """
        import warnings
        def f(): warnings.warn("old", stacklevel=«2→3»)
        """,
    ),
    (
        "a repr",
        "repr-text",
        """
        class A:
            def __repr__(self): return "A(%r)" % «self.x→None»
        """,
    ),
    (
        "argparse help",
        "help-text",
        'def f(parser): parser.add_argument("--n", help="«How many→how many»")',
    ),
    (
        "a dropped metavar",
        "help-text",
        'def f(parser): parser.add_argument("--n"«, metavar="N"→»)',
    ),
    (
        "a hash",
        "speed-only",
        """
        class A:
            def __hash__(self): return hash(«self.x→None»)
        """,
    ),
]


@pytest.mark.parametrize(
    ("rules", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_cosmetic(rank, rules, source):
    found = rank(source)

    assert (found["tier"], found["rules"]) == ("cosmetic", rules.split())
