"""Makes a host look like another machine on another day, to show which values come from those."""

import contextlib
import datetime
import getpass
import os
import re
import string
import sys
import time
from collections.abc import Container, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ...channel import Message
from ...control import is_within
from ...internals.datetime import replace_class_method
from ..scope import Scope

#: Another year, month, weekday and hour.
_LATER = datetime.timedelta(days=397, hours=7, minutes=11)
_DAY_SECONDS, _STARTED = 86_400, time.time()
_SHORTEST_LOCAL_TEXT = 8
_SECRET = re.compile(r"KEY|SECRET|TOKEN|SALT|PEPPER|PASSW")
#: With another value for one of these, the tests would not start.
_PLUMBING = re.compile(
    r"^(PG|PYTHON|PYTEST|MUTSIEVE|DJANGO_SETTINGS)|POSTGRES|DATABASE|(^|_)(DB|PORT|PATH|DIR|FILE)(_|$)"
)
_SWITCHES = {"", "0", "1", "true", "false", "yes", "no", "on", "off"}
#: A character stays in its group, so that hexadecimal or Base64 text is still valid.
_GROUPS = (
    string.digits,
    "abcdef",
    "ABCDEF",
    string.ascii_lowercase[6:],
    string.ascii_uppercase[6:],
)
_NEXT = str.maketrans("".join(_GROUPS), "".join(each[1:] + each[0] for each in _GROUPS))


def watch_variables(scope: Scope) -> dict[str, str | None]:
    """From now on, gets the secrets that are looked up and the variables that the project reads."""
    seen: dict[str, str | None] = {}
    kind: Any = type(os.environ)
    read = kind.__getitem__

    def reading(environment: Any, name: Any) -> Any:
        frame, default = sys._getframe(1), None
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
            frame, default = frame.f_back, frame.f_locals.get("default", default)
        value = default
        try:
            return (value := read(environment, name))
        finally:
            is_own = is_within(frame.f_code.co_filename, scope.copy)
            if isinstance(name, str) and (is_own or _SECRET.search(name)):
                seen.setdefault(name, None if value is None else str(value))

    kind.__getitem__ = reading
    return seen


def _in_env_file(copy: str) -> dict[str, str]:
    """Libraries such as pydantic-settings read that file without looking any name up."""
    found: dict[str, str] = {}
    for folder in (os.path.dirname(copy), copy):
        with contextlib.suppress(OSError, ValueError):
            found |= re.findall(r"(?m)^(\w+)=['\"]?([^'\"\s]*)", Path(folder, ".env").read_text())
    return found


def _other(value: str | None) -> str:
    scheme, mark, rest = (value or "").rpartition("://")
    other = str(int(rest) + 1) if rest.isdecimal() else rest.translate(_NEXT)
    return scheme + mark + (other if other != rest else f"{rest}another-value")


def disturbances(seen: Mapping[str, str | None], copy: str, fixed: Container[str]) -> list[Message]:
    """Ways to change a host's variables and clock, each milder than the one before."""
    known = {**_in_env_file(copy), **os.environ, **seen}
    others = {
        name: _other(value)
        for name, value in known.items()
        if not (name in fixed or _PLUMBING.search(name))
        if _SECRET.search(name) or (name in seen and (value or "").lower() not in _SWITCHES)
    }
    # A secret that was empty may switch a service on.
    secrets = {
        name: other for name, other in others.items() if _SECRET.search(name) and known[name]
    }
    ways = [(others, True)] * (others != secrets) + [(secrets, True), (secrets, False), ({}, False)]
    return [{"variables": variables, "isLater": is_later} for variables, is_later in ways]


class _LaterClock:
    """Only the real time moves. One that a test has frozen stays as it is."""

    def __init__(self) -> None:
        self._time = time.time

    def time(self) -> float:
        now = self._time()
        return now + _LATER.total_seconds() * (abs(now - _STARTED) < _DAY_SECONDS)


def disturb(way: Message) -> None:
    """Call it before the project is imported."""
    os.environ.update(way["variables"])
    if not way["isLater"]:
        return
    # A bound method stays as it is in a class that keeps it, as the real `time.time` does.
    time.time = later = _LaterClock().time

    def now(kind: Any, tz: Any = None) -> Any:
        return kind.fromtimestamp(later(), tz)

    def utcnow(kind: Any) -> Any:
        return now(kind, datetime.timezone.utc).replace(tzinfo=None)

    with contextlib.suppress(ImportError):  # This Python was built without ctypes.
        replace_class_method(datetime.datetime, "now", now)
        replace_class_method(datetime.datetime, "utcnow", utcnow)
        replace_class_method(datetime.date, "today", lambda kind: kind.fromtimestamp(later()))


@cache
def _local_texts() -> list[str]:
    """Paths, names and settings of this machine. They may be secret, and differ on another."""
    secrets = (value for name, value in _in_env_file(os.getcwd()).items() if _SECRET.search(name))
    names = [os.uname().nodename, os.getcwd(), *os.environ.values(), *secrets]
    with contextlib.suppress(OSError, KeyError):
        names.append(repr(getpass.getuser()).ljust(_SHORTEST_LOCAL_TEXT))
    return [text.strip() for text in names if len(text) >= _SHORTEST_LOCAL_TEXT]


def is_local(source: str, known: str) -> bool:
    """Whether some source holds a text of this machine's that `known` does not."""
    return any(text in source and text not in known for text in _local_texts())


def is_unrepeatable(source: str, program: str) -> bool:
    """Whether a value comes from this machine or from today, and not from the program."""
    marks = str(time.gmtime(_STARTED).tm_year), " at 0x"
    if is_local(source, program) or any(each in source and each not in program for each in marks):
        return True
    return any(abs(int(each) - _STARTED) < _DAY_SECONDS for each in re.findall(r"\d{10}", source))
