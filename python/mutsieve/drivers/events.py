"""What a driver and its listener know of each other."""

from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol

from ..channel import Message


class Failure(NamedTuple):
    #: A test, or a file that could not be collected.
    name: str
    #: "assertion", "exception" or "collection".
    ending: str
    #: The traceback if the listener's request has `explain`, and otherwise the exception's type.
    message: str


class Driver(Protocol):
    """A collected suite. A test's position is its index in `names`."""

    names: list[str]
    #: Whether the suite has a hook that can still turn a failed run into a passed one.
    may_forgive: bool

    def file_of(self, position: int) -> str:
        """The absolute path of a test's file."""

    def prepare_forks(self, order: Sequence[str] | None) -> bool:
        """Puts the tests in the baseline's order. False if it has collected other tests."""

    def keep(self, positions: Sequence[int], direct: Container[str] = ()) -> None:
        """Runs only these tests, of which the first may have begun. Some may be called directly."""

    def direct_seconds(self, position: int) -> float | None:
        """What the test that has just run would take if called directly. None if it cannot be."""

    def stop(self) -> None:
        """Ends the run after the test that is running, with the usual teardown."""

    def tear_down(self) -> None:
        """Tears down all shared fixtures now."""


class Listener:
    """Hears the events of one run. A shared fixture is one that outlives its test."""

    def __init__(self, request: Message) -> None:
        #: `judge/execute/protocol.ts` describes the fields.
        self.request = request
        #: Who hears the next event. A stream hands each of its forks over to another listener.
        self.current = self

    def before_collection(self) -> None: ...
    def collected(self, driver: Driver) -> None: ...
    def before_test(self, position: int) -> None: ...
    def after_shared_set_up(self) -> None: ...
    def failed(self, failure: Failure) -> None: ...
    def before_teardown(self, position: int) -> None: ...
    def before_shared_teardown(self, is_inherited: bool) -> None:
        """An inherited fixture was set up before this process was forked."""

    def after_shared_teardown(self) -> None: ...
    def after_test(self, position: int, is_skipped: bool) -> None: ...
    def before_end(self) -> None: ...
    def ended(self, code: int) -> None: ...
