import pytest

#: What each case is, its rules, its score, and source with the change marked.
CASES = [
    (
        "the words in the output of a command",
        "printed-text",
        26,
        """
        import argparse
        def main(total): print("«Total→TOTAL»: %d" % total)
        """,
    ),
    ("a logged value", "logging", 16, 'def f(n): logger.info("got %s", «n→None»)'),
    (
        "a value that only feeds a log line",
        "logging",
        16,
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
        16,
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
        16,
        """
        from app.lib import note
        def f(n): note(n «+→-» 1)
        """,
    ),
    (
        "a print under a debug flag",
        "logging",
        16,
        """
        def f(n, debug):
            if debug:
                print(«n→None»)
        """,
    ),
    (
        "a condition that only guards logging",
        "logging-guard",
        19,
        """
        def f(n):
            if n «>→>=» 100:
                logger.warning("large")
            return n
        """,
    ),
    (
        "an early return that skips only logging",
        "logging-guard",
        19,
        """
        def report(self, n):
            if «not →»self.verbose:
                return
            self.log.info(n)
        """,
    ),
    ("a metric's name", "metrics", 21, 'def f(self): self.metrics.increment("«orders→ORDERS»")'),
    ("a printed message", "printed-text", 26, 'def f(n): print("«Saved rows→SAVED ROWS»", n)'),
    (
        "an exception's message",
        "exception-wording",
        22,
        'def f(): raise ValueError("«bad→XXbadXX»")',
    ),
    (
        "a message built over several statements",
        "exception-wording",
        22,
        """
        def f(names):
            parts = []
            for name in names:
                parts.append(name.«lower→upper»())
            raise ValueError("Unknown names: " + ", ".join(parts))
        """,
    ),
    (
        "a message from a private helper",
        "exception-wording",
        22,
        """
        def _plural_s(items): return "s" if len(items) «>→>=» 1 else ""
        def f(items): raise ValueError(f"Missing key{_plural_s(items)}")
        """,
    ),
    (
        "the message of a project's exception",
        "exception-wording",
        22,
        """
        from app.lib import Refused
        def f(): raise Refused("«no→NO»", code=3)
        """,
    ),
    (
        "an exception without its message",
        "lost-message",
        30,
        'def f(n): raise ValueError(«f"{n} is too large"→None»)',
    ),
    (
        "a warning's text",
        "warning-wording",
        22,
        """
        from warnings import warn
        def f(): warn("«Old call→old call»", DeprecationWarning)
        """,
    ),
    (
        "stacklevel",
        "stacklevel",
        25,
        """
        import warnings
        def f(): warnings.warn("old", stacklevel=«2→3»)
        """,
    ),
    (
        "a repr",
        "repr-text",
        24,
        """
        class A:
            def __repr__(self): return "A(%r)" % «self.x→None»
        """,
    ),
    (
        "argparse help",
        "help-text",
        20,
        'def f(parser): parser.add_argument("--n", help="«How many→how many»")',
    ),
    (
        "a dropped metavar",
        "help-text",
        20,
        'def f(parser): parser.add_argument("--n"«, metavar="N"→»)',
    ),
    (
        "a validator's complaint",
        "complaint-wording",
        31,
        """
        def check(age):
            errors = []
            if age < 0:
                errors.append("«Age must be positive→AGE MUST BE POSITIVE»")
            return errors
        """,
    ),
    (
        "the size of a chunk read in a loop",
        "speed-only",
        32,
        """
        def f(file, digest):
            while chunk := file.read(«4096→4097»):
                digest.update(chunk)
        """,
    ),
    (
        "a hash",
        "speed-only",
        32,
        """
        class A:
            def __hash__(self): return hash(«self.x→None»)
        """,
    ),
    (
        "a memo that always misses",
        "cache-miss",
        33,
        """
        def f(key):
            found = «_cache.get(key)→None»
            if found is None:
                found = _cache[key] = compute(key)
            return found
        """,
    ),
]


@pytest.mark.parametrize(
    ("rules", "score", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_cosmetic(rank, rules, score, source):
    found = rank(source)

    assert (found["tier"], found["rules"], found["score"]) == ("cosmetic", rules.split(), score)
