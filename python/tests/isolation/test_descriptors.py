import os
import tempfile

from mutsieve.isolation.descriptors import Descriptors


def test_only_a_connection_that_was_opened_later_counts():
    earlier = os.pipe()
    descriptors = Descriptors()
    descriptors.survey()
    assert not descriptors.has_connections
    later = os.pipe()
    descriptors.survey()
    assert descriptors.has_connections
    for descriptor in (*earlier, *later):
        os.close(descriptor)
    descriptors.survey()
    assert not descriptors.has_connections


def test_open_files_are_rewound_and_the_writable_ones_named(tmp_path):
    descriptors = Descriptors()
    (tmp_path / "input").write_bytes(b"abcdef")
    with open(tmp_path / "input", "rb", 0) as reader, open(tmp_path / "log", "wb", 0) as writer:
        reader.read(2)
        descriptors.survey()
        reader.read()
        writer.write(b"more")
        descriptors.rewind()
        assert (reader.read(), writer.tell()) == (b"cdef", 0)
    assert descriptors.writable == [
        f"{tmp_path}/log{end}" for end in ("", "-journal", "-wal", "-shm")
    ]


def test_a_file_with_no_name_is_cut_back():
    descriptors = Descriptors()
    with tempfile.TemporaryFile(buffering=0) as captured:
        captured.write(b"kept")
        descriptors.survey()
        captured.write(b" and lost")
        descriptors.rewind()
        assert (captured.tell(), os.pread(captured.fileno(), 99, 0)) == (4, b"kept")
    assert descriptors.writable == []


def test_a_descriptor_with_no_position_is_passed_over(tmp_path):
    descriptors = Descriptors()
    (tmp_path / "file").write_text("")
    handle = os.open(tmp_path / "file", getattr(os, "O_PATH", os.O_RDONLY))
    descriptors.survey()
    os.close(handle)
    descriptors.rewind()
    assert descriptors.writable == []
