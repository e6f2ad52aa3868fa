"""Limits that Linux itself enforces, so that they also hold for C code. No privilege is needed."""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from os import close, fstat
from os import open as open_descriptor
from stat import S_ISDIR
from typing import NamedTuple

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 38, 22, 2
_LANDLOCK_CREATE, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT = 444, 445, 446
_WRITE_FILE, _REFER, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_MAKE_AND_REMOVE, _CONNECT_UNIX, _CONNECT_TCP = 0x1FF0, 1 << 16, 1 << 1
_PATH_RULE, _PORT_RULE = 1, 2
_O_PATH = getattr(os, "O_PATH", os.O_RDONLY)
_SCOPE_SOCKETS_AND_SIGNALS = 0b11

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _EPERM, _ENOSYS = 0x7FFF0000, 0x50001, 0x50026
_CLONE_THREAD, _CLONE3, _IO_URING_SETUP, _AF_UNIX = 0x10000, 435, 425, 1


class _SystemCalls(NamedTuple):
    architecture: int
    clone: int
    refused: tuple[int, ...]  # socket, connect, execve, execveat, then fork and vfork


_SYSTEM_CALLS = {
    "x86_64": _SystemCalls(0xC000003E, 56, (41, 42, 59, 322, 57, 58)),
    "aarch64": _SystemCalls(0xC00000B7, 220, (198, 203, 221, 281)),
}

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def _call(function: str, *arguments: int | bytes | None) -> int:
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return int(getattr(_libc, function)(*widened))


def _give_up_privileges() -> bool:
    return _libc is not None and _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0


def end_with_parent() -> None:
    """A fork has its own process group, so ending its parent's group would leave it running."""
    if _libc is not None:
        _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _landlock_version() -> int:
    return _call("syscall", _LANDLOCK_CREATE, None, 0, 1) if _give_up_privileges() else 0


def _new_rules(files: int, network: int = 0, scopes: int = 0) -> int:
    handled = struct.pack("QQQ", files, network, scopes)
    return _call("syscall", _LANDLOCK_CREATE, handled, len(handled), 0)


def _allow(rules: int, places: Sequence[str], on_files: int, on_folders: int) -> None:
    for place in places:
        with suppress(OSError):  # It may not exist.
            descriptor = open_descriptor(place, _O_PATH)
            rights = on_folders if S_ISDIR(fstat(descriptor).st_mode) else on_files
            rule = struct.pack("=Qi", rights, descriptor)
            _call("syscall", _LANDLOCK_ADD_RULE, rules, _PATH_RULE, rule, 0)
            close(descriptor)


def enforce(rules: int) -> bool:
    """Binds this thread, and all that it starts from now on."""
    return _give_up_privileges() and _call("syscall", _LANDLOCK_RESTRICT, rules, 0) == 0


def restrict_writes(
    places: Sequence[str], also_signals: bool = True, devices: Sequence[str] = ()
) -> bool:
    """Allows changes only in these files and folders. Uses Landlock; False without it."""
    version = _landlock_version()
    if version < 2:  # The first version refuses every move between two folders.
        return False
    on_files = _WRITE_FILE | (_TRUNCATE if version >= 3 else 0)
    on_folders = on_files | _MAKE_AND_REMOVE | _REFER
    scopes = _SCOPE_SOCKETS_AND_SIGNALS if version >= 6 and also_signals else 0
    if (rules := _new_rules(on_folders, scopes=scopes)) < 0:
        return False
    _allow(rules, places, on_files, on_folders)
    _allow(rules, devices, on_files, on_files)  # These can be written, and not removed.
    is_on = enforce(rules)
    close(rules)
    return is_on


def server_rules(closed_ports: Sequence[int], socket_places: Sequence[str]) -> int:
    """Rules that close these ports, and sockets in other places. Negative without Landlock."""
    version = _landlock_version()
    on_sockets = _CONNECT_UNIX if version >= 9 else 0
    # Any rule about files forbids moving them, unless that is allowed by name.
    rules = _new_rules(on_sockets | _REFER, _CONNECT_TCP) if version >= 4 else -1
    if rules >= 0:
        _allow(rules, ["/"], 0, _REFER)
        _allow(rules, socket_places, on_sockets, on_sockets)
        for port in set(range(1 << 16)).difference(closed_ports):
            rule = struct.pack("QQ", _CONNECT_TCP, port)
            _call("syscall", _LANDLOCK_ADD_RULE, rules, _PORT_RULE, rule, 0)
    return rules


def refuse_sockets_and_processes(allows_unix_sockets: bool = False) -> bool:
    """Uses seccomp, and returns False without it. Threads and `socketpair` still work."""
    calls = _SYSTEM_CALLS.get(os.uname().machine)
    if calls is None or sys.maxsize < 1 << 32 or not _give_up_privileges():
        return False
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, calls.architecture), (_RETURN, 0, 0, _EPERM)]
    program.append((_LOAD, 0, 0, 0))
    if allows_unix_sockets:  # A filter can read a socket's family, and not its address.
        socket, connect = calls.refused[:2]
        program += [(_IF_EQUAL, 0, 1, connect), (_RETURN, 0, 0, _ALLOW)]
        program += [(_IF_EQUAL, 0, 4, socket), (_LOAD, 0, 0, 16), (_IF_EQUAL, 0, 1, _AF_UNIX)]
        program += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _EPERM)]
    for number in (*calls.refused, _IO_URING_SETUP):
        program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _EPERM)]
    # A filter cannot read clone3's flags. Told that it is missing, libc falls back on clone.
    program += [(_IF_EQUAL, 0, 1, _CLONE3), (_RETURN, 0, 0, _ENOSYS)]
    program += [
        (_IF_EQUAL, 0, 3, calls.clone),
        (_LOAD, 0, 0, 16),
        (_IF_ANY_BIT, 1, 0, _CLONE_THREAD),
        (_RETURN, 0, 0, _EPERM),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    return _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0) == 0
