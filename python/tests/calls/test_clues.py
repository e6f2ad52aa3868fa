import pytest

from mutsieve.calls.clues import Clues

METHOD = """\
    def fee(self, weight, unit=None):
        "Prices a parcel."
        if weight > LIMIT + 2 and unit is not None:
            raise ValueError("too heavy")
        return 7, "kg"
"""


def clues(line, old, new):
    return Clues(METHOD, METHOD.replace(old, new), range(line, line + 1), {"LIMIT": 40, "X": 9})


def test_the_numbers_nearest_to_the_change_weigh_most():
    found = clues(3, "+ 2", "+ 3")
    assert found.numbers == [*[2, 3, 2, 40] * 3, 7, 2]
    assert (found.nullable, found.names - {""}) == ({"unit"}, {"weight", "LIMIT", "unit"})


@pytest.mark.parametrize(
    ("line", "old", "new", "change"),
    [
        (4, "too heavy", "XX", "text"),
        (4, '"too heavy"', "None", "message"),
        (5, "kg", "KG", "code"),
    ],
)
def test_tells_a_changed_message_from_changed_code(line, old, new, change):
    assert clues(line, old, new).change == change
