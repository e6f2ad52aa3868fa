"""JSON lines to and from mutsieve, on descriptors that the project's code cannot reach."""

import os
from collections.abc import Callable
from json import dumps, loads
from os import read, write
from typing import Any

_REPLY_DESCRIPTOR = 3
_CHUNK_BYTES = 1 << 16

Message = dict[str, Any]


class Channel:
    """Takes over stdin and descriptor 3, and leaves the null device as stdin."""

    def __init__(self) -> None:
        self._requests = os.dup(0)
        self._replies = os.dup(_REPLY_DESCRIPTOR)
        self._buffer = bytearray()
        os.close(_REPLY_DESCRIPTOR)
        null = os.open(os.devnull, os.O_RDONLY)
        os.dup2(null, 0)
        os.close(null)

    def receive(self) -> Message | None:
        """The next request, or None when mutsieve has no more."""
        while (end := self._buffer.find(b"\n")) < 0:
            chunk = read(self._requests, _CHUNK_BYTES)
            if not chunk:
                return None
            self._buffer += chunk
        message: Message = loads(self._buffer[:end])
        del self._buffer[: end + 1]
        return message

    def request(self) -> Message:
        """The next request, for a helper that has nothing to do without one."""
        message = self.receive()
        if message is None:
            raise SystemExit(1)
        return message

    def send(self, message: Message) -> None:
        data = memoryview(dumps(message, separators=(",", ":")).encode() + b"\n")
        while data:
            data = data[write(self._replies, data) :]

    def serve(
        self, answer: Callable[[Message], Message], on_error: Callable[[Exception], Message]
    ) -> None:
        """Answers every request. One that fails does not cost the others their turn."""
        while request := self.receive():
            try:
                reply = answer(request)
            except Exception as error:
                reply = on_error(error)
            self.send(reply)
