"""The rows behind a sqlite3 connection, and whether they were committed."""

import sys
from typing import Any

from ..facts import Observer

LIBRARY = "sqlite3"
_MOST_ROWS = 12


def _add_tables(observer: Observer, subject: str, connection: Any, depth: int) -> None:
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    for table in [row[0] for row in connection.execute(listing) if row[0].isidentifier()]:
        with observer.noting(label=f"stores_{table}"):
            counting = f"SELECT COUNT(*) FROM {table}"
            count = connection.execute(counting).fetchone()[0]
            observer.add(f"{subject}.execute({counting!r}).fetchone()[0]", count, depth + 1)
            columns = connection.execute(f"SELECT * FROM {table}").description
            for column, *_ in columns if count <= _MOST_ROWS else ():
                query = f"SELECT {column} FROM {table}"
                with observer.noting(label=f"stores_{table}_{column}", weight=3 * (column == "id")):
                    values = [row[0] for row in connection.execute(query)]
                    if source := observer.source(values):
                        rows = f"[row[0] for row in {subject}.execute({query!r})]"
                        observer.note(rows, source, depth + 2)


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    sqlite = sys.modules[LIBRARY]
    if isinstance(value, sqlite.Row):
        observer.add_items(subject, dict(value), depth)
    elif isinstance(value, sqlite.Connection):
        _add_tables(observer, subject, value, depth)
        value.rollback()
        with observer.noting([f"{subject}.rollback()"], weight=2):
            _add_tables(observer, subject, value, depth)
    else:
        return False
    return True
