"""`realpath` for hooks that run inside a test, where a mock may stand for any function of `os`."""

import os
import posixpath
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

_loader: Any = posixpath.__loader__
_own_posixpath: dict[str, Any] = {"__name__": "posixpath"}
exec(_loader.get_code("posixpath"), _own_posixpath)
_own_posixpath["os"] = SimpleNamespace(**vars(os))

realpath: Callable[[str], str] = _own_posixpath["realpath"]
