"""A run that ends at its first failure. In a fork, it ends as soon as it is decided."""

import os
from collections.abc import Container
from typing import NoReturn

from ..channel import Channel, Message
from ..drivers.events import Driver, Failure
from .run import Run
from .timer import Timer


class Trial(Run):
    """`judge/execute/protocol.ts` describes the request."""

    def __init__(
        self, request: Message, channel: Channel, timer: Timer, direct: Container[str] = ()
    ) -> None:
        super().__init__(request, channel, timer)
        self._direct = direct if request.get("isDirect") else ()
        self._is_fork = request.get("type") == "fork"
        #: Whether a server, a connection or an outside file would keep what this run leaves.
        self._tidies_up: bool = request.get("sharesResources", False) or not self._is_fork
        self._until: int | None = request.get("until")
        self._reached = -1

    def collected(self, driver: Driver) -> None:
        super().collected(driver)
        tests = self.request.get("tests")
        if tests is None and self._until is not None:
            # A mutant that acts at import may have changed the number of tests.
            self._until = min(self._until, len(driver.names) - 1)
            tests = range(self._until + 1) if self._direct else None
        if tests:
            # A direct call that fails ends the process, with no teardown and no hook being asked.
            driver.keep(tests, () if self._tidies_up or driver.may_forgive else self._direct)

    def _leave(self) -> NoReturn:
        self.send("result", reached=self._reached)
        os._exit(int(self.has_failed))

    def failed(self, failure: Failure) -> None:
        super().failed(failure)
        if not self.is_own_process or self.driver is None:
            return
        if self._tidies_up or self.driver.may_forgive:
            self.driver.stop()
        else:
            self._leave()

    def before_teardown(self, position: int) -> None:
        self._reached = position

    def before_shared_teardown(self, is_inherited: bool) -> None:
        """A fork must not drop a database, or stop a server, that its stream goes on using."""
        if not (is_inherited and self._tidies_up and self.is_own_process):
            return
        if self.has_failed and self.driver and self.driver.may_forgive:
            self.send("result", refused="a hook decides the outcome, and the fixtures are shared")
            os._exit(0)
        self._leave()

    def after_test(self, position: int, is_skipped: bool) -> None:
        if self._until is None or not self.is_own_process or self.driver is None:
            return
        if self.driver.may_forgive if self.has_failed else position < self._until:
            return
        self._reached = position
        if self._tidies_up:
            self.timer.outside_tests()
            self.driver.tear_down()
        self._leave()

    def ended(self, code: int) -> None:
        """A run that has passed goes on to the interpreter's own exit, which can still fail."""
        self.send("result")
        if code != 0 and not self._tidies_up:
            os._exit(code)
