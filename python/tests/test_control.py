import pytest

from _mutsieve.control import is_within


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/work/shop", True),
        ("/work/shop/cart.py", True),
        ("/work/shopping", False),
        ("/work", False),
    ],
)
def test_a_path_is_within_a_folder_only_at_a_separator(path, expected):
    assert is_within(path, "/work/shop") is expected
