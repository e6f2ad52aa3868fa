"""The driver for any command: a suite of one test, which passes if the command exits with 0."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Container, Sequence

from ..bootstrap import guard
from ..isolation.programs import exempt_programs
from .events import Failure, Listener

_FILE = "pyproject.toml"
_NOT_FOUND = 127


class CommandDriver:
    """Its one test leaves nothing to choose, stop or tear down."""

    def __init__(self) -> None:
        self.names = [f"{_FILE}::test_command"]
        self.may_forgive = False

    def file_of(self, position: int) -> str:
        return os.path.join(guard().control.copy, _FILE)

    def prepare_forks(self, order: Sequence[str] | None) -> bool:
        return order is None or list(order) == self.names

    def direct_seconds(self, position: int) -> float | None:
        return None

    def keep(self, positions: Sequence[int], direct: Container[str] = ()) -> None: ...
    def stop(self) -> None: ...
    def tear_down(self) -> None: ...


def _execute(command: list[str]) -> tuple[int, str]:
    """The output goes to a file, as a server that the command leaves would hold a pipe open."""
    exempt_programs()
    with tempfile.TemporaryFile() as output:
        try:
            code = subprocess.call(command, stdout=output, stderr=output)
        except OSError as error:
            cause = f"{command[0]} cannot be started: {error.strerror}."
            return _NOT_FOUND, f"{cause} Correct test_command under [tool.mutsieve]."
        output.seek(0)
        return code, output.read().decode(errors="replace")


def run(listener: Listener, is_project_loaded: bool) -> int:
    driver = CommandDriver()
    listener.current.before_collection()
    listener.current.collected(driver)
    listener.current.before_test(0)
    request, [name] = listener.request, driver.names
    is_skipped = name in request["skip"]
    code, output = (0, "") if is_skipped else _execute(request["command"] + request["arguments"])
    print(output, file=sys.stderr, flush=True)
    if code != 0:
        message = f"{output}\nThe command ended with code {code}.".lstrip()
        listener.current.failed(Failure(name, "crash" if code < 0 else "session", message))
    listener.current.after_test(0, is_skipped)
    listener.current.before_end()
    return int(code != 0)
