"""Data frames and series, by value."""

import sys
from typing import Any

from ..facts import Observer

LIBRARY = "pandas"
_MOST_COLUMNS = 12


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    pandas = sys.modules[LIBRARY]
    if isinstance(value, pandas.DataFrame):
        observer.add(f"list({subject}.columns)", list(value.columns), depth + 1)
        for column in value.columns[:_MOST_COLUMNS]:
            observer.add(f"{subject}[{column!r}]", value[column], depth)
    elif isinstance(value, pandas.Series):
        if value.dtype.kind == "f":
            observer.add(f"{subject}.to_numpy()", value.to_numpy(), depth)
        else:
            observer.add(f"{subject}.tolist()", value.tolist(), depth)
        observer.add(f"{subject}.name", value.name, depth + 3)
    else:
        return False
    observer.add(f"{subject}.index.tolist()", value.index.tolist(), depth + 2)
    return True
