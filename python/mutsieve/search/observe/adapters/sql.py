"""The rows behind a connection of sqlite3 or psycopg, and whether they were committed."""

import sys
from typing import Any

from ..facts import Observer

LIBRARY = "builtins"
_MOST_ROWS = 12
_SQLITE_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
_POSTGRES_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1"
_LISTINGS = {
    ("sqlite3", "Connection"): _SQLITE_TABLES,
    ("psycopg", "Connection"): _POSTGRES_TABLES,
    ("psycopg2.extensions", "connection"): _POSTGRES_TABLES,
}


def _is(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _note_column(observer: Observer, subject: str, connection: Any, query: str, depth: int) -> None:
    """A query for one column. A row may be a tuple or a mapping."""
    (cursor := connection.cursor()).execute(query)
    rows = cursor.fetchall()
    key = next(iter(rows[0])) if rows and isinstance(rows[0], dict) else 0
    # psycopg2 runs a query only through a cursor.
    is_direct = hasattr(connection, "execute")
    ran = f"{subject}.execute({query!r})" if is_direct else "cursor"
    prelude = (
        [] if is_direct else [f"with {subject}.cursor() as cursor:", f"cursor.execute({query!r})"]
    )
    with observer.noting(prelude):
        if "COUNT(*)" in query:
            observer.add(f"{ran}.fetchone()[{key!r}]", rows[0][key], depth + 1)
        elif source := observer.source([row[key] for row in rows]):
            observer.note(f"[row[{key!r}] for row in {ran}]", source, depth + 2)


def _add_tables(
    observer: Observer, subject: str, connection: Any, listing: str, depth: int
) -> None:
    (cursor := connection.cursor()).execute(listing)
    names = (
        next(iter(row.values())) if isinstance(row, dict) else row[0] for row in cursor.fetchall()
    )
    for name in filter(str.isidentifier, names):
        table = f'"{name}"' if name in ("user", "order", "group") or not name.islower() else name
        with observer.noting(label=f"stores_{name}"):
            _note_column(observer, subject, connection, f"SELECT COUNT(*) FROM {table}", depth)
            cursor.execute(f"SELECT * FROM {table} LIMIT {_MOST_ROWS + 1}")
            count = len(cursor.fetchall())
            # PostgreSQL promises no order.
            order = " ORDER BY 1" * (count > 1 and listing is _POSTGRES_TABLES)
            for column, *_ in cursor.description if 0 < count <= _MOST_ROWS else ():
                with observer.noting(label=f"stores_{name}_{column}", weight=3 * (column == "id")):
                    _note_column(
                        observer, subject, connection, f"SELECT {column} FROM {table}{order}", depth
                    )


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    if _is(value, "sqlite3", "Row"):
        observer.add_items(subject, dict(value), depth)
        return True
    listing = next((each for kind, each in _LISTINGS.items() if _is(value, *kind)), None)
    if listing:
        _add_tables(observer, subject, value, listing, depth)
        value.rollback()
        with observer.noting([f"{subject}.rollback()"], weight=2):
            _add_tables(observer, subject, value, listing, depth)
    return listing is not None
