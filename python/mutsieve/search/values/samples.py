"""The values of each simple type at which code most often goes wrong. The first is ordinary."""

import datetime
import decimal
import fractions
import math
import os
import pathlib
import re
import typing
import uuid
from collections import abc
from typing import Any

from .source import Snippet

_TEXTS = ["abc", "", " ", "a", "A", "0", "12", "-1", "1.5", "Hello World", " a ", "a,b", "a=b"]
_TEXTS += ["a.b", "a_b", "a-b", "a:b", "a/b", "a@b.co", "\n", "a\nb", "\t", "_", ".", "-", "%"]
_TEXTS += ["\\", "'", '"', "(", "[", "{", "<a>", "*", "\0", "é", "ß", "İ", "²", "日本", "😀"]
_TEXTS += ["2024-02-29", "a" * 1000]

BOUNDARIES: dict[Any, list[Any]] = {
    bool: [True, False],
    int: [3, 0, 1, -1, 2, 10, -10, 100, 255, 256, 1000],
    float: [2.5, 0.0, 1.0, -1.0, 0.5, -0.0, 100.0, 1e-9, 1e9, math.inf, -math.inf, math.nan],
    complex: [1 + 2j, 0j, -1j],
    str: _TEXTS,
    bytes: [b"abc", b"", b"\0", b"a", b"\xff", b"a.b", b"12", b"\n", b"a" * 1000],
    bytearray: [bytearray(b"abc"), bytearray(), bytearray(b"\xff")],
    range: [range(3), range(0), range(1), range(5, 0, -2)],
    decimal.Decimal: [decimal.Decimal(text) for text in ("2.50", "0", "1", "-1", "0.005", "1000")],
    fractions.Fraction: [fractions.Fraction(text) for text in ("1/2", "0", "1", "-7/3")],
    datetime.date: [
        datetime.date(*day) for day in ((2024, 6, 15), (2024, 2, 29), (2023, 12, 31), (1970, 1, 1))
    ],
    datetime.datetime: [
        datetime.datetime(2024, 6, 15, 12, 30),
        datetime.datetime(2024, 2, 29),
        datetime.datetime(2023, 12, 31, 23, 59, 59),
        datetime.datetime(1970, 1, 1),
    ],
    datetime.time: [datetime.time(12, 30), datetime.time(), datetime.time(23, 59, 59)],
    datetime.timedelta: [datetime.timedelta(seconds=each) for each in (90, 0, 1, -1, 86_400)],
    uuid.UUID: [uuid.UUID(int=1), uuid.UUID(int=0), uuid.UUID(int=2**128 - 1)],
    **{
        kind: [pathlib.Path(name) for name in ("a.txt", ".", "a/b", "a")]
        for kind in (pathlib.Path, pathlib.PurePath, os.PathLike)
    },
}

_CALLABLES = (
    Snippet("lambda *args: args[0] if args else 0"),
    Snippet("lambda *args: True"),
    Snippet("lambda *args: False"),
    Snippet("lambda *args, **kwargs: (args, kwargs)"),
)


_TEXT_FILES = (Snippet("io.StringIO('a\\nb\\n')"), Snippet("io.StringIO()"))
#: Simple objects in the place of those that a caller would pass.
STAND_INS: dict[Any, tuple[Snippet, ...]] = {
    abc.Callable: _CALLABLES,
    typing.IO: _TEXT_FILES,
    typing.TextIO: _TEXT_FILES,
    typing.BinaryIO: (Snippet("io.BytesIO(b'abc')"), Snippet("io.BytesIO()")),
    re.Pattern: (Snippet("re.compile('a+')"), Snippet("re.compile('')")),
    Exception: (Snippet("ValueError('a')"),),
    BaseException: (Snippet("ValueError('a')"),),
}

#: Values for parameters with these names. Most others of their type would only be refused.
BY_NAME: dict[str, list[Any]] = {
    r"(.*_)?(encoding|charset|codec)": ["latin-1", "utf-16", "ascii"],
    r"timer|clock": [Snippet("lambda: 0"), Snippet("lambda: 1000")],
}

ALPHABET = "abcxyzABZ0123456789 _-.,:;/=@#%&+*?!'\"\\()[]{}<>\n\téß²日"
