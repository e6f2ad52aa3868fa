"""The rows that a SQLAlchemy session sees, and those that are left after a rollback."""

import functools
import sys
from collections.abc import Iterator
from typing import Any

from ...code import snake
from ..facts import Observer

LIBRARY = "sqlalchemy.orm"
_MOST_ROWS = 8


def is_row(value: object) -> bool:
    return hasattr(type(value), "__mapper__")


def columns(row: Any) -> list[str]:
    return [each.key for each in type(row).__mapper__.column_attrs]


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    if not is_row(value):
        return False
    related = [each.key for each in type(value).__mapper__.relationships if depth < 2]
    properties = [name for name, each in vars(type(value)).items() if isinstance(each, property)]
    names = [name for name in (*columns(value), *related, *properties) if name[0] != "_"]
    observer.add_attributes(subject, value, depth, names)
    return True


def _sessions(observer: Observer) -> Iterator[tuple[str, Any]]:
    orm, asyncio = sys.modules[LIBRARY], sys.modules.get("sqlalchemy.ext.asyncio")
    kinds = (orm.Session, orm.scoped_session, *([asyncio.AsyncSession] if asyncio else []))
    yield from ((name, each) for name, each in observer.roots.items() if isinstance(each, kinds))
    for module in observer.scope.sources.values():
        for name, value in list(getattr(sys.modules.get(module), "__dict__", {}).items()):
            if type(value).__name__ == "SQLAlchemy":  # Flask's extension.
                yield f"{observer.names.imported(module, name)}.session", value.session


def saving(observer: Observer, name: str, row: Any) -> list[str]:
    for source, session in _sessions(observer):
        return [f"{'await ' * hasattr(session, 'run_sync')}{source}.commit()"]
    return []


def _add_rows(observer: Observer, source: str, is_async: bool, session: Any) -> None:
    core = sys.modules["sqlalchemy"]
    kinds = (each for each in observer.project_values() if isinstance(each, type))
    for model in dict.fromkeys(each for each in kinds if "__mapper__" in vars(each)):
        with observer.noting():
            name, noun = observer.names.of(model), snake(model.__name__)
            rows = session.scalars(core.select(model).limit(_MOST_ROWS + 1)).unique().all()
            if len(rows) > _MOST_ROWS:
                continue
            count = f"{source}.query({name}).count()"
            if is_async:
                select = observer.names.imported("sqlalchemy", "select")
                count = f"len((await {source}.scalars({select}({name}))).all())"
            observer.note(count, str(len(rows)), 1, label=f"leaves_{len(rows)}_{noun}_rows")
            for row in rows:
                key = core.inspect(row).identity
                if written := observer.source(key[0] if len(key) == 1 else key):
                    held = observer.root_for(row)
                    is_by_id = held and key == (getattr(row, "id", None),)
                    found = f"{source}.get({name}, {f'{held}.id' if is_by_id else written})"
                    subject = f"(await {found})" if is_async else found
                    with observer.noting(noun=noun):
                        observer.add_attributes(subject, row, 0, columns(row))


def _add_both(observer: Observer, source: str, is_async: bool, session: Any) -> None:
    _add_rows(observer, source, is_async, session)
    session.rollback()
    with observer.noting([f"{'await ' * is_async}{source}.rollback()"], weight=3):
        _add_rows(observer, source, is_async, session)


def observe_state(observer: Observer) -> None:
    for source, session in _sessions(observer):
        if hasattr(session, "run_sync"):
            reading = functools.partial(_add_both, observer, source, True)
            observer.pending.append(functools.partial(session.run_sync, reading))
        else:
            _add_both(observer, source, False, session)
        return
