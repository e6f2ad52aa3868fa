"""Has the kernel hold C code and child programs to the write guard, which sees only Python."""

import _posixsubprocess
import json
import os
import re
from _thread import allocate_lock, start_new_thread
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from os.path import basename, dirname
from typing import Any

from . import audit
from .guard import SHARED_MEMORY, Guard

_MENTIONS = re.compile(r"""(?<![\w./:~-])/[^\s'";|&<>]+|(?<![\w/.-])\d{2,5}(?![\w.])""")
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/lib", "/etc/", "/dev/", "/proc/", "/opt/")

_exempt = False


def _in_new_thread(work: Callable[[], Any]) -> Any:
    """Landlock binds a thread and what that starts, and cannot be undone."""
    done, results, errors = allocate_lock(), list[Any](), list[BaseException]()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            done.release()

    done.acquire()
    try:
        start_new_thread(run, ())
    except RuntimeError:  # Python is shutting down, so this thread has nothing left to write.
        run()
    done.acquire()
    if errors:
        raise errors[0]
    return results[0]


def _places(guard: Guard) -> list[str]:
    return [*guard.policy["own"], guard.control.home, SHARED_MEMORY, *guard.policy["disposable"]]


def hold_process(guard: Guard) -> None:
    """Call it once, in the first process of a run."""
    if guard.policy["isHeld"] and guard.policy["changeable"] is not None:
        with suppress(ImportError):  # This Python was built without ctypes.
            from . import kernel

            kernel.restrict_writes([*_places(guard), *guard.policy["extendable"]], False, ["/dev"])


def exempt_programs() -> None:
    """For a process that starts only the test command, whose Python needs what ours would."""
    global _exempt
    _exempt = True


def start(guard: Guard) -> None:
    is_looser = guard.policy["changeable"] is None or guard.policy["extendable"]
    if guard.policy["isHeld"] and is_looser:
        _ProgramGuard(guard).start()


class _ProgramGuard:
    """Landlock cannot tell a folder's new entries from its old ones, as the write guard does.

    So where the tests make entries outside the copy, Python gets that folder, and programs do not.
    """

    def __init__(self, guard: Guard) -> None:
        self._guard, self._policy = guard, guard.policy
        self._servers: int | None = None

    def start(self) -> None:
        # With each function, the index of the command among its arguments.
        starters = [(_posixsubprocess, "fork_exec", 0), (os, "system", 0)]
        for module, name, index in [*starters, (os, "posix_spawn", 1), (os, "posix_spawnp", 1)]:
            setattr(module, name, partial(self._start, getattr(module, name), f"os.{name}", index))
        audit.listen(["os.exec"], self._before_exec)

    def _before_exec(self, arguments: audit.Arguments) -> None:
        if words := self._program(arguments[1]):
            self._hold(words)

    def _program(self, command: Any) -> list[str]:
        """Empty for Python, which has a write guard of its own."""
        is_line = isinstance(command, (str, bytes, os.PathLike))
        words = ["sh", os.fsdecode(command)] if is_line else [os.fsdecode(w) for w in command]
        is_exempt = not words or "python" in basename(words[0]) or _exempt
        return [] if is_exempt else words

    def _start(
        self, start: Callable[..., Any], event: str, index: int, *given: Any, **named: Any
    ) -> Any:
        words = self._program(given[index] if given else named["command"])
        if not words:
            return start(*given, **named)

        def hold_and_start() -> Any:
            with audit.Unheard():
                self._hold(words)
                return start(*given, **named)

        # The listeners look at the caller's stack, which the new thread does not have.
        audit.announce(event.replace("spawnp", "spawn"), given)
        return _in_new_thread(hold_and_start)

    def _hold(self, words: Sequence[str]) -> None:
        is_held = False
        with audit.Unheard(), suppress(ImportError):
            from . import kernel

            is_held = kernel.restrict_writes(
                [*_places(self._guard), *self._guard.made], False, ["/dev"]
            )
            # The run with no mutant shows whether a program needs a server. This costs 20 ms.
            if self._policy["changeable"] is None:
                sockets = [
                    *_places(self._guard),
                    dirname(self._guard.control.settings["temporary"]),
                ]
                local = ["/"] if self._policy["includesLoopback"] else sockets
                self._servers = self._servers or kernel.server_rules(
                    self._policy["closedPorts"], local
                )
                kernel.enforce(self._servers)
        mentions = filter(self._is_outside, _MENTIONS.findall(" ".join(words[1:])))
        self._guard.control.report("program", json.dumps([is_held, basename(words[0]), *mentions]))

    def _is_outside(self, mention: str) -> bool:
        if mention.isdigit():
            return int(mention) in self._policy["closedPorts"]
        known = (
            *_places(self._guard),
            *self._guard.control.settings["environments"],
            *_SYSTEM_FOLDERS,
        )
        return not mention.startswith(known) and audit.exists("/" + mention.split("/")[1])
