import copy
import os
import random
import shutil
import stat
from pathlib import Path

import pytest

from mutsieve.isolation import audit
from mutsieve.isolation.checkpoint import Checkpoint, Folders


def contents(folder):
    """By path, the mode, and a file's content and time or a link's target."""
    found = {}
    for name in os.listdir(folder):
        path = Path(folder, name)
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            found[name] = status.st_mode, contents(path)
        elif stat.S_ISLNK(status.st_mode):
            found[name] = os.readlink(path)
        else:
            found[name] = status.st_mode, status.st_mtime_ns, path.read_text()
    return found


def write(path, text="new"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


class Scene:
    """A working copy as the current folder, in which `link` leads to a folder of the user's."""

    def __init__(self, control):
        self.folders = Folders.of(control)
        self.outside = control.project
        for path in ("shop.py", "data/a", "data/deep/b", f"{self.outside}/a"):
            write(path, path[-1] * 3)
        os.symlink(self.outside, "link")
        shutil.copytree("data", f"{self.folders.base}/data")
        self.checkpoint = Checkpoint(self.folders)
        self._named = []
        audit.listen_for_changes(self._named.append)

    def state(self):
        return [
            contents(each) for each in (self.folders.tree, self.folders.temporary, self.outside)
        ]

    def named_by(self, *steps):
        """The paths that the write guard would report for these steps."""
        self._named.clear()
        for step in steps:
            step()
        return list(self._named)


@pytest.fixture
def scene(control, monkeypatch, listeners):
    monkeypatch.chdir(control.copy)
    return Scene(control)


CHANGES = {
    "write": [lambda: write("data/a")],
    "append to a file that is not in the base": [lambda: write("shop.py", "yyy and more")],
    "create": [lambda: write("data/new/deep/file")],
    "remove": [lambda: os.remove("data/deep/b")],
    "remove a folder": [lambda: shutil.rmtree("data")],
    "rename a folder": [lambda: os.rename("data", "other")],
    "replace a file": [lambda: os.replace("data/deep/b", "data/a")],
    "change a mode": [lambda: os.chmod("data/a", 0o400)],
    "lock a folder": [lambda: os.chmod("data", 0)],
    "change a time": [lambda: os.utime("data/a", (1, 1))],
    "a folder for a file": [lambda: os.remove("shop.py"), lambda: write("shop.py/inner")],
    "a file for a folder": [lambda: shutil.rmtree("data"), lambda: write("data")],
    "redirect a link": [lambda: os.remove("link"), lambda: os.symlink("data", "link")],
    "a folder for a link": [lambda: os.remove("link"), lambda: write("link/a")],
    "a link for a folder": [lambda: shutil.rmtree("data"), lambda: os.symlink("link", "data")],
    "a hard link for a file": [lambda: os.remove("data/a"), lambda: os.link("link/a", "data/a")],
}


@pytest.mark.parametrize("is_seen", [True, False], ids=["by Python", "by another program"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_undone_and_nothing_outside_is_touched(scene, change, is_seen):
    before = scene.state()
    named = scene.named_by(*CHANGES[change])
    scene.checkpoint.restore(named if is_seen else [""])
    assert scene.state() == before


@pytest.mark.parametrize("change", [name for name in CHANGES if "lock" not in name])
def test_a_change_that_was_taken_is_what_comes_back(scene, change):
    scene.checkpoint.take(scene.named_by(*CHANGES[change]))
    taken = scene.state()
    shutil.rmtree(scene.folders.tree)
    scene.checkpoint.restore([""])
    assert scene.state() == taken


def test_any_series_of_changes_is_undone(scene):
    choices, before = random.Random(0), scene.state()
    # A test could write through these two, but the write guard would refuse that.
    safe = [steps for name, steps in CHANGES.items() if not name.startswith(("a link", "a hard"))]

    def attempt(steps):
        try:
            for step in steps:
                step()
        except OSError:
            return  # An earlier change has made this one impossible.

    for _ in range(60):
        series = [lambda steps=steps: attempt(steps) for steps in choices.sample(safe, 4)]
        scene.checkpoint.restore(scene.named_by(*series))
        assert scene.state() == before


def test_a_rewrite_that_keeps_size_and_time_is_undone(scene):
    before, time = scene.state(), os.stat("data/a").st_mtime_ns
    named = scene.named_by(
        lambda: write("data/a", "xyz"), lambda: os.utime("data/a", ns=(time, time))
    )
    scene.checkpoint.restore(named)
    assert scene.state() == before


def test_a_file_that_is_open_is_restored_in_place(scene):
    with open("data/a") as file:
        scene.checkpoint.restore(scene.named_by(lambda: write("data/a")))
        assert file.read() == "aaa"


def test_new_files_at_the_top_are_found_unnamed(scene):
    before = scene.state()
    write("out.db")
    write(f"{scene.folders.temporary}/lock")
    scene.checkpoint.restore([])
    assert scene.state() == before


def test_a_named_path_outside_and_an_ignored_one_stay(scene):
    named = scene.named_by(lambda: write("link/a"), lambda: write("shop.py"))
    scene.checkpoint.restore(named, {os.path.abspath("shop.py")})
    assert [Path(path).read_text() for path in ("link/a", "shop.py")] == ["new", "new"]


def test_bytecode_stays_but_not_what_other_tools_cache_beside_it(scene):
    write("__pycache__/shop.pyc")
    write("__pycache__/shop.nbi")
    scene.checkpoint.restore([])
    assert os.listdir("__pycache__") == ["shop.pyc"]


def test_a_branch_does_not_overwrite_what_its_parent_has_saved(scene):
    scene.checkpoint.take(scene.named_by(lambda: write("data/a", "parent")))
    branch = copy.deepcopy(scene.checkpoint)
    branch.branch()
    branch.take(scene.named_by(lambda: write("data/a", "branch")))
    scene.checkpoint.restore([""])
    assert Path("data/a").read_text() == "parent"


@pytest.mark.parametrize("undo", [shutil.rmtree, lambda path: os.rename(path, path + "-moved")])
def test_the_process_returns_to_its_folder_when_that_was_removed_or_moved(scene, undo):
    os.chdir("data")
    folder = os.getcwd()
    scene.checkpoint.take([])
    undo(folder)
    scene.checkpoint.restore([""])
    assert Path("a").read_text() == "aaa"
    assert os.getcwd() == folder
