"""Variations of what happens before a program's last step: its objects, mocks and earlier calls."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from ...channel import Message
from ..code import parse, snake
from ..program import Step, free_name
from ..seeds.suite import words_in
from ..write.words import action_in
from .choices import Edit, Values
from .inputs import in_words

_MOST_BORROWED, _CLOCK_START = 14, 1_700_000_000
_IMPORT_MOCK = "from unittest.mock import Mock"


def _durations(values: Values, attribute: str) -> Iterator[tuple[float, str]]:
    """How far to move a time back: around the durations that the code compares and names."""
    for left, right, cost in values.compared:
        if match := re.search(r"timedelta\(days=(\d+)\)", f"{left} {right}"):
            yield from ((cost + 0.2, f"days={int(match[1]) + step}") for step in (1, -1, 0))
    for number in (n for n in values.focus.numbers[:4] if type(n) is int and 1 < n < 5000):
        for unit in {"days", "hours", "minutes", "seconds"} & values.focus.names or {"days"}:
            finer = {"days": "hours=12", "hours": "minutes=30"}.get(unit)
            yield 1.2, f"{unit}={number + 1}"
            yield 1.6, f"{unit}={number}, {finer}" if finer else f"{unit}={number}"
    yield from ((1, "days=2"), (1.3, "days=60"), (1.8, "days=-2"))


def _assignments(
    values: Values, target: str, name: str, held: Message
) -> Iterator[tuple[float, str, str]]:
    if held["isTime"]:
        file = values.origin.file
        if file.can_import("timedelta", "from datetime import timedelta"):
            for cost, span in _durations(values, name):
                sign, words = ("+", "later") if "=-" in span else ("-", "earlier")
                amount = "_".join(reversed(snake(span.partition(",")[0]).split("_")))
                yield (
                    cost,
                    f"{target} {sign}= timedelta({span.replace('=-', '=')})",
                    f"with_{name}_{amount}_{words}",
                )
        return
    options = [(0.5 + n * 0.2, each) for n, each in enumerate(held["choices"])]
    if held["value"] and not options:
        options = sorted(values.instead_of(held["value"], name))[:10]
    for cost, value in [*options, *([(3.5, "None")] * (held["type"] != "NoneType"))]:
        yield cost, f"{target} = {value}", in_words(name, value)


def _attributes(values: Values) -> Iterator[Edit]:
    compared = {side for left, right, _ in values.compared for side in (left, right)}
    for source, each in values.objects.items():
        for name, held in each["attributes"].items():
            base = values.relevance(name)
            if held["value"] in compared:
                base = min(base, 1.5)
            is_state = bool(held["choices"]) or held["type"] == "bool"
            if not held["isSettable"] or name in ("id", "pk") or (base > 2 and not is_state):
                continue
            # Setting a plain object's attribute may break what its methods keep true.
            base += 0.5 if each["saving"] or "SimpleNamespace" in each["kinds"] else 2
            for cost, code, change in _assignments(values, f"{source}.{name}", name, held):
                yield (
                    base + cost,
                    values.program.before_last(["\n".join([code, *each["saving"]])], change),
                )


def _mocks(values: Values) -> Iterator[Edit]:
    file, imports = values.origin.file, values.focus.imports
    for path, returned in values.inventory["mocks"].items():
        name = path.rpartition(".")[2]
        base = values.relevance(name) / 2
        for kind in values.focus.caught:
            root = kind.partition(".")[0]
            if root in imports and not file.can_import(root, imports[root]):
                continue
            raising = f"when_{name}_raises_{snake(kind.rpartition('.')[2])}"
            yield (
                base + 0.5,
                values.program.before_last([f"{path}.side_effect = {kind}()"], raising),
            )
            for count in (1, 2):
                effects = ", ".join([f"{kind}()"] * count + [returned or "None"])
                code, change = f"{path}.side_effect = [{effects}]", ("once", "twice")[count - 1]
                yield base + count, values.program.before_last([code], f"{raising}_{change}")
        for cost, value in sorted(values.instead_of(returned, ""))[:4] if returned else ():
            change = in_words("", value).replace("with", f"when_{name}_returns", 1)
            yield (
                base + cost,
                values.program.before_last([f"{path}.return_value = {value}"], change),
            )


def _environment(values: Values) -> Iterator[Edit]:
    if values.origin.is_unittest or not {"environ", "getenv"} & values.focus.names:
        return
    for key in filter(str.isupper, values.focus.keys):
        for code, change in (
            (f"delenv({key!r}, raising=False)", "without"),
            (f"setenv({key!r}, 'example')", "with"),
        ):
            yield (
                2.5,
                values.program.before_last([f"monkeypatch.{code}"], f"{change}_{key.lower()}"),
            )


def _clock(values: Values) -> Iterator[Edit]:
    """Time stands still until the last step, and has then moved on by a number of the program's."""
    program, focus = values.program, values.focus
    *earlier, last = program.steps
    clock = next(iter(re.findall(r"\btime\.(?:time|monotonic)(?=\(\))", focus.code)), "")
    if not clock or clock in "".join(last.contexts):
        return
    if values.origin.file.can_import("patch", "from unittest.mock import patch"):
        base = 0.5 if clock in focus.text else 3
        given = re.findall(r"\b[1-9]\d{0,5}\b", " ".join(step.code for step in program.steps))
        for seconds in dict.fromkeys([*map(int, given), *focus.numbers, 60]):
            for cost, later in ((base, seconds), (base + 0.5, seconds + 1)):
                moments = [_CLOCK_START] * len(earlier) + [_CLOCK_START + later]
                steps = (
                    replace(
                        step,
                        contexts=(f"with patch({clock!r}, return_value={at}):", *step.contexts),
                    )
                    for step, at in zip(program.steps, moments, strict=True)
                )
                yield cost, program.edited(steps, f"after_{snake(str(later))}_seconds")


