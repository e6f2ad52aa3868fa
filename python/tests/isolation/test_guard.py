"""Every path here is in a temporary folder, or is only named to the guard and never used."""

import os
import sys

import pytest

from mutsieve.isolation.guard import Guard, is_bytecode


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "log").write_text("")
    (folder / "notes").write_text("")
    return folder


@pytest.fixture
def guard_with(control):
    def make(changeable=(), extendable=()):
        control.settings["guard"] = {
            "own": [control.copy],
            "protected": [control.project],
            "changeable": None if changeable is None else [str(path) for path in changeable],
            "extendable": [str(path) for path in extendable],
            "disposable": [],
        }
        return Guard(control)

    return make


def allows(guard, path):
    try:
        guard.check(str(path))
    except PermissionError:
        return False
    return True


def test_a_change_in_the_copy_is_reported_once_until_it_is_acted_on(guard_with, control):
    guard, path = guard_with(), f"{control.copy}/new"
    guard.check(path)
    guard.check(path)
    assert control.events() == [["dirty", path]]
    guard.report_again()
    guard.check(path)
    assert control.events() == [["dirty", path]] * 2


def test_the_baseline_may_write_anywhere_but_in_the_project(guard_with, control, outside):
    guard = guard_with(changeable=None)
    paths = [f"{outside}/log", f"{outside}/new", f"{control.project}/new"]
    assert [allows(guard, path) for path in paths] == [True, True, False]
    assert control.events() == [["changed", paths[0]], ["created", paths[1]], ["denied", paths[2]]]


def test_a_mutant_may_change_only_the_very_paths_of_the_baseline(guard_with, outside):
    guard = guard_with(changeable=[outside, outside / "log"])
    assert [allows(guard, outside / name) for name in ("log", "notes", "new")] == [
        True,
        False,
        False,
    ]


def test_it_may_add_to_a_folder_and_then_change_only_what_it_made(guard_with, outside):
    guard = guard_with(extendable=[outside])
    guard.check(f"{outside}/new")
    (outside / "new").mkdir()
    names = ["new", "new/inner", "notes", ""]
    assert [allows(guard, outside / name) for name in names] == [True, True, False, False]


def test_what_another_process_of_the_run_made_is_its_own(guard_with, outside):
    first, second = guard_with(extendable=[outside]), guard_with()
    first.check(f"{outside}/new")
    (outside / "new").write_text("")
    assert allows(second, outside / "new")


def test_harmless_paths_pass_with_no_report(guard_with, control, outside):
    pipe = f"/proc/{os.getpid()}/fd/pipe:[1]"
    for path in (os.devnull, pipe, control.events_path, f"{outside}/missing/file"):
        guard_with().check(path)
    assert control.events() == []


def test_a_device_may_not_be_made_or_removed(guard_with, control):
    guard = guard_with()
    assert not allows(guard, "/dev/XXnullXX")
    with pytest.raises(PermissionError):
        guard.check_devices("os.remove", (os.devnull, -1))
    assert control.events() == [["denied", "/dev/XXnullXX"], ["denied", os.devnull]]


@pytest.mark.usefixtures("listeners")
def test_a_link_in_the_copy_does_not_open_the_way_out(guard_with, control, outside):
    os.symlink(outside, f"{control.copy}/link")
    guard_with().start()
    with pytest.raises(PermissionError, match="write guard"):
        os.remove(f"{control.copy}/link/notes")
    os.remove(f"{control.copy}/link")
    assert (outside / "notes").exists()
    assert control.events() == [["denied", f"{outside}/notes"], ["dirty", f"{control.copy}/link"]]


@pytest.mark.usefixtures("listeners")
def test_another_program_may_write_anywhere_in_the_copy(guard_with, control):
    guard_with().start()
    sys.audit("os.system", "true")
    assert control.events() == [["dirty", ""]]


@pytest.mark.usefixtures("listeners")
def test_bytecode_is_cached_only_in_the_given_folders(guard_with, control, outside):
    guard = guard_with()
    guard.bytecode_folders = (control.copy,)
    guard.start()
    os.makedirs(f"{control.copy}/__pycache__")
    with pytest.raises(PermissionError, match="bytecode"):
        os.makedirs(outside / "__pycache__")
    assert control.events() == []


def test_only_the_files_of_python_count_as_bytecode():
    paths = ["/a/__pycache__", "/a/__pycache__/b.pyc.12", "/a/__pycache__/b.nbi", "/a/b.pyc"]
    assert list(map(is_bytecode, paths)) == [True, True, False, False]
