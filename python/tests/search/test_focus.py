import pytest

from mutsieve.search.focus import Focus

SOURCE = """
def fee(a):
    if a['w'] and 'x' in a and a.get('y') and a.getlist('z') and a.count('no'):
        raise ValueError("too heavy")
    return 7, "kg"
"""


def focus(line, old="", new=""):
    place = {
        "statement": [line, line],
        "changed": [line, line],
        "file": "shop.py",
        "module": "shop",
    }
    function = {"name": "fee", "className": None, "lines": [2, 5]}
    texts = {"originalText": SOURCE, "text": SOURCE.replace(old, new)}
    return Focus({**place, **texts, "function": function})


def test_each_way_to_look_a_key_up_names_an_input():
    assert sorted(focus(3).keys) == ["w", "x", "y", "z"]


@pytest.mark.parametrize(
    ("line", "old", "new", "change"),
    [
        (4, "too heavy", "XX", "text"),
        (4, '"too heavy"', "None", "message"),
        (5, "kg", "KG", "code"),
    ],
)
def test_tells_a_changed_message_from_changed_code(line, old, new, change):
    assert focus(line, old, new).change == change
