"""What knows a library, in one module for each. None imports its library before the project has.

An adapter has `LIBRARY`, the module that must be loaded for it to apply, and any of these:

- `prepare()` runs once, after the tests are collected.
- `observe(observer, subject, value, depth)` adds a value's facts, and is true if it took the value.
- `observe_error(observer, subject, error)` does the same for an exception.
- `observe_state(observer)` adds facts that no variable holds, such as rows and sent mail.
- `write(observer, value)` gives a value's source.
- `is_row(value)`, `same_row(one, other)`, `columns(row)` and `saving(observer, name, row)`
  describe the objects of an ORM.
- `routes(observer, client)` lists the requests that a test client could make.
"""

import sys
from types import ModuleType

from . import click, django, fastapi, files, flask, http, mocks, numpy, pandas, sql, sqlalchemy

_ALL = (mocks, http, click, numpy, pandas, files, django, sqlalchemy, sql, flask, fastapi)


def loaded() -> list[ModuleType]:
    return [each for each in _ALL if each.LIBRARY in sys.modules]
