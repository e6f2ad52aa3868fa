"""Keeps a model's tests off the network, and from starting programs.

It is a plugin for pytest and for the unittest driver.
MUTSIEVE_CONFINED lists their files, as JSON. The project's own tests are left alone. It stops
accidents: C code that opens a socket itself is not seen.
"""

import ipaddress
import json
import os
import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import pytest

from ..isolation import audit

#: `new-tests/prover.ts` knows a refusal by this.
_REFUSED = "It is confined, and tried"
_LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_PASSED_THROUGH = {*sys.stdlib_module_names, __name__.partition(".")[0]}


def is_local(host: str | bytes | None) -> bool:
    name = os.fsdecode(host or "localhost").lower().rstrip(".")
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _caller() -> str:
    """The innermost file on the stack that is neither the standard library's nor ours."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _PASSED_THROUGH:
            return frame.f_code.co_filename
    return ""


class Confinement:
    def __init__(self, files: list[str]) -> None:
        self._files = set(map(os.path.realpath, files))
        self._is_on = False
        self._refusal: str | None = None
        audit.listen(_LOOK_UPS, lambda arguments: self._check_host(arguments[0]))
        audit.listen(_SENDS, self._check_address)
        audit.listen(audit.SPAWN_EVENTS, self._check_spawn)

    def _refuse(self, what: str) -> NoReturn:
        self._refusal = f"{_REFUSED} {what}."
        raise PermissionError(self._refusal)

    def _applies(self) -> bool:
        """unittest's discovery does not say which file it imports, so the stack has to."""
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        return self._is_on or not self._files.isdisjoint(map(os.path.realpath, files))

    def _check_host(self, host: Any) -> None:
        if not is_local(host) and self._applies():
            self._refuse(f"to reach {host!r} over the network")

    def _check_address(self, arguments: audit.Arguments) -> None:
        if isinstance(arguments[1], tuple) and isinstance(arguments[1][0], str | bytes):
            self._check_host(arguments[1][0])

    def _check_spawn(self, _: audit.Arguments) -> None:
        """The project's code and fixtures may start programs, as they do in its own tests."""
        if os.path.realpath(_caller()) in self._files:
            self._refuse("to start a program")

    @contextmanager
    def _watching(self, path: str | os.PathLike[str]) -> Iterator[None]:
        self._is_on = os.path.realpath(path) in self._files
        try:
            yield
        finally:
            self._is_on = False

    @contextmanager
    def around_test(self, name: str, path: str, fail: Callable[[str], None]) -> Iterator[None]:
        with self._watching(path):
            yield
        if refusal := self._refusal:
            self._refusal = None
            fail(refusal)

    def after_tests(self) -> None: ...

    def _fail_if_refused(self, report: Any) -> None:
        """Even if the test caught the error."""
        if self._refusal:
            report.outcome, report.longrepr, self._refusal = "failed", self._refusal, None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        with self._watching(collector.path):
            outcome = yield
        self._fail_if_refused(outcome.get_result())

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        with self._watching(item.path):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        self._fail_if_refused((yield).get_result())


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Confinement(json.loads(os.environ["MUTSIEVE_CONFINED"])))


def for_unittest() -> Confinement:
    return Confinement(json.loads(os.environ["MUTSIEVE_CONFINED"]))
