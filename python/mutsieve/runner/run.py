"""What every kind of run does: it keeps to its limits, and reports its first failure."""

from os import getpid

from ..channel import Channel, Message
from ..drivers.events import Driver, Failure, Listener
from .timer import Timer


class Run(Listener):
    def __init__(self, request: Message, channel: Channel, timer: Timer) -> None:
        super().__init__(request)
        self.channel = channel
        self.timer = timer
        self.driver: Driver | None = None
        self.has_failed = False
        self.pid = getpid()
        timer.apply(request.get("limits"))

    @property
    def is_own_process(self) -> bool:
        """A test's own fork may run on through the suite, and must not speak for it."""
        return getpid() == self.pid

    def send(self, kind: str, **fields: object) -> None:
        if self.is_own_process:
            self.channel.send({"type": kind, **fields})

    def collected(self, driver: Driver) -> None:
        self.driver = driver

    def before_test(self, position: int) -> None:
        if self.driver:
            self.timer.begin_test(self.driver.names[position])

    def failed(self, failure: Failure) -> None:
        if not self.has_failed:
            self.has_failed = True
            error = failure.message if failure.message.isidentifier() else ""
            self.send("failure", test=failure.name, ending=failure.ending, error=error)

    def before_end(self) -> None:
        self.timer.begin_ending()
