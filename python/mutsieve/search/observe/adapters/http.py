"""The responses of httpx, requests, Werkzeug, Starlette and Django."""

import json
from typing import Any

from ..facts import Observer

LIBRARY = "http"
#: These follow from the body or from the clock, or hold a signature.
_DERIVED_HEADERS = {"date", "content-length", "etag", "last-modified", "expires", "set-cookie"}


def _body(subject: str, response: Any) -> tuple[str, str]:
    """The source for the body as text, and that text."""
    if hasattr(type(response), "text"):
        return f"{subject}.text", response.text
    name = "content" if hasattr(response, "content") else "body"
    return f"{subject}.{name}.decode()", getattr(response, name).decode()


def _add_body(observer: Observer, subject: str, response: Any, depth: int) -> None:
    source, text = _body(subject, response)
    if "json" not in response.headers.get("content-type", ""):
        observer.note_text(source, text, depth + 5, label="shows")
        return
    if hasattr(response, "get_json"):
        source = f"{subject}.get_json()"
    elif hasattr(response, "json"):
        source = f"{subject}.json()"
    else:
        source = f"{observer.names.of(json)}.loads({source})"
    observer.add(source, json.loads(text), depth + 1)


def _add_cookies(observer: Observer, subject: str, headers: Any, depth: int) -> None:
    """A cookie's value is often signed or random, and its attributes are not."""
    method = next((name for name in ("getlist", "get_list") if hasattr(headers, name)), None)
    for index, cookie in enumerate(getattr(headers, method)("Set-Cookie") if method else ()):
        source = f"{subject}.headers.{method}('Set-Cookie')[{index}]"
        for attribute in cookie.split("; ")[1:]:
            name = attribute.partition("=")[0]
            if name.lower() != "expires" or " 1970 " in attribute:
                claim, label = f"{attribute!r} in {source}", f"sets_cookie_{name}"
                absent = f"assert {attribute!r} not in {source}"
                observer.note(claim, "True", depth + 2, label=label, if_absent=absent)


def observe(observer: Observer, subject: str, value: Any, depth: int) -> bool:
    kinds = (base.__name__ for base in type(value).__mro__)
    if not any("Response" in name for name in kinds) or not hasattr(value, "headers"):
        return False
    status = value.status_code
    observer.note(f"{subject}.status_code", str(status), depth - 1, label=f"responds_{status}")
    if status < 300 or status >= 400:
        with observer.noting():
            _add_body(observer, subject, value, depth)
    for name, text in value.headers.items():
        if name.lower() not in _DERIVED_HEADERS:
            label = "redirects" if name.lower() == "location" else f"sets_{name}_header"
            header = f"{subject}.headers[{name.title()!r}]"
            observer.note(
                header, repr(text), depth + (1 if label == "redirects" else 7), label=label
            )
    _add_cookies(observer, subject, value.headers, depth)
    django = next((each for each in observer.adapters if each.LIBRARY == "django.db"), None)
    if django:
        django.observe_page(observer, subject, value, depth)
    return True
