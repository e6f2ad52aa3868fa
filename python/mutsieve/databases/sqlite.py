"""Opens a copy in place of a SQLite file that lies outside the working copy."""

import os
from functools import partial, wraps
from typing import Any

from ..import_hooks import after_import
from ..isolation import audit
from ..isolation.guard import Guard

_FOLDER = ".mutsieve-databases"


def start(guard: Guard) -> None:
    after_import("sqlite3.dbapi2", partial(_adapt, guard))


def _adapt(guard: Guard, module: Any) -> None:
    connect = module.connect

    @wraps(connect)
    def connect_to_copy(database: Any, *arguments: Any, **options: Any) -> Any:
        return connect(_redirected(guard, database), *arguments, **options)

    module.connect = connect_to_copy


def _redirected(guard: Guard, database: Any) -> Any:
    path, query = audit.database_file(database)
    if not path or "mode=ro" in query or not guard.is_foreign(path):
        return database
    # The temporary folder is put back after each fork, and emptied after each process.
    copy = os.path.join(guard.control.settings["temporary"], _FOLDER) + path
    if not audit.exists(copy):
        from shutil import copyfile

        os.makedirs(os.path.dirname(copy), exist_ok=True)
        for suffix in ("", "-journal", "-wal"):
            if audit.exists(path + suffix):
                copyfile(path + suffix, copy + suffix)
    if not query:
        return copy
    from urllib.parse import quote

    return f"file:{quote(copy)}?{query}"
