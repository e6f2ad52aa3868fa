"""Django's rows, query sets, forms, pages, mail and routes."""

import functools
import re
import sys
from collections.abc import Iterator
from typing import Any

from ....channel import Message
from ...code import snake
from ..facts import Observer

LIBRARY = "django.db"
_MOST_ROWS = 8
_COMMON_CONTEXT = {"True", "False", "None", "csrf_token", "request", "perms", "view", "messages"}


def _is(value: object, module: str, name: str) -> bool:
    return issubclass(type(value), getattr(sys.modules.get(f"django.{module}"), name, ()))


def prepare() -> None:
    """The default hasher takes a good part of a second for each user that a test makes."""
    settings = sys.modules["django.conf"].settings
    quick = "django.contrib.auth.hashers.MD5PasswordHasher"
    settings.PASSWORD_HASHERS = [quick, *settings.PASSWORD_HASHERS]


def is_row(value: object) -> bool:
    return _is(value, "db.models", "Model")


def same_row(one: Any, other: Any) -> bool:
    return is_row(one) and is_row(other) and one.pk is not None and one == other


def columns(row: Any) -> list[str]:
    return [field.name for field in row._meta.concrete_fields if field.name != "password"]


def saving(observer: Observer, name: str, row: Any) -> list[str]:
    return [f"{name}.save()"]


def write(observer: Observer, value: Any) -> str | None:
    return repr(str(value)) if _is(value, "utils.functional", "Promise") else None


@functools.lru_cache(maxsize=8)
def _has_links(_run: Observer, field: Any) -> bool:
    """One query for a relation spares one for each row. Most tests leave such tables empty."""
    through = field.remote_field.through
    return through is None or bool(through._base_manager.exists())


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    if is_row(value):
        properties = [n for n, each in vars(type(value)).items() if isinstance(each, property)]
        names = [name for name in (*columns(value), *properties) if name[0] != "_"]
        observer.add_attributes(subject, value, depth, names if depth < 3 else [])
        for field in value._meta.many_to_many if depth == 0 and value.pk else ():
            related = getattr(value, field.name).all() if _has_links(observer, field) else []
            observer.add(f"list({subject}.{field.name}.all())", list(related[:_MOST_ROWS]), 2)
    elif _is(value, "db.models", "QuerySet") or _is(value, "core.paginator", "Page"):
        observer.add(f"list({subject})", list(value[: _MOST_ROWS * 4]), depth)
    elif _is(value, "forms", "BaseForm"):
        if value.is_bound:
            with observer.noting(label="reports_field_errors"):
                observer.add(f"set({subject}.errors)", set(value.errors), depth)
            observer.add(f"{subject}.cleaned_data", value.cleaned_data, depth + 1)
        observer.add(f"{subject}.initial", value.initial, depth + 2)
        for name, field in value.fields.items():
            shown = [each for each in ("queryset", "required", "initial") if hasattr(field, each)]
            with observer.noting(weight=3):
                observer.add_attributes(f"{subject}.fields[{name!r}]", field, 1, shown)
    else:
        # A lazy object would be resolved by a look, and a client holds its last request.
        return _is(value, "utils.functional", "LazyObject") or _is(value, "test", "Client")
    return True


def observe_error(observer: Observer, subject: str, error: Any) -> bool:
    if not _is(error, "core.exceptions", "ValidationError"):
        return False
    if hasattr(error, "error_dict"):
        observer.add(f"set({subject}.message_dict)", set(error.message_dict))
    elif hasattr(error, "code"):
        observer.add(f"{subject}.code", error.code)
    return True


def observe_page(observer: Observer, subject: str, response: Any, depth: int) -> None:
    """What the test client keeps of a rendered template."""
    if context := getattr(response, "context", None):
        for key in sorted(
            set(context.keys()) - _COMMON_CONTEXT if hasattr(context, "keys") else ()
        ):
            observer.add(f"{subject}.context[{key!r}]", context[key], depth + 1)


def _add_rows(observer: Observer, model: Any) -> None:
    name, noun = observer.names.of(model), snake(model.__name__)
    rows = list(model.objects.order_by("-pk")[: _MOST_ROWS + 1])
    count = len(rows) if len(rows) <= _MOST_ROWS else model.objects.count()
    observer.note(f"{name}.objects.count()", str(count), 1, label=f"leaves_{count}_{noun}_rows")
    for row in rows:
        if held := observer.root_for(row):
            with observer.noting([f"{held}.refresh_from_db()"], weight=-1, noun=noun):
                observer.add_attributes(held, row, 0, columns(row))
        elif row is rows[0]:
            subject = f"{name}.objects.get()" if count == 1 else f"{name}.objects.latest('pk')"
            with observer.noting(noun=noun):
                observer.add_attributes(subject, row, 0, columns(row))


def _add_mail(observer: Observer) -> None:
    outbox = sys.modules["django.core.mail"].outbox
    subject = f"{observer.names.imported('django.core', 'mail')}.outbox"
    label = "sends_mail" if outbox else "sends_no_mail"
    with observer.noting(label=label):
        observer.note(f"len({subject})", str(len(outbox)))
        for index, message in enumerate(outbox[:2]):
            each = f"{subject}[{index}]"
            observer.add_attributes(each, message, 0, ["to", "cc", "bcc", "from_email"])
            with observer.noting(is_wording=True):
                observer.add_attributes(each, message, 0, ["subject", "body"])


def observe_state(observer: Observer) -> None:
    with observer.noting():
        _add_mail(observer)
    for model in sys.modules["django.apps"].apps.get_models():
        if observer.scope.is_project_class(model) or observer.scope.is_from_tests(model):
            with observer.noting():
                _add_rows(observer, model)


def _patterns(entries: Any, prefix: str, keys: list[str]) -> Iterator[tuple[Any, str, list[str]]]:
    for entry in entries:
        own = [*keys, *entry.pattern.regex.groupindex]
        if hasattr(entry, "url_patterns"):
            inner = f"{prefix}{entry.namespace}:" if entry.namespace else prefix
            yield from _patterns(entry.url_patterns, inner, own)
        elif entry.name and "format" not in own:
            yield entry.callback, prefix + entry.name, own


def routes(observer: Observer, client: Any) -> Iterator[Message]:
    if not _is(client, "test", "Client"):
        return
    reverse = observer.names.imported("django.urls", "reverse")
    for view, name, keys in _patterns(
        sys.modules["django.urls"].get_resolver().url_patterns, "", []
    ):
        kind = getattr(view, "cls", None) or getattr(view, "view_class", None)
        arguments = f", args=[{', '.join(f'<{key}>' for key in keys)}]" if keys else ""
        own = [each for each in ("get", "post", "patch", "delete") if hasattr(kind, each)]
        actions = getattr(view, "actions", None) or dict.fromkeys(own or ["get", "post"], "")
        for method, action in actions.items():
            yield {
                "method": method,
                "url": f"{reverse}({name!r}{arguments})",
                "handlers": [action, (kind or view).__name__],
                "noun": re.sub(r"\W", "_", name),
                "query": [],
                "queryKeyword": "data",
            }
