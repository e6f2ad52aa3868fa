import pytest

from mutsieve.control import Records, append_record, is_within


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


def test_each_record_is_read_once_and_only_when_it_is_whole(tmp_path):
    path = tmp_path / "records"
    records = Records(str(path))
    append_record(str(path), "dirty", "café\n\u2028\udcff")
    with path.open("ab", 0) as file:
        file.write(b'["half"')
        assert records.take() == [["dirty", "café\n\u2028\udcff"]]
        assert records.take() == []
        file.write(b", 2]\n")
    assert records.take() == [["half", 2]]


def test_erased_records_leave_the_earlier_ones(control):
    records = Records(control.events_path)
    control.report("created", "first")
    records.take()
    control.report("created", "second")
    assert records.take_and_erase() == [["created", "second"]]
    control.report("created", "third")
    assert records.take() == [["created", "third"]]
    assert control.events() == [["created", "first"], ["created", "third"]]
