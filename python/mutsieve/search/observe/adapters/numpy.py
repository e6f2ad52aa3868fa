"""Arrays and NumPy's scalars, by value."""

import sys
from typing import Any

from ...values.source import NOISE, rounded
from ..facts import Observer

LIBRARY = "numpy"
_MOST_ITEMS = 16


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
    observer.facts.pop(f"equal {subject}", None)  # NumPy's own assertion reads better.
    observer.note(f"{subject}.shape", repr(value.shape), depth + 2)
    observer.note(f"{subject}.dtype", repr(str(value.dtype)), depth + 7)
    if value.size > _MOST_ITEMS:
        for index in (0, 1, -1):
            observer.add(f"{subject}[{index}]", value[index], depth + 1)
        observer.add(f"{subject}.sum()", value.sum(), depth + 2)
    elif value.dtype.kind == "f":
        module = observer.names.of(numpy)
        items = repr(rounded(value.astype(float).tolist()))
        items = items.replace("nan", f"{module}.nan").replace("inf", f"{module}.inf")
        # With no `atol`, an expected zero would have to be exact.
        slack = f", atol={NOISE}" * bool((abs(value) < NOISE).any())
        slack = ", rtol=1e-5, atol=1e-6" if value.itemsize < 8 else slack
        statement = f"{module}.testing.assert_allclose({subject}, {items}{slack})"
        observer.note(subject, statement, depth, form="statement")
    else:
        observer.add(f"{subject}.tolist()", value.tolist(), depth)
    return True
