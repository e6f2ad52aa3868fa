import pytest

#: What each case is, its rules, its score, and source with the change marked.
CASES = [
    (
        "a constant that folds to the same value",
        "identical-bytecode",
        0,
        "def f(n): return n + 60 «*→**» 1",
    ),
    (
        "the type given to cast",
        "type-only",
        2,
        """
        import typing as t
        def f(n): return t.cast(«int→None», n)
        """,
    ),
    (
        "the case of a codec",
        "codec-name",
        3,
        'def f(text): return text.encode("«latin-1→LATIN-1»")',
    ),
    ("the case of a number's name", "ignored-case", 6, 'def f(): return float("«inf→INF»")'),
    (
        "the case of a pattern that ignores case",
        "ignored-case",
        6,
        """
        import re
        def f(text): return re.match("«yes→YES»", text, re.I)
        """,
    ),
    (
        "None for False in a flag",
        "falsy-for-falsy",
        9,
        """
        def f(items):
            found = «False→None»
            for item in items:
                found = found or item.ok
            return 1 if found else 0
        """,
    ),
    (
        "None for False in an option",
        "falsy-for-falsy",
        9,
        "def f(items): return sorted(items, reverse=«False→None»)",
    ),
    (
        "a dropped argument that equals the default in another file",
        "default-argument",
        4,
        """
        from app.lib import scale
        def f(n): return scale(n«, factor=2→»)
        """,
    ),
    (
        "a dropped argument that equals the standard library's default",
        "default-argument",
        4,
        """
        import json
        def f(data): return json.dumps(data«, sort_keys=False→»)
        """,
    ),
    (
        "None dropped from get",
        "default-argument",
        4,
        'def f(table): return table.get("a"«, None→»)',
    ),
    ("zero dropped from range", "default-argument", 4, "def f(n): return list(range(«0, →»n))"),
    (
        "a dest that argparse derives",
        "implied-option-setting",
        6,
        'def f(parser): parser.add_argument("-n", "--dry-run"«, dest="dry_run"→»)',
    ),
    (
        "a value overwritten on every path",
        "unread-value",
        8,
        """
        def f(n):
            sign = «0→1»
            if n < 0:
                sign = -1
            else:
                sign = 1
            return sign
        """,
    ),
    (
        "a clamp",
        "tie-between-equals",
        12,
        """
        def f(n, top):
            if n «>→>=» top:
                n = top
            return n
        """,
    ),
    (
        "a split limit when the first piece is taken",
        "unused-split-limit",
        7,
        'def f(text): return text.split(":", «1→2»)[0]',
    ),
    (
        "return for the last loop's break",
        "return-for-last-break",
        5,
        '''
        def f(items):
            """Polls until one stops."""
            for item in items:
                if item.stop():
                    «break→return»
                item.poll(5)
        ''',
    ),
]


@pytest.mark.parametrize(
    ("rules", "score", "source"), [pytest.param(*case, id=name) for name, *case in CASES]
)
def test_is_likely_equivalent(rank, rules, score, source):
    found = rank(source)

    assert (found["tier"], found["rules"], found["score"]) == (
        "likely equivalent",
        rules.split(),
        score,
    )
