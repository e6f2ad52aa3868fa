"""New last steps for a draft: calls and requests that lead to the mutant's function."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...channel import Message
from ..naming import snake
from .draft import Step
from .input_edits import Edit
from .naming import action_in
from .values import Values


def _filled(values: Values, parameters: list[Message]) -> Iterator[tuple[float, list[str]]]:
    """The best value for each parameter, and then the next best for one at a time."""
    options = [values.for_slot(each)[:3] for each in parameters]
    if not all(options):
        return
    best = [each[0][1] for each in options]
    yield 0, best
    for index, each in enumerate(options):
        for cost, value in each[1:]:
            yield 1 + cost, [*best[:index], value, *best[index + 1 :]]


def _calls(values: Values, callee: str, described: Message) -> Iterator[tuple[float, str]]:
    required = [each for each in described["parameters"] if each["isRequired"]]
    for cost, arguments in _filled(values, required):
        pairs = zip(required, arguments, strict=True)
        given = (f"{each['name']}={value}" if each["isKeyword"] else value for each, value in pairs)
        code = f"{callee}({', '.join(given)})"
        if not described["isAsync"]:
            yield cost, code
        elif values.origin.is_async:
            yield cost, f"await {code}"
        elif values.origin.file.can_import("asyncio", "import asyncio"):
            yield cost + 3, f"asyncio.run({code})"


def _url(template: str, given: dict[str, str]) -> str | None:
    """A route's source with values for its `<keys>`. None if a value cannot stand in a path."""
    for key, value in given.items():
        if f"{{<{key}>}}" not in template:
            template = template.replace(f"<{key}>", value)
        elif re.fullmatch(r"\d+|'[\w.@-]+'", value):
            template = template.replace(f"{{<{key}>}}", value.strip("'"))
        elif re.fullmatch(r"[\w.]+", value):
            template = template.replace(f"<{key}>", value)
        else:
            return None
    return template if "{" in template else re.sub("^f'", "'", template)


def _requests(values: Values, client: str, route: Message) -> Iterator[tuple[float, str]]:
    keys, query = re.findall(r"<(\w+)>", route["url"]), route["query"]
    is_awaited = any(f"await {client}." in step.code for step in values.draft.steps)
    for cost, arguments in _filled(values, [{"name": name} for name in (*keys, *query)]):
        given = dict(zip((*keys, *query), arguments, strict=True))
        pairs = ", ".join(f"{name!r}: {given[name]}" for name in query)
        more = f", {route['queryKeyword']}={{{pairs}}}" if query else ""
        if url := _url(route["url"], {key: given[key] for key in keys}):
            yield cost, f"{'await ' * is_awaited}{client}.{route['method']}({url}{more})"


def _leading_calls(values: Values) -> Iterator[tuple[float, str]]:
    focus, inventory = values.focus, values.inventory
    handlers = set()
    for client, routes in inventory["routes"].items():
        for route in routes:
            handlers.update(route["handlers"])
            steps = [focus.callers[name] for name in route["handlers"] if name in focus.callers]
            if steps or focus.owner in route["handlers"]:
                yield from (
                    (cost + min(steps, default=1), code)
                    for cost, code in _requests(values, client, route)
                )
    for source, each in inventory["objects"].items():
        if focus.owner in each["kinds"] and source in values.objects:
            for name in each["methods"].keys() & focus.callers.keys():
                calls = _calls(values, f"{source}.{name}", each["methods"][name])
                yield from ((cost + focus.callers[name], code) for cost, code in calls)
            for name in each["attributes"].keys() & focus.callers.keys():
                yield focus.callers[name], f"{source}.{name}"
            if focus.name in ("__str__", "__len__"):
                yield 0, f"{focus.name.strip('_')}({source})"
    for source, described in inventory["functions"].items():
        name = source.rpartition(".")[2]
        if name not in handlers:
            calls = _calls(values, source, described)
            yield from ((cost + focus.callers.get(name, 2) + 0.5, code) for cost, code in calls)


def call_edits(values: Values, distance: int) -> Iterator[Edit]:
    """They come first for a draft that does not enter the function."""
    draft = values.draft
    *earlier, last = draft.steps
    own = snake(values.focus.name)
    for cost, code in sorted(set(_leading_calls(values))):
        # A call of the function itself shows a result that its callers may swallow.
        is_nearer = action_in(code) == own != action_in(last.code)
        base = -3 if distance > 1 else 0 if is_nearer else 2.5
        step = Step(code, last.contexts)
        kept = [each for each in earlier if each.binds & step.names] and earlier
        if any(each.is_loop and each.binds & step.names for each in draft.steps):
            continue  # It would get whatever the loop's last turn has left.
        if action_in(code) != action_in(last.code):
            yield base + cost, replace(draft, steps=(*kept, step), changes=("",))
        if values.trace.error is None and last.code != "pass":
            change = f"after_{action_in(last.code) or 'set_up'}"
            yield base + cost + 1.5, replace(draft, steps=(*draft.steps, step), changes=(change,))
