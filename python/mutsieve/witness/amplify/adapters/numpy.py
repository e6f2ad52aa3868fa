"""Arrays and NumPy's scalars, by value."""

import sys
from typing import Any

from ..facts import Observer

LIBRARY = "numpy"
_MOST_ITEMS = 16


def write(observer: Observer, value: Any) -> str | None:
    numpy = sys.modules[LIBRARY]
    is_scalar = isinstance(value, numpy.generic) and not isinstance(value, numpy.bool_)
    if is_scalar or (isinstance(value, numpy.ndarray) and value.ndim == 0):
        return None if isinstance(value.item(), numpy.generic) else observer.source(value.item())
    return None


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [_rounded(each) for each in value]
    return float(f"{value:.9g}")


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    numpy = sys.modules[LIBRARY]
    if isinstance(value, numpy.bool_):
        observer.add(f"bool({subject})", bool(value), depth)
    if not isinstance(value, numpy.ndarray):
        return False
    if value.ndim == 0:
        if value.dtype.kind == "f" and numpy.isnan(value):
            observer.note(f"{observer.names.of(numpy)}.isnan({subject})", "True", depth)
        return True
    observer.note(f"{subject}.shape", repr(value.shape), depth + 2)
    observer.note(f"{subject}.dtype", repr(str(value.dtype)), depth + 7)
    if value.size > _MOST_ITEMS:
        for index in (0, 1, -1):
            observer.add(f"{subject}[{index}]", value[index], depth + 1)
        observer.add(f"{subject}.sum()", value.sum(), depth + 2)
    elif value.dtype.kind == "f":
        module = observer.names.of(numpy)
        items = repr(_rounded(value.tolist()))
        items = items.replace("nan", f"{module}.nan").replace("inf", f"{module}.inf")
        statement = f"{module}.testing.assert_allclose({subject}, {items})"
        observer.note(subject, statement, depth, form="statement")
    else:
        observer.add(f"{subject}.tolist()", value.tolist(), depth)
    return True
