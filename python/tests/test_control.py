import os

import pytest

from mutsieve.control import Appender, Records, is_within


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
    Appender(str(path)).append("dirty", "café\n\u2028\udcff")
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


def test_a_record_never_goes_to_a_file_that_has_taken_the_descriptor(tmp_path):
    appender = Appender(str(tmp_path / "records"))
    with open(tmp_path / "other", "w") as other:
        os.dup2(other.fileno(), appender._descriptor)
        appender.append("kept")
    assert (tmp_path / "other").read_text() == ""
    assert Records(str(tmp_path / "records")).take() == [["kept"]]
