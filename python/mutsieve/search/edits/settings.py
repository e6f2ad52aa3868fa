"""Variations of a program's settings, with the values that other tests give them."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from ..code import parse, snake
from ..program import Program, Step
from ..seeds.suite import SuiteFile, words_in
from .choices import Edit, Values

_MOST_SETTINGS, _LEAST_SHARE = 6, 0.5


def _assigned_name(step: Step) -> str:
    """The `KEY` of `app.config["KEY"] = ...` or `settings.KEY = ...`."""
    match parse(step.code):
        case ast.Assign([ast.Subscript(slice=ast.Constant(str(key))) | ast.Attribute(attr=key)]):
            return key if key.isupper() else ""
    return ""


def _cost(values: Values, key: str) -> float | None:
    """None unless the function names this setting, or something much like it."""
    words = words_in(key)
    for base, names in ((0.3, values.focus.near), (1.5, values.focus.names)):
        share = max((len(words & words_in(name)) / (len(words) or 1) for name in names), default=0)
        if share >= _LEAST_SHARE:
            return base + 2 * (1 - share)
    return None


def _assigned(values: Values, step: Step, file: SuiteFile, change: str) -> Iterator[Program]:
    program, origin = values.program, values.origin
    fixtures = set() if origin.is_unittest else origin.fixtures
    known = set(program.parameters)
    # As early as its names allow, since the first steps may already read the setting.
    for index, each in enumerate(program.steps):
        if borrowed := values.suite.borrowed(step, file, origin, known, fixtures):
            added = Step(borrowed[0].code, each.contexts)
            steps = [*program.steps[:index], added, *program.steps[index:]]
            yield program.edited(steps, change, borrowed[1])
            return
        known |= each.binds


def _overridden(values: Values, argument: str, change: str) -> Iterator[Program]:
    statement = "from django.test import override_settings"
    if values.origin.file.can_import("override_settings", statement):
        header = f"with override_settings({argument}):"
        steps = [replace(step, contexts=(header, *step.contexts)) for step in values.program.steps]
        yield values.program.edited(steps, change)


def setting_edits(values: Values) -> Iterator[Edit]:
    suite, found = values.suite, list[Edit]()
    for step, file in suite.statements.items():
        if (key := _assigned_name(step)) and (cost := _cost(values, key)) is not None:
            edits = _assigned(values, step, file, f"with_{snake(key)}")
            found += [(cost, program) for program in edits]
    for key, value in suite.overrides:
        if (cost := _cost(values, key)) is not None:
            edits = _overridden(values, f"{key}={value}", f"with_{snake(key)}")
            found += [(cost, program) for program in edits]
    yield from sorted(found, key=lambda edit: edit[0])[:_MOST_SETTINGS]
