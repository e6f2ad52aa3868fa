"""Turns the bytes of a Python file into text, by Python's own rule (PEP 263)."""

import io
import re
import tokenize
from bisect import bisect_left
from typing import NamedTuple

_BYTE_ORDER_MARK = "\ufeff"
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Source(NamedTuple):
    """A file's exact text, with its byte-order mark and line ends. Patches count offsets in it."""

    text: str
    encoding: str


def decode(data: bytes) -> Source:
    # "utf-8-sig" would drop the mark, and the text would no longer encode to the same bytes.
    encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
    return Source(data.decode(encoding), encoding)


def code_start(text: str) -> int:
    """The offset in an exact text at which the code begins."""
    return len(_BYTE_ORDER_MARK) if text.startswith(_BYTE_ORDER_MARK) else 0


def code_of(text: str) -> str:
    """An exact text as the compiler sees it: no byte-order mark, and plain newlines."""
    return text[code_start(text) :].replace("\r\n", "\n").replace("\r", "\n")


def read_code(path: str) -> str:
    """A file as the compiler sees it."""
    with open(path, "rb") as file:
        return code_of(decode(file.read()).text)


class Utf16:
    """Converts between a text's indexes and its UTF-16 offsets, which patches count in."""

    def __init__(self, text: str) -> None:
        self._indexes = [found.start() for found in _ASTRAL.finditer(text)]
        self._offsets = [index + count for count, index in enumerate(self._indexes)]

    def index(self, offset: int) -> int:
        return offset - bisect_left(self._offsets, offset)

    def offset(self, index: int) -> int:
        return index + bisect_left(self._indexes, index)
