from difflib import SequenceMatcher

import pytest

from mutsieve.syntax.changed_code import compare

BANK = '''"""A bank."""
from rules import check

LIMIT = 100


@guarded
def pay(user, amount):
    """Pays."""
    check(user)
    log(
        user,
        amount,
    )
    return min(amount, LIMIT)


def close(user=1):
    return user
'''


def compared(after, before=BANK):
    """With the hunks that `git diff --unified=0` would give."""
    steps = SequenceMatcher(None, before.splitlines(), after.splitlines()).get_opcodes()
    hunks = [((a + 1, b), (c + 1, d)) for action, a, b, c, d in steps if action != "equal"]
    reply = compare(before.encode(), after.encode(), hunks)
    return [tuple(change.values()) for change in reply["changes"]], reply["scope"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A bank.", "A bank.\n\nIt pays.\n"),
        ('    """Pays."""\n', ""),
        ("LIMIT = 100", "# The most.\n\nLIMIT  =  100  # Euros."),
        ("        user,\n", "        # Who.\n        user,\n"),
    ],
)
def test_comments_docstrings_and_spacing_are_no_change(old, new):
    assert compared(BANK.replace(old, new)) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("100", "200", ("moduleLevel", 4, 4, (4, 4))),
        ("from rules", "from lax", ("moduleLevel", 2, 2, (2, 2))),
        ("import check", "import check\nimport signals", ("moduleLevel", 3, 3, (3, 3))),
        ("@guarded", "@public", ("decorator", 7, 7, (7, 7))),
        ("user=1", "user=X", ("noMutant", 18, 18, (18, 18))),
        ("        amount,", "        0,", ("noMutant", 13, 13, (13, 13))),
        ("LIMIT)", "LIMIT)  # pragma: no mutate", ("pragma", 15, 15, None)),
        ("def close", "# pragma: no mutate block\ndef close", ("pragma", 18, 18, None)),
        ("@guarded\n", "", ("deletion", 7, 7, None)),
        ("LIMIT = 100\n", "", ("deletion", 6, 6, None)),
        ("def close(user=1):\n    return user\n", "", ("deletion", 15, 15, None)),
        ("LIMIT = 100", "LIMIT = = 100", ("noMutant", 4, 4, None)),
    ],
)
def test_a_change_has_its_kind_its_lines_and_the_lines_that_can_check_it(old, new, change):
    assert compared(BANK.replace(old, new)) == ([change], [])


@pytest.mark.parametrize(
    ("old", "new", "change", "scope"),
    [
        ("    check(user)\n", "", ("deletion", 10, 10, None), [(8, 8), (10, 13)]),
        ("    check(user)", "    # check(user)", ("deletion", 11, 11, None), [(8, 8), (11, 14)]),
        ("    return min(amount, LIMIT)\n", "", ("deletion", 11, 11, None), [(11, 14)]),
        ("        amount,\n", "", ("noMutant", 11, 13, (11, 13)), [(11, 13)]),
    ],
)
def test_a_deletion_brings_the_code_around_it_in_scope(old, new, change, scope):
    assert compared(BANK.replace(old, new)) == ([change], scope)


def test_a_new_functions_header_keywords_and_imports_go_with_its_body():
    code = "import math\ndef f(a):\n  try:\n    return math.e\n  finally:\n    a()\n"
    assert compared(code, before="")[0] == [
        ("noMutant", 2, 2, (2, 6)),
        ("noMutant", 3, 3, (2, 6)),
        ("noMutant", 4, 4, (4, 4)),
        ("noMutant", 5, 5, (2, 6)),
        ("noMutant", 6, 6, (6, 6)),
    ]


def test_moving_a_statement_out_of_its_block_is_a_change():
    before = "if a:\n    b()\n    c()\n"
    assert compared("if a:\n    b()\nc()\n", before)[0] == [("moduleLevel", 3, 3, (3, 3))]


def test_an_edit_under_an_old_pragma_is_put_down_to_it():
    before = "def f():\n    return 1  # pragma: no mutate\n"
    assert compared(before.replace("1", "2"), before)[0] == [("pragma", 2, 2, (2, 2))]


def test_all_is_new_when_the_old_version_could_not_be_parsed():
    assert compared("a = 1", before="a = (")[0] == [("moduleLevel", 1, 1, (1, 1))]
