"""The files of a working copy at one moment, so that what a fork did to them can be undone."""

import os
import stat
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from filecmp import clear_cache, cmp
from os.path import basename, dirname, join
from shutil import copyfile, rmtree

from ..control import Control, is_within
from .guard import is_bytecode

_LARGEST_COMPARED_BYTES = 1 << 24


@dataclass
class _Entry:
    status: os.stat_result
    #: Where a file's content is kept, or what a link points to.
    origin: str = ""
    children: set[str] = field(default_factory=set)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _current_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _is_folder(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(status.st_mode)


def _is_same_kind(entry: _Entry | None, now: os.stat_result | None) -> bool:
    return bool(entry and now and stat.S_IFMT(now.st_mode) == stat.S_IFMT(entry.status.st_mode))


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _names(folder: str, status: os.stat_result) -> set[str]:
    if status.st_mode & 0o700 != 0o700:
        os.chmod(folder, status.st_mode | 0o700)  # A test may have locked it.
    return set(os.listdir(folder))


def _remove(path: str, status: os.stat_result) -> None:
    if not stat.S_ISDIR(status.st_mode):
        os.unlink(path)
        return
    for name in _names(path, status):
        _remove(join(path, name), os.lstat(join(path, name)))
    os.rmdir(path)


def _make_empty(folder: str) -> None:
    rmtree(folder, ignore_errors=True)
    os.mkdir(folder)


@dataclass(frozen=True)
class Folders:
    #: Holds the copy of the project and of what lies around it.
    tree: str
    copy: str
    #: The project's files as they were at the start, which need not be saved again.
    base: str
    temporary: str
    #: Where to save the files that tests have written.
    saved: str

    @staticmethod
    def of(control: Control) -> "Folders":
        settings, saved = control.settings, join(control.home, "saved")
        return Folders(
            settings["tree"], control.copy, settings["base"], settings["temporary"], saved
        )


class Checkpoint:
    """Looks only at the paths that it is told may have changed. An empty path means all."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._entries: dict[str, _Entry] = {}
        self._saved_files = 0
        self._current_folder = _current_folder()
        _make_empty(folders.saved)
        for root in (folders.tree, folders.temporary):
            self._take(root, is_named=False)

    def branch(self) -> None:
        """In a fork that moves the checkpoint on: keeps what its parent has saved."""
        self._folders = replace(self._folders, saved=join(self._folders.saved, "branch"))
        _make_empty(self._folders.saved)

    def take(self, paths: Iterable[str]) -> None:
        """Moves the checkpoint to the present."""
        self._current_folder = _current_folder()
        for path, is_named in self._to_examine(paths):
            self._take(path, is_named)

    def restore(self, paths: Iterable[str], ignored: Container[str] = ()) -> None:
        """Puts the files back."""
        for path, is_named in self._to_examine(paths):
            self._restore(path, is_named, ignored)
        if self._current_folder and _current_folder() != self._current_folder:
            # A fork removed or moved the folder, so another now stands at its path.
            with suppress(OSError):
                os.chdir(self._current_folder)

    def _to_examine(self, paths: Iterable[str]) -> list[tuple[str, bool]]:
        """Each path with whether it was named. Parents come first."""
        named, roots = set(paths), (self._folders.tree, self._folders.temporary)
        chosen = set(roots) if "" in named else set()
        for path in named | self._unseen():
            chosen.update(self._within_reach(root, path) for root in roots if is_within(path, root))
        return [(path, path in named) for path in sorted(chosen)]

    def _unseen(self) -> set[str]:
        """C code writes unseen, and mostly to the current or the temporary folder."""
        paths: set[str] = set()
        for folder in (self._folders.copy, self._folders.temporary):
            with suppress(OSError, KeyError):  # A test may have removed or locked it.
                names = set(os.listdir(folder)) ^ self._entries[folder].children
                paths.update(join(folder, name) for name in names)
        return paths

    def _within_reach(self, root: str, path: str) -> str:
        """The path, or the first on the way to it that has not stayed a folder.

        Beyond that one lies a new folder, or a link that may lead to the user's own files.
        """
        reached = root
        for name in path[len(root) :].split(os.sep)[1:]:
            entry = self._entries.get(reached)
            if not (entry and _is_folder(entry.status) and _is_folder(_status(reached))):
                break
            reached = join(reached, name)
        return reached

    def _has_changed(self, path: str, entry: _Entry, now: os.stat_result, is_named: bool) -> bool:
        """A file that was named may have been rewritten within one tick of the clock."""
        if stat.S_ISLNK(now.st_mode):
            return os.readlink(path) != entry.origin
        if not stat.S_ISREG(now.st_mode):
            return now.st_mode != entry.status.st_mode
        if now.st_ino != entry.status.st_ino and now.st_nlink > 1:
            return True
        if _stamp(now) == _stamp(entry.status) and not is_named:
            return False
        if _stamp(now)[:3] != _stamp(entry.status)[:3] or not entry.origin:
            return True
        if now.st_size > _LARGEST_COMPARED_BYTES or not os.access(path, os.R_OK):
            return True
        clear_cache()  # It goes by the time of the last change.
        return not cmp(path, entry.origin, shallow=False)

    def _take(self, path: str, is_named: bool) -> None:
        now, entry = _status(path), self._entries.get(path)
        if is_bytecode(path) and not _is_folder(now):
            return
        if entry and not _is_same_kind(entry, now):
            self._forget(path)
            entry = None
        if now is None:
            return
        if entry is None:
            self._add(path, now)
        elif stat.S_ISDIR(now.st_mode):
            entry.status = now
            for name in _names(path, now) | entry.children:
                self._take(join(path, name), is_named=False)
            os.chmod(path, now.st_mode)
        elif self._has_changed(path, entry, now, is_named):
            entry.status, entry.origin = now, self._origin(path, now, entry.origin)
        else:
            entry.status = now

    def _add(self, path: str, now: os.stat_result) -> None:
        self._entries[path] = _Entry(now, self._origin(path, now, ""))
        if parent := self._entries.get(dirname(path)):
            parent.children.add(basename(path))
        if stat.S_ISDIR(now.st_mode):
            self._take(path, is_named=False)

    def _forget(self, path: str) -> None:
        for name in list(self._entries[path].children):
            self._forget(join(path, name))
        del self._entries[path]
        if parent := self._entries.get(dirname(path)):
            parent.children.discard(basename(path))

    def _origin(self, path: str, now: os.stat_result, earlier: str) -> str:
        folders = self._folders
        if stat.S_ISLNK(now.st_mode):
            return os.readlink(path)
        if not stat.S_ISREG(now.st_mode):
            return ""
        if not earlier and is_within(path, folders.copy):
            in_base = folders.base + path[len(folders.copy) :]
            if (pristine := _status(in_base)) and _stamp(pristine)[:3] == _stamp(now)[:3]:
                return in_base
        if not os.access(path, os.R_OK):
            return ""
        if not is_within(earlier, folders.saved):
            self._saved_files += 1
            earlier = join(folders.saved, str(self._saved_files))
        copyfile(path, earlier)
        return earlier

    def _restore(self, path: str, is_named: bool, ignored: Container[str]) -> None:
        now, entry = _status(path), self._entries.get(path)
        is_folder = _is_folder(now)
        if path in ignored or (is_bytecode(path) and not is_folder):
            return
        if now and entry is None and is_bytecode(path):
            entry = _Entry(now)  # Python's own files stay. Other tools cache here too.
        if now and not _is_same_kind(entry, now):
            _remove(path, now)
            now = None
        elif now and entry and not (is_folder or self._has_changed(path, entry, now, is_named)):
            return
        if entry is None:
            return
        if stat.S_ISDIR(entry.status.st_mode):
            if now is None:
                os.mkdir(path)
            for name in _names(path, now or os.lstat(path)) | entry.children:
                self._restore(join(path, name), False, ignored)
            os.chmod(path, entry.status.st_mode)
        elif entry.origin:
            self._put_back(path, entry, now)

    def _put_back(self, path: str, entry: _Entry, now: os.stat_result | None) -> None:
        is_link = stat.S_ISLNK(entry.status.st_mode)
        # Another file in its place may be a hard link to one of the user's own.
        if now and (is_link or now.st_ino != entry.status.st_ino):
            os.unlink(path)
        elif now:
            os.chmod(path, 0o600)
        if is_link:
            os.symlink(entry.origin, path)
            return
        copyfile(entry.origin, path)  # In place, since the process may have it open.
        os.chmod(path, entry.status.st_mode)
        os.utime(path, ns=(entry.status.st_atime_ns, entry.status.st_mtime_ns))
        entry.status = os.lstat(path)
