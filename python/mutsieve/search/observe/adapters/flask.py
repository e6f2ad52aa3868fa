"""Flask's routes, and the state that only its application context shows."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from ....channel import Message
from ..facts import Observer

LIBRARY = "flask"


def routes(observer: Observer, client: Any) -> Iterator[Message]:
    if not issubclass(type(client), getattr(sys.modules.get("flask.testing"), "FlaskClient", ())):
        return
    app = client.application
    for rule in app.url_map.iter_rules():
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            path = re.sub(r"<(?:[^>]*:)?(\w+)>", r"{<\1>}", rule.rule)
            view = app.view_functions[rule.endpoint]
            yield {
                "method": method.lower(),
                "url": f"{'f' * ('<' in path)}{path!r}",
                "handlers": [getattr(view, "view_class", view).__name__],
                "noun": rule.endpoint.replace(".", "_"),
                "query": [],
                "queryKeyword": "query_string",
            }


def _connection_getters(observer: Observer) -> Iterator[Any]:
    """The project's functions that take nothing and keep a sqlite3 connection in `flask.g`."""
    for value in dict.fromkeys(
        each for each in observer.project_values() if type(each) is type(routes)
    ):
        if value.__code__.co_argcount == 0 and {"g", "connect"} <= set(value.__code__.co_names):
            yield value


def observe_state(observer: Observer) -> None:
    flask = sys.modules[LIBRARY]
    apps = [(name, each) for name, each in observer.roots.items() if type(each) is flask.Flask]
    for name, app in apps[:1]:
        with observer.noting([f"with {name}.app_context():"], weight=1), app.app_context():
            for adapter in observer.adapters:
                if adapter.LIBRARY == "sqlalchemy.orm":
                    adapter.observe_state(observer)
            for getter in _connection_getters(observer):
                observer.add(f"{observer.names.of(getter)}()", getter())
