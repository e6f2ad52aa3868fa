"""New last steps for a program: calls and requests that lead to the mutant's function."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import replace
from keyword import kwlist

from ...channel import Message
from ..code import mentions, snake, substituted
from ..program import Step, free_name
from ..seeds.examples import documented_examples
from ..values.calling import method_call
from ..values.source import to_source
from ..write.words import action_in
from .choices import Edit, Values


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


def _arguments(values: Values, name: str, described: Message) -> Iterator[tuple[float, list[str]]]:
    """Those of the docstring's examples come first, as they mean something."""
    definition = values.focus.definition
    docstring = definition and name == definition.name and ast.get_docstring(definition)
    for example in documented_examples(name, docstring or ""):
        named = (f"{key}={to_source(value)}" for key, value in example.kwargs.items())
        yield -0.5, [*map(to_source, example.args), *named]
    required = [each for each in described["parameters"] if each["isRequired"]]
    for cost, arguments in _filled(values, required):
        pairs = zip(required, arguments, strict=True)
        yield cost, [f"{p['name']}={value}" if p["isKeyword"] else value for p, value in pairs]


def _calls(
    values: Values, receiver: str, name: str, described: Message
) -> Iterator[tuple[float, str]]:
    called = receiver.rpartition(".")[2] if name == "__call__" else name
    for cost, given in _arguments(values, called, described):
        code = method_call(receiver, name, given)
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
    is_awaited = any(f"await {client}." in step.code for step in values.program.steps)
    for cost, arguments in _filled(values, [{"name": name} for name in (*keys, *query)]):
        given = dict(zip((*keys, *query), arguments, strict=True))
        pairs = ", ".join(f"{name!r}: {given[name]}" for name in query)
        more = f", {route['queryKeyword']}={{{pairs}}}" if query else ""
        if url := _url(route["url"], {key: given[key] for key in keys}):
            yield cost, f"{'await ' * is_awaited}{client}.{route['method']}({url}{more})"


def _leading_calls(values: Values, is_reached: bool) -> Iterator[tuple[float, str]]:
    focus, inventory = values.focus, values.inventory
    handlers = set()
    for client, routes in inventory["routes"].items():
        for route in routes:
            handlers.update(route["handlers"])
            depths = [focus.callers[name] for name in route["handlers"] if name in focus.callers]
            if depths or focus.owner in route["handlers"]:
                yield from (
                    (cost + min(depths, default=1), code)
                    for cost, code in _requests(values, client, route)
                )
    for source, each in inventory["objects"].items():
        is_owner = focus.owner in each["kinds"]
        for name, described in each["methods"].items():
            # Any other method may show state that the mutant has left.
            far = 0.5 if "function" in each["kinds"] else 3.5 if is_owner and is_reached else None
            steps = focus.callers.get(name, far) if is_owner or not focus.owner else far
            for cost, code in () if steps is None else _calls(values, source, name, described):
                yield cost + (steps or 0), code
        for name in each["attributes"].keys() & focus.callers.keys() if is_owner else ():
            yield focus.callers[name], f"{source}.{name}"
        if is_owner and focus.name in ("__str__", "__repr__"):
            yield 0, f"{focus.name.strip('_')}({source})"
    for source, described in inventory["functions"].items():
        name = source.rpartition(".")[2]
        if name not in handlers:
            steps = focus.callers.get("__init__" if name == focus.owner else name, 2)
            calls = _calls(values, source, "__call__", described)
            yield from ((cost + steps + 0.5, code) for cost, code in calls)
    # These have the arguments that the code itself has passed.
    yield from ((focus.callers[name] - 1, code) for name, code in inventory["calls"])


def _after_result(values: Values, code: str) -> tuple[Step, Step]:
    """The last step with a variable for its result, and a step that uses that."""
    program, last = values.program, values.program.steps[-1]
    if not last.is_expression or program.result not in mentions(code):
        return last, Step(code, last.contexts)
    kind = values.inventory["objects"].get(program.result, {"kinds": ["value"]})["kinds"][0]
    name = free_name(
        snake(kind).rpartition("_")[2],
        {*program.names, *kwlist, *vars(builtins), *values.origin.file.imports},
    )
    named = replace(last, code=f"{name} = {last.code}")
    return named, Step(substituted(code, {program.result: name}), last.contexts)


def call_edits(values: Values) -> Iterator[Edit]:
    """They come first for a program that does not enter the function."""
    program, distance = values.program, values.focus.distance(values.trace.places)
    *earlier, last = program.steps
    own = snake(values.focus.owner if values.focus.name == "__init__" else values.focus.name)
    made = {program.result, *last.binds} - {name for each in earlier for name in each.binds}
    for cost, code in sorted(set(_leading_calls(values, distance == 0))):
        # A call of the function itself shows a result that its callers may swallow.
        is_nearer = action_in(code) == own != action_in(last.code)
        base = -3 if distance > 1 else 0 if is_nearer else 2.5
        step = Step(code, last.contexts)
        kept = [each for each in earlier if each.binds & step.names] and earlier
        if any(each.is_loop and each.binds & step.names for each in program.steps):
            continue  # It would get whatever the loop's last turn has left.
        if action_in(code) != action_in(last.code) and made.isdisjoint(step.names):
            yield base + cost, replace(program, steps=(*kept, step), changes=("",))
        if values.trace.error is None and last.code != "pass":
            change = f"after_{action_in(last.code) or 'set_up'}" * made.isdisjoint(step.names)
            steps = (*earlier, *_after_result(values, code))
            yield base + cost + 1.5 * bool(change), replace(program, steps=steps, changes=(change,))
