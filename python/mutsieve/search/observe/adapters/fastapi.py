"""FastAPI's routes, read from its OpenAPI document."""

import re
from collections.abc import Iterator
from typing import Any

from ....channel import Message
from ..facts import Observer

LIBRARY = "fastapi"


def routes(observer: Observer, client: Any) -> Iterator[Message]:
    # httpx's own client, which async tests use, has no public way to its application.
    holders = (client, *observer.project_values()) if hasattr(client, "base_url") else ()
    apps = (getattr(each, "app", each) if each is client else each for each in holders)
    app = next((each for each in apps if type(each).__name__ == "FastAPI"), None)
    for path, operations in app.openapi()["paths"].items() if app else ():
        url = re.sub(r"\{(\w+)\}", r"{<\1>}", path)
        for method, operation in operations.items():
            suffix = re.sub(r"\W", "_", path) + f"_{method}"
            handler = operation.get("operationId", "").removesuffix(suffix)
            query = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
            yield {
                "method": method,
                "url": f"{'f' * ('<' in url)}{url!r}",
                "handlers": [handler],
                "noun": handler,
                "query": [each["name"] for each in query if each.get("required")],
                "queryKeyword": "params",
            }
