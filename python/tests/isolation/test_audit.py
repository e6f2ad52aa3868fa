import os
import sqlite3
import threading
from contextlib import closing

import pytest

from mutsieve.isolation import audit

pytestmark = pytest.mark.usefixtures("listeners")


@pytest.fixture
def changes(tmp_path, monkeypatch):
    """The paths that a call changes, beside `file`, `folder` and a `link` to `file`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("text")
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("file")

    def of(call):
        paths = []
        audit.listen_for_changes(paths.append)
        call()
        return [os.path.relpath(path, tmp_path) for path in paths]

    return of


def connect(name, **options):
    with closing(sqlite3.connect(name, **options)):
        pass


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: os.close(os.open("file", os.O_RDONLY)), []),
        (lambda: os.close(os.open("file", os.O_RDWR)), ["file"]),
        (lambda: os.close(os.open(b"folder/../new", os.O_CREAT)), ["new"]),
        (lambda: os.close(os.open("link", os.O_WRONLY)), ["file"]),
        (lambda: os.remove("link"), ["link"]),
        (lambda: os.rename("link", "folder/new"), ["link", "folder/new"]),
        (lambda: os.mkdir("new/"), ["new"]),
        (lambda: os.makedirs("folder", exist_ok=True), []),
        (lambda: os.rmdir("folder"), ["folder"]),
        (lambda: os.symlink("file", "new"), ["new"]),
        (lambda: os.link("file", "new"), ["file", "new"]),
        (lambda: os.chmod("link", 0o600), ["file"]),
        (lambda: os.utime("link"), ["file"]),
        (lambda: os.truncate("link", 0), ["file"]),
        (lambda: connect("db"), ["db", "db-journal", "db-wal", "db-shm"]),
        (lambda: connect(":memory:"), []),
        (lambda: connect("file:file?mode=ro", uri=True), []),
    ],
)
def test_the_paths_that_a_call_changes(changes, call, expected):
    assert changes(call) == expected


def test_a_name_is_counted_from_the_descriptor_of_its_folder(changes):
    folder = os.open("folder", os.O_RDONLY)
    assert changes(lambda: os.mkdir("new", dir_fd=folder)) == ["folder/new"]
    os.close(folder)


def test_a_listener_stops_the_call_until_it_is_removed(tmp_path):
    def refuse(_):
        raise PermissionError

    audit.listen(["os.mkdir"], refuse)
    with pytest.raises(PermissionError):
        (tmp_path / "first").mkdir()
    audit.stop_listening(refuse)
    (tmp_path / "second").mkdir()
    assert os.listdir(tmp_path) == ["second"]


def test_only_the_thread_in_an_unheard_block_is_unheard(changes):
    def work():
        with audit.Unheard():
            os.mkdir("ours")
            thread = threading.Thread(target=os.mkdir, args=["theirs"])
            thread.start()
            thread.join()
        os.mkdir("later")

    assert changes(work) == ["theirs", "later"]