def _commit_hooks(values: Values) -> Iterator[Edit]:
    """Django runs what waits for a commit only if the test asks for that."""
    *earlier, last = values.program.steps
    if "on_commit" in values.focus.file_names and not any("ommit" in c for c in last.contexts):
        name = "django_capture_on_commit_callbacks"
        capture = "self.captureOnCommitCallbacks" if values.origin.is_unittest else name
        step = replace(last, contexts=(*last.contexts, f"with {capture}(execute=True):"))
        steps = [*earlier, step, Step("pass", last.contexts)]
        fixtures = [name] * (not values.origin.is_unittest)
        cost = 0.3 if "on_commit" in values.focus.names else 2
        yield cost, values.program.edited(steps, "once_committed", fixtures)


def _signals(values: Values) -> Iterator[Edit]:
    """A mock listens to a signal of Django or blinker. Both drop a receiver that nothing holds."""
    program, file, imports = values.program, values.origin.file, values.focus.imports
    receiver = free_name("receiver", program.names)
    for signal in values.focus.signals:
        root = signal.partition(".")[0]
        if root not in imports or any(f"{signal}.connect(" in step.code for step in program.steps):
            continue
        if file.can_import(root, imports[root]) and file.can_import("Mock", _IMPORT_MOCK):
            code = f"{receiver} = Mock()", f"{signal}.connect({receiver})"
            change = f"sends_{signal.rpartition('.')[2]}"
            yield values.relevance(root) * 2, program.before_last(code, change)


def _caches(values: Values) -> Iterator[Edit]:
    """A stale cache shows only if the same was read before the change too."""
    *earlier, last = values.program.steps
    value = getattr(parse(last.code), "value", None)
    uses_cache = any("cache" in name.lower() for name in values.focus.names)
    if uses_cache and earlier and isinstance(value, ast.Call | ast.Await):
        steps = [*earlier[:-1], Step(ast.unparse(value), earlier[-1].contexts), earlier[-1], last]
        yield 0.5, values.program.edited(steps, "once_cached")


def _statements(values: Values) -> Iterator[Edit]:
    program, focus, suite = values.program, values.focus, values.suite
    *earlier, last = program.steps
    for index, step in enumerate(earlier[-4:], max(0, len(earlier) - 4)):
        if not step.binds:
            rest = [*earlier[:index], *earlier[index + 1 :], last]
            yield 2.5, program.edited(rest, f"without_{action_in(step.code) or 'set_up'}")
    if "\n" not in last.code:
        value = getattr(parse(last.code), "value", None)
        if isinstance(value, ast.Call | ast.Await):
            yield 1.5, program.before_last([ast.unparse(value)], "twice")
    known = set(program.parameters) | {name for step in earlier for name in step.binds}
    fixtures = set() if values.origin.is_unittest else values.origin.fixtures
    wanted = {word for name in focus.names | {focus.name} for word in words_in(name)}
    found = []
    for statement, file in suite.statements.items():
        node = parse(statement.code)
        if not isinstance(
            getattr(node, "value", None), ast.Call | ast.Await
        ) or statement.contexts not in ((), last.contexts):
            continue
        if borrowed := suite.borrowed(statement, file, values.origin, known, fixtures):
            step, needed = borrowed
            call = Step(step.value_source, last.contexts)
            shared = len(words_in(step.code) & wanted)
            cost = (
                3.6
                - min(shared, 4) * 0.4
                + 0.2 * len(needed)
                + 1.5 * (step.role == "checked" and not shared)
            )
            found.append((cost, call.code, call, needed, step.role))
    unique = {code: each for _, code, *_ in found for each in found if each[1] == code}
    for cost, _, call, needed, role in sorted(unique.values(), key=lambda each: each[:2])[
        :_MOST_BORROWED
    ]:
        action = action_in(call.code)
        if role != "raises":
            yield cost, program.edited([*earlier, call, last], f"after_{action}", needed)
        if values.trace.error is None:
            steps = [*program.steps, call]
            yield (
                cost + 1,
                replace(
                    program.edited(steps, "", needed), changes=(f"after_{action_in(last.code)}",)
                ),
            )


def state_edits(values: Values) -> Iterator[Edit]:
    for edits in (
        _attributes,
        _mocks,
        _environment,
        _clock,
        _commit_hooks,
        _signals,
        _caches,
        _statements,
    ):
        yield from edits(values)
